"""Spell a Jest or Vitest test as their logs do: `file > suite > title`."""

import re
from collections.abc import Iterable

from triage.readers.text import plain

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_WORKSPACE = re.compile(r"(?:.*?/(?:work|_work|__w|a)/([^/]++)/\1|/(?:home|Users)/travis/build/[^/]++/[^/]++)/")
_USUAL_FOLDER = re.compile(r"(?<!/usr)/((?:src|lib|tests?|__tests__|spec|packages|apps)/.*)")


def test_id(file: str, titles: Iterable[str]) -> str:
    return plain(" > ".join(filter(None, [project_path(file), *titles])))


def project_path(file: str) -> str:
    """Remove the checkout's folder, which reports do not name, so that an id is the same in any checkout."""
    file = file[:2_000].replace("\\", "/")
    if not _ABSOLUTE.match(file):
        return file
    if workspace := _WORKSPACE.match(file):
        return file[workspace.end() :]
    return usual[1] if (usual := _USUAL_FOLDER.search(file)) else file.rpartition("/")[2]
