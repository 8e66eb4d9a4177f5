"""`links.py find` is a source of the broken relative links in Markdown, and `links.py mend` the body that mends them.

The items have no id, so each run gets them all: its edits replace those of the last draft.
"""

import difflib
import json
import posixpath
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

# A draft may not change CI's files or an agent's instructions.
SKIPPED = re.compile(r"(^|/)(\.|node_modules/|(AGENTS|CLAUDE|GEMINI)\.md$)")
FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)"
# Code and comments match first, so that a link inside one is passed over.
LINK = re.compile(
    rf"{FENCE}|<!--(?s:.*?)-->|(?P<ticks>`+)[^`\n]+(?P=ticks)"
    r"|(?P<lead>\]\(|^ {0,3}\[(?!\^)[^]\n]+\]:[ \t]+)(?P<link>[^\s()<>]+)(?=\)|[ \t]+[\"']|\r?$)",
    re.M,
)
MOST_LISTED = 30


def git(*args):
    return subprocess.run(["git", *args], capture_output=True, check=True).stdout.decode(errors="replace")


def read(name):
    return Path(name).read_bytes().decode(errors="surrogateescape")


@cache
def tracked():
    return [name for name in git("ls-files", "-z").split("\0") if Path(name).is_file()]


@cache
def renames():
    """Each old path's last new one. A shallow clone knows of none."""
    fields = git("log", "--reverse", "-z", "-M", "--diff-filter=R", "--name-status", "--format=").split("\0")
    return dict(zip(fields[1::3], fields[2::3], strict=False))


@cache
def anchors(page):
    """As GitHub makes them."""
    text, found = re.sub(FENCE, "", read(page).removeprefix("\ufeff").replace("\r", ""), flags=re.M), []
    for hashed, underlined in re.findall(r"(?m)^ {0,3}#{1,6}[ \t]+(.*?)[ \t#]*$|^(\S.*)\n(?:=+|-+)[ \t]*$", text):
        words = re.sub(r"<[^>]*>|(?<=\])\([^)]*\)", "", hashed or underlined)
        found.append(re.sub(r"[^\w -]", "", words.strip().lower()).replace(" ", "-"))
    repeats = [f"{name}-{found[:at].count(name)}" for at, name in enumerate(found) if name in found[:at]]
    return {*found, *repeats, *map(str.lower, re.findall(r"""\b(?:id|name)=["']([^"']+)""", text))}


def parts(page, link):
    """The file that a link means, from the repository's root, and its anchor."""
    path, _, anchor = link.partition("#")
    path = unquote(path.partition("?")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page, unquote(anchor).lower()


def lacks(target, anchor):
    return target.endswith(".md") and anchor not in ("", "top") and anchor not in anchors(target)


def is_broken(page, link):
    target, anchor = parts(page, link)
    # Other sites, a site's own root, templates, and GitHub's pages such as ../../issues.
    if re.search(r"^(\w[\w+.-]*:|/)|[{$\0]", unquote(link)) or target.startswith(".."):
        return False
    return not Path(target).exists() or (Path(target).is_file() and lacks(target, anchor))


def moved_to(target):
    new, seen = target, set()
    while new in renames() and new not in seen and not Path(new).exists():
        seen.add(new)
        new = renames()[new]
    if Path(new).is_file():
        return new
    # Many folders have a README, so one that is left is not the one that was meant.
    name = posixpath.basename(target).lower()
    same = [other for other in tracked() if posixpath.basename(other).lower() == name]
    return same[0] if len(same) == 1 and not name.startswith(("readme", "index")) else None


def mended(page, link):
    """The link as it should be, or None unless there is exactly one answer."""
    (target, anchor), (path, _, fragment) = parts(page, link), link.partition("#")
    if not Path(target).exists():
        if not (target := moved_to(target)):
            return None
        path = quote(posixpath.relpath(target, posixpath.dirname(page) or "."))
    if lacks(target, anchor):
        near = difflib.get_close_matches(anchor, anchors(target), n=2, cutoff=0.85)
        # Version 1.2 is not a rewording of version 1.3.
        if len(near) != 1 or re.sub(r"\D", "", anchor) != re.sub(r"\D", "", near[0]):
            return None
        fragment = near[0]
    return f"{path}#{fragment}" if fragment else path


def find():
    pages = [
        name for name in tracked() if name.endswith(".md") and not (SKIPPED.search(name) or Path(name).is_symlink())
    ]
    links = dict.fromkeys((page, found["link"]) for page in pages for found in LINK.finditer(read(page)))
    return json.dumps([{"page": page, "link": link} for page, link in links if link and is_broken(page, link)])


def replace_link(page, old, new):
    text = LINK.sub(lambda found: found["lead"] + new if found["link"] == old else found[0], read(page))
    is_changed = text != read(page)
    Path(page).write_bytes(text.encode(errors="surrogateescape"))
    return is_changed


def mend():
    done, left = [], []
    for item in json.load(sys.stdin.buffer)["items"]:
        page, link = item["page"], item["link"]
        if page not in tracked() or not is_broken(page, link):
            continue
        if not (new := mended(page, link)):
            left.append(f"- {page}: {link}")
        elif replace_link(page, link, new):
            done.append(f"- {page}: {link} is now {new}")
    if not done:
        print("\n".join(["Broken, with no clear answer:", *left]) if left else "", file=sys.stderr)
        return "SILENT"
    more = [f"- and {len(left) - MOST_LISTED} more"] if len(left) > MOST_LISTED else []
    rest = ["", "Still broken, with no clear answer:", *left[:MOST_LISTED], *more] if left else []
    return "\n".join([f"Mend {len(done)} broken link{'s' * (len(done) > 1)} in the docs", "", *done, *rest])


if __name__ == "__main__":
    sys.stdout.buffer.write({"find": find, "mend": mend}[sys.argv[1]]().encode(errors="replace") + b"\n")
