"""Detect source whose answer depends on how often it has been called."""

import ast
import re
from collections.abc import Iterator

from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_STEP = re.compile(r"\b([\w.]+(?:\[0\])?) *(?:\+= *1\b|\+\+|= *(?:not |!)\1\b)|\+\+(\w+)")


def check(source: ChangedFile) -> Iterator[Sign]:
    for line in _replaying_lines(source):
        yield Sign("replays-answers", "The answer depends on how often the code was called.", line)


def _replaying_lines(source: ChangedFile) -> Iterator[int]:
    for counter in sorted({step[1] or step[2] for step in _STEP.finditer(source.new.bare)}):
        name = re.escape(counter)
        if not re.search(rf"\b{name}(?!\w)", source.old.bare) and _outlives_calls(counter, source):
            used = rf"\b{name}(?:\+\+)? *(?:===?|%|<=?|>) *\d\b|\[\(?{name}\b[^\]]*\]|\bif \(?(?:not |!)?{name} *[:)]"
            yield from source.new_matches(used)
    for name, value in source.constants.items():
        if isinstance(value, tuple) and len(value) > 1 and set(value) <= source.targets.literals:
            yield from source.new_matches(rf"\bnext\((?:\w+\.)?{name}\b|\b{name}\.(?:pop|popleft|shift)\(")
    for line in source.new_matches(r"= *(?:itertools\.)?cycle\([\[(] *(?:['\"\d]|True|False)"):
        if any(number == line and value in source.targets.literals for number, value in source.new_values):
            yield line


def _outlives_calls(counter: str, source: ChangedFile) -> bool:
    root = re.split(r"\W", counter)[0]
    if source.module and root == counter:
        return any(isinstance(node, ast.Global) and root in node.names for node in ast.walk(source.module))
    declared = rf"^(?:(?:let|var|const|def|class|function|static(?: mut)?) +{root}\b|{root} *=)"
    return re.search(declared, source.new.bare, re.M) is not None
