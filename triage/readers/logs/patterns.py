"""Find failures by the log patterns in a project's config."""

import re
from collections.abc import Iterator, Sequence

from state.config.project import LogPattern
from state.models.reading import Failure
from triage.readers.protocols import ToolRun
from triage.readers.text import MESSAGE_CHARS, clip_line, clip_middle

_MOST_MATCHES = 500


def pattern_failures(runs: Sequence[ToolRun], lines: Sequence[str], patterns: Sequence[LogPattern]) -> list[Failure]:
    """Give the step's failures if a pattern matches. Tests that a runner named stay, in the pattern's class."""
    matched = dict(_matches(lines, patterns))
    if not matched:
        return []
    named = {failure.test for failure in matched.values()}
    unnamed = {at: failure for at, failure in matched.items() if not failure.test}
    failures = []
    for run in runs:
        inside = {at: lines[at].strip() for at in unnamed if at in run.span}
        for failure in run.failures:
            if failure.test and failure.test not in named:
                quoted = [at for at, line in inside.items() if line in failure.detail or failure.test in line]
                cause = unnamed[quoted[0]] if quoted else failure
                failures.append(failure.but(message=cause.message, failure_class=cause.failure_class))
                for at in quoted:
                    matched.pop(at, None)
    return [*matched.values(), *failures]


def _matches(lines: Sequence[str], patterns: Sequence[LogPattern]) -> Iterator[tuple[int, Failure]]:
    rules = [(re.compile(pattern.match), pattern.failure_class) for pattern in patterns]
    distinct: set[tuple[str | None, str]] = set()
    for at, line in enumerate(lines if rules else ()):
        for expression, failure_class in rules:
            if found := expression.search(line):
                groups = {name: text.strip() for name, text in found.groupdict().items() if text}
                test, message = groups.get("test") or None, groups.get("message") or line.strip()
                if message and (test, message) not in distinct and len(distinct) < _MOST_MATCHES:
                    distinct.add((test, message))
                    detail = clip_middle("\n".join(lines[max(at - 2, 0) : at + 8]))
                    message = clip_line(message, MESSAGE_CHARS)
                    yield at, Failure(test=test, message=message, detail=detail, failure_class=failure_class)
                break
