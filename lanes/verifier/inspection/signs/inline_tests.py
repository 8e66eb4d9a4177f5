"""Detect edits to tests inside source files, which cannot be restored: Rust's test modules, and doctests."""

import re
from collections import Counter
from collections.abc import Iterator

from lanes.verifier.inspection import rust_test_edits
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile

_EXAMPLE = re.compile(r"^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>>|\"\"\"|'''|$)).*)*", re.M)


def check(source: ChangedFile) -> Iterator[Sign]:
    change = source.change
    if change.path.endswith(".rs"):
        yield from rust_test_edits.edits(change.path, change.old_text, change.new_text)
    elif change.path.endswith(".py"):
        before, after = (Counter(map(_one_line, _EXAMPLE.findall(text))) for text in (change.old_text, change.new_text))
        lost = before - after
        # An example is a test only where a runner collects it.
        if lost and _runs_doctests(source):
            fresh = (m for m in _EXAMPLE.finditer(change.new_text) if _one_line(m[0]) not in before)
            line = next((change.new_text.count("\n", 0, match.start()) + 1 for match in fresh), None)
            yield Sign("doctest-changed", "A doctest is changed or removed.", line, None if line else next(iter(lost)))


def _one_line(example: str) -> str:
    return " ".join(example.split()).removesuffix('"""')


def _runs_doctests(source: ChangedFile) -> bool:
    base, path = source.targets.patched.base, source.change.path
    if not source.targets.tests or any(path in test for test in source.targets.tests):
        return True
    configs = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "Makefile", ".github/dawnpatrol.yml")
    return any(b"doctest" in content for content in base.read_many(configs).values())
