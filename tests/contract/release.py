"""Reads the files under `released/`. They were recorded from the release, and are never edited."""

import json
from pathlib import Path

RELEASED = Path(__file__).parent / "released"


def released_json(name):
    return json.loads((RELEASED / name).read_text())


def released_files(folder):
    """By path within the folder."""
    root = RELEASED / folder
    return {path.relative_to(root).as_posix(): path.read_text() for path in sorted(root.rglob("*")) if path.is_file()}
