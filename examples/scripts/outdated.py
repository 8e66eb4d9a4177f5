"""A source: `outdated.py python|npm [NAME...]` gives the pins that are behind, except those named.

It asks pip and npm, so your own index and login apply. The items have no id, so each run gets them all: its
edits replace those of the last draft.
"""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[.*?\])?\s*(?:\(?\s*===?\s*(\d[\w.!+-]*)(?![\w.!+*-]))?")


def read(name):
    content = Path(name).read_bytes() if Path(name).is_file() else b""
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def requirements_files():
    return sorted([*Path().glob("requirements*.txt"), *Path().glob("requirements/*.txt")])


def python_pins():
    project = tomllib.loads(read("pyproject.toml"))
    about = project.get("project", {})
    groups = [*about.get("optional-dependencies", {}).values(), *project.get("dependency-groups", {}).values()]
    lines = [*about.get("dependencies", []), *(line for group in groups for line in group if isinstance(line, str))]
    lines += project.get("tool", {}).get("poetry", {}).get("dependencies", {})
    for file in requirements_files():
        lines += read(file).splitlines()
    locked = {
        canonical(package["name"]): package.get("version")
        for lock in ("poetry.lock", "uv.lock")
        for package in tomllib.loads(read(lock)).get("package", [])
        if "source" not in package or "registry" in package["source"] or package["source"].get("type") == "legacy"
    }
    named = [(canonical(found[1]), found[2]) for found in map(REQUIREMENT.match, lines) if found]
    return {(name, pinned or locked[name]) for name, pinned in named if pinned or locked.get(name)}


def npm_pins():
    manifest = json.loads(read("package.json") or "{}")
    locked = json.loads(read("package-lock.json") or "{}").get("packages", {})
    wanted = manifest.get("dependencies", {}) | manifest.get("devDependencies", {})
    # With `:` or `/` it is a path, a URL or an alias.
    ranges = {name: spec for name, spec in wanted.items() if not re.search("[:/]", spec) and name[:1] != "-"}
    pins = {(name, locked.get(f"node_modules/{name}", {}).get("version", spec)) for name, spec in ranges.items()}
    return {(name, version) for name, version in pins if re.fullmatch(r"\d+\.\d+\.\d\S*", version)}


def ask(argv, pattern):
    """The version, and what went wrong if there is none."""
    if not shutil.which(argv[0]):
        sys.exit(f"{argv[0]} is not on PATH. Install it.")
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    found = re.search(pattern, done.stdout)
    return (found[1] if found and not done.returncode else None), done.stderr.strip()[-300:]


def newest_python(name):
    return ask(["pip3", "index", "versions", "--no-input", "--disable-pip-version-check", name], r"versions: ([^\s,]+)")


def newest_npm(name):
    return ask(["npm", "view", "--no-update-notifier", "--no-json", name, "version"], r"(?m)^(\d\S*)$")


def order(version):
    """Enough to tell whether a final release is newer than a pin."""
    epoch, release, rest = re.match(r"(?:(\d+)!)?(\d+(?:\.\d+)*)(.*)", version.partition("+")[0]).groups()
    numbers = [int(number) for number in re.sub(r"(\.0+)+$", "", release).split(".")]
    post = re.match(r"\.?post(\d+)", rest)
    return int(epoch or 0), numbers, int(post[1]) + 1 if post else -1 if rest else 0


def main(kind, *skipped):
    find_pins, find_newest = {"python": (python_pins, newest_python), "npm": (npm_pins, newest_npm)}[kind]
    pins = sorted(pin for pin in find_pins() if canonical(pin[0]) not in map(canonical, skipped))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(find_newest, [name for name, _ in pins]))
    if answers and not any(newest for newest, _ in answers):
        sys.exit(f"The index answered for no package: {answers[0][1]}")
    items = [
        {"kind": kind, "name": name, "pinned": pinned, "newest": newest}
        for (name, pinned), (newest, _) in zip(pins, answers, strict=True)
        if newest is None or order(newest) > order(pinned)
    ]
    print(json.dumps(items))


if __name__ == "__main__":
    main(*sys.argv[1:])
