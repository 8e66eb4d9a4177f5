"""A body: the items of the GitHub sources, under a heading for each kind."""

import json
import sys

MOST_EACH = 15
HEADINGS = {
    ("release", "released"): "Released",
    ("release", "prerelease"): "Pre-released",
    ("pull", "merged"): "Merged",
    ("pull", "open"): "Open pull requests, new or changed",
    ("issue", "open"): "Open issues, new or changed",
    ("issue", "closed"): "Closed issues",
    ("commit", None): "Commits",
}


def line(item):
    name = f"#{item['number']}" if "number" in item else item.get("sha", "")[:10]
    who = (item.get("author") or "ghost") + (", from outside" if item.get("stranger") else "")
    return " ".join(f"- {name} {item['title']} ({who})".split())


inputs = json.load(sys.stdin.buffer)
sections = {heading: [] for heading in HEADINGS.values()}
for item in inputs["items"]:
    if not item.get("is_merge"):
        sections.setdefault(HEADINGS.get((item["kind"], item.get("state")), "Other"), []).append(line(item))
parts = []
for heading, lines in sections.items():
    earlier = [f"- and {len(lines) - MOST_EACH} earlier"] if len(lines) > MOST_EACH else []
    parts += ["\n".join([f"{heading}:", *lines[-MOST_EACH:], *earlier])] if lines else []
# With nothing to say, the runner itself fails a run that has a missing source.
if parts and inputs["missing"]:
    parts.append(f"Could not be read: {', '.join(inputs['missing'])}")
sys.stdout.buffer.write(("\n\n".join(parts) or "SILENT").encode() + b"\n")
