"""A body: the new tags, then the new commits by author."""

import json
import sys
from collections import defaultdict

MOST_EACH = 15

inputs = json.load(sys.stdin.buffer)
parts = [f"Tagged {item['tag']}" for item in inputs["items"] if "tag" in item]
by_author = defaultdict(list)
for item in inputs["items"]:
    if "author" in item:
        by_author[item["author"]].append(f"- {item['subject']} ({item['id'][:10]})")
for author, lines in sorted(by_author.items()):
    earlier = [f"- and {len(lines) - MOST_EACH} earlier"] if len(lines) > MOST_EACH else []
    parts.append("\n".join([f"{author}:", *lines[-MOST_EACH:], *earlier]))
if parts and inputs["missing"]:
    parts.append(f"Could not be read: {', '.join(inputs['missing'])}")
sys.stdout.buffer.write(("\n\n".join(parts) or "SILENT").encode() + b"\n")
