"""A body: the new releases that `outdated.py` found, those that may break things first."""

import json
import sys


def series(version):
    """Before 1.0, the second number is the one that breaks things."""
    numbers = version.split(".")
    return numbers[:2] if numbers[0] == "0" else numbers[:1]


inputs = json.load(sys.stdin.buffer)
sections = {"New major versions": [], "Other new releases": [], "Could not be checked": []}
major, other, unchecked = sections.values()
for item in inputs["items"]:
    line = f"- {item['name']} ({item['kind']}): {item['pinned']}"
    if item["newest"] is None:
        unchecked.append(line)
    else:
        (other if series(item["pinned"]) == series(item["newest"]) else major).append(f"{line} -> {item['newest']}")
# With no items, the runner itself fails a run that has a missing source.
unchecked += [f"- all {source} packages" for source in inputs["missing"] if inputs["items"]]
print("\n\n".join("\n".join([f"{title}:", *lines]) for title, lines in sections.items() if lines) or "SILENT")
