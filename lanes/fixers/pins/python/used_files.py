"""Decide which of a Python project's files and lists its set-up installs from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from posixpath import basename, dirname, join, normpath

from lanes.fixers.pins.python.entry import RUNTIME
from lanes.fixers.pins.set_up_use import SetUpUse, has_word
from lanes.verifier.inspection.version_bounds import is_requirements_file

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini")
_INCLUDE = re.compile(
    r"""(?:(?<![\w-])(?P<option>-[rc]|--requirement|--constraint)s?[\s=,"']*|(?P<variable>_CONSTRAINT=)["']?)"""
    r"(?:\{\w+\}/|\$\{?\w+\}?/)?(?P<path>[\w./-]+)"
)
_INSTALLS_AS_IT_RUNS = re.compile(r"\b(?:tox|nox|hatch|uv run|pdm run|pip3? install)\b")
_USUAL_GROUPS = ("dev", "test", "tests", "testing", "testenv", "env_run_base", "default", "constraint")


@dataclass(frozen=True)
class UsedFiles:
    paths: frozenset[str]
    named: frozenset[str]
    """The requirements files that a command names, and those that they include."""
    constraints: frozenset[str]
    mentions: str
    """The commands, and what tox's config says of extras and groups."""

    def doubt(self, path: str, group: str) -> int:
        """Return 0 for the project's own dependencies, 1 for a list that set-up asks for, and more for any other."""
        if basename(path) not in MANIFESTS:
            return 1 if path in self.named else 2
        if group == RUNTIME:
            return 0
        return 1 if group == "testenv" or has_word(self.mentions, group) else 2 if group in _USUAL_GROUPS else 3


def may_hold_dependencies(path: str, use: SetUpUse) -> bool:
    if basename(path) in MANIFESTS or is_requirements_file(path):
        return True
    return path.endswith((".txt", ".in")) and has_word(use.commands, basename(path))


def used_files(texts: Mapping[str, str], use: SetUpUse) -> UsedFiles:
    paths = {path for path in texts if path in use.read and basename(path) != "package.json"}
    # No read is seen where the check itself installs.
    if _INSTALLS_AS_IT_RUNS.search(use.commands):
        paths |= texts.keys() & MANIFESTS[:3]
    tox = texts.get("tox.ini", "") if has_word(use.commands, "tox") else ""
    paths = paths | {"tox.ini"} if tox else {path for path in paths if basename(path) != "tox.ini"}
    base = "".join(re.findall(r"(?ms)^\[testenv\].*?(?=^\[|\Z)", tox))
    named = {path for path in texts if has_word(use.commands, path) and basename(path) not in MANIFESTS}
    named |= {path for path in paths if has_word(use.commands, basename(path)) and basename(path) not in MANIFESTS}
    includes = list(_included(f"{use.commands}\n{base}", "", texts))
    ahead = [*named, *(path for path, _ in includes)]
    named = set()
    while ahead:
        if (path := ahead.pop()) not in named:
            named.add(path)
            includes += (found := list(_included(texts[path], dirname(path), texts)))
            ahead += [path for path, _ in found]
    paths |= named | {path for path, _ in _included(tox, "", texts)}
    asked_for = re.findall(r"(?m)^(?:extras|dependency_groups)\b.*(?:\n[ \t].*)*", base)
    constraints = frozenset(path for path, is_constraint in includes if is_constraint)
    return UsedFiles(frozenset(paths), frozenset(named), constraints, "\n".join([use.commands, *asked_for]))


def _included(text: str, folder: str, texts: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """Yield each file that follows `-r` or `-c`, and whether it gives constraints."""
    for found in _INCLUDE.finditer(re.sub(r"(?m)^[ \t]*#.*", "", text)):
        if (path := normpath(join(folder, found["path"]))) in texts and basename(path) not in MANIFESTS:
            yield path, found["option"] not in ("-r", "--requirement")
