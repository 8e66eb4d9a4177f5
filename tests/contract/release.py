"""Reads the files under `released/`. They were recorded from the release, and are never edited."""

import json
from pathlib import Path

RELEASED = Path(__file__).parent / "released"


def released_json(name):
    return json.loads((RELEASED / name).read_text())


def released_files(folder):
    return files_in(RELEASED / folder)


def files_in(root, values=None):
    """Texts by path within `root`, with each of `values` in place of its `@NAME@`."""
    files = {path.relative_to(root).as_posix(): path.read_text() for path in sorted(root.rglob("*")) if path.is_file()}
    assert files, f"{root} is empty"
    for name, value in (values or {}).items():
        files = {path: text.replace(f"@{name}@", str(value)) for path, text in files.items()}
    return files


def initialized_project():
    """A project's `.github/` after the release's `init`."""
    return {f".github/{name}": text for name, text in released_files("init/github").items()}
