"""A project's own rules for what a failure looks like."""

import re
from collections.abc import Iterator, Sequence

from state.config.project import LogPattern
from state.models.reading import Failure
from triage.readers.protocols import ToolRun
from triage.readers.text import MESSAGE_CHARS, clip_line, clip_middle

_MOST_MATCHES = 500


def own_failures(runs: Sequence[ToolRun], lines: Sequence[str], patterns: Sequence[LogPattern]) -> list[Failure]:
    """Where a pattern matches, it speaks for the step. Tests that a runner named stay, in the pattern's class."""
    own = dict(_matches(lines, patterns))
    if not own:
        return []
    named = {failure.test for failure in own.values()}
    unnamed = {at: failure for at, failure in own.items() if not failure.test}
    failures = []
    for run in runs:
        inside = {at: lines[at].strip() for at in unnamed if at in run.span}
        for failure in run.failures:
            if failure.test and failure.test not in named:
                quoted = [at for at, line in inside.items() if line in failure.detail or failure.test in line]
                failures.append(_reclassed(failure, unnamed[quoted[0]]) if quoted else failure)
                for at in quoted:
                    own.pop(at, None)
    return [*own.values(), *failures]


def _reclassed(test: Failure, own: Failure) -> Failure:
    return test.but(message=own.message, failure_class=own.failure_class)


def _matches(lines: Sequence[str], patterns: Sequence[LogPattern]) -> Iterator[tuple[int, Failure]]:
    rules = [(re.compile(pattern.match), pattern.failure_class) for pattern in patterns]
    seen: set[tuple[str | None, str]] = set()
    for at, line in enumerate(lines if rules else ()):
        for expression, failure_class in rules:
            if found := expression.search(line):
                groups = {name: text.strip() for name, text in found.groupdict().items() if text}
                test, message = groups.get("test") or None, groups.get("message") or line.strip()
                if message and (test, message) not in seen and len(seen) < _MOST_MATCHES:
                    seen.add((test, message))
                    detail = clip_middle("\n".join(lines[max(at - 2, 0) : at + 8]))
                    message = clip_line(message, MESSAGE_CHARS)
                    yield at, Failure(test=test, message=message, detail=detail, failure_class=failure_class)
                break
