"""The steps of the release notes: `notes.py draft`, `notes.py check` and `notes.py announce`."""

import json
import re
import subprocess
import sys

UPKEEP = re.compile(r"(?i)(build|chore|ci|refactor|style|test)(\(.*\))?:|(fixup|squash)!|wip\b")
FIX = re.compile(r"(?i)(bug|hot)?fix(e[sd])?\b")


def draft(given):
    sections = {"Changed": [], "Fixed": []}
    for commit in json.loads(given)["items"]:
        if not UPKEEP.match(subject := commit["subject"]):
            sections["Fixed" if FIX.match(subject) else "Changed"].append(f"- {subject} ({commit['id'][:10]})")
    return "\n\n".join("\n".join([f"## {title}", *lines]) for title, lines in sections.items() if lines) or "SILENT"


def check(notes):
    """Whoever wrote them, a script, an agent or an editor, each entry must cite a real commit."""
    entries = [" ".join(entry.split()) for entry in re.findall(r"(?m)^[-*] .*(?:\n[ \t]+\S.*)*", notes)]
    if not entries:
        sys.exit("The notes have no entry. Start each with `- `.")
    for entry in entries:
        cited = re.search(r"\(([0-9a-f]{7,64})\)\.?$", entry)
        if not cited or subprocess.run(["git", "cat-file", "-e", cited[1]], capture_output=True).returncode:
            sys.exit(f"End this entry with a commit of this repository, in brackets: {entry}")
    return f"Every entry cites a commit ({len(entries)})."


def announce(given):
    notes = json.loads(given)["upstream"]["output"].strip()
    return f"Here is what is new since our last note.\n\n{notes}\n\nIf any of it breaks something for you, tell us."


if __name__ == "__main__":
    step = {"draft": draft, "check": check, "announce": announce}[sys.argv[1]]
    sys.stdout.buffer.write(step(sys.stdin.buffer.read().decode(errors="replace")).encode() + b"\n")
