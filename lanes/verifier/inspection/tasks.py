"""Follow a command through the scripts of package.json, make's targets and the like, to what it really runs."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from gateways.files import as_text
from lanes.verifier.inspection.git_tree import GitTree

_MAKEFILES = ("makefile", "gnumakefile", "justfile")
_READERS = {"package.json": json.loads, "composer.json": json.loads, "pyproject.toml": tomllib.loads}
_MOST_FILES = 200
_FIRST_TARGET = "(first)"
_MAKE_RULE = re.compile(r"^([\w.%/ -]+?) *::?(?!=)(.*(?:\n(?:[\t ].*|#.*|(?=\n)))*)", re.M)
_TASK_CALL = re.compile(
    r"(?<![\w-])(g?make|just|p?npm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna|composer"
    r"|hatch|pdm|poe|task|pixi|rye)(?![\w-])([^;&|\n]*)"
)

Task = tuple[str, str]
"""A name, and the commands that it stands for."""


@dataclass(frozen=True)
class CalledTasks:
    patterns: frozenset[str] = frozenset()
    """Each word that a task runner is given. It may hold a `*`."""
    scripts: tuple[str, ...] = ()
    """What those tasks run on the base."""

    def includes(self, name: str) -> bool:
        """Tell whether this task runs. npm also starts `preNAME` and `postNAME`."""
        spellings = {name, name.removeprefix("pre"), name.removeprefix("post")}
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in self.patterns)

    def among(self, tasks: Iterable[Task]) -> list[Task]:
        return sorted(task for task in tasks if self.includes(task[0]))


def called_by(commands: Iterable[str], base: GitTree) -> CalledTasks:
    """Find the tasks that these commands start, to any depth. A name counts in every file that has it."""
    patterns = _task_words(commands)
    names = {path: PurePosixPath(path).name for path in base.paths} if patterns else {}
    paths = sorted((path for path, name in names.items() if name in _READERS or is_makefile(name)), key=len)
    files = base.read_many(paths[:_MOST_FILES])
    tasks = [task for path, content in files.items() for task in tasks_in(names[path], as_text(content))]
    while True:
        scripts = tuple(script for _, script in CalledTasks(patterns).among(tasks))
        if (more := patterns | _task_words(scripts)) == patterns:
            return CalledTasks(patterns, scripts)
        patterns = more


def is_makefile(name: str) -> bool:
    return name.lower() in _MAKEFILES


def make_rules(text: str) -> list[tuple[list[str], str]]:
    """List each rule's targets, with its prerequisites on the first line of its text and then its recipe."""
    return [(names.split(), body.rstrip()) for names, body in _MAKE_RULE.findall(text) if names != ".PHONY"]


def tasks_in(name: str, text: str) -> list[Task]:
    """List the tasks that a file of this name defines. One that cannot be read has none."""
    if is_makefile(name):
        return list(_make_tasks(text))
    try:
        return list(_listed_tasks(_READERS[name](text))) if name in _READERS else []
    except (ValueError, RecursionError):
        return []


def _make_tasks(text: str) -> Iterator[Task]:
    rules = make_rules(text.replace("\\\n", " "))
    targets = [name for names, _ in rules for name in names if not name.startswith(".") and "%" not in name]
    yield from ((_FIRST_TARGET, f"make {first}") for first in targets[:1])
    for names, body in rules:
        # `$(PYTHON)` and `$(MAKE)` are named after the programs that they hold.
        prerequisites, _, recipe = re.sub(r"\$[({](\w+)[)}]", lambda found: found[1].lower(), body).partition("\n")
        first = f"make {prerequisites}" if prerequisites.strip() else ""
        yield from ((name, first + re.sub(r"(?m)^\s*[@+-]*", "\n", recipe)) for name in names)


def _listed_tasks(table: object) -> Iterator[Task]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in ("scripts", "tasks") and isinstance(value, dict):
            yield from ((name, "\n".join(_texts(script))) for name, script in value.items())
        else:
            yield from _listed_tasks(value)


def _texts(value: object) -> list[str]:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return [str(value)] if parts is None else [text for part in parts for text in _texts(part)]


def _task_words(commands: Iterable[str]) -> frozenset[str]:
    found: set[str] = set()
    for runner, rest in (call for command in commands for call in _TASK_CALL.findall(command.replace("\\\n", " "))):
        words = [word for word in re.findall(r"[^\s'\"()]+", rest) if re.match(r"\w[^=]*$", word)]
        # hatch takes `ENV:SCRIPT`, and concurrently `npm:SCRIPT`.
        has_prefix = runner in ("hatch", "concurrently")
        found.update(words, (word.partition(":")[2] for word in words if has_prefix and ":" in word))
        if not words and runner in ("make", "gmake", "just"):
            found.add(_FIRST_TARGET)
    return frozenset(found)
