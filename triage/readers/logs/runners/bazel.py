"""Bazel's summary of test targets."""

import re
from collections.abc import Iterator, Sequence

from state.models.reading import Failure
from triage.readers.protocols import ToolRun

_TARGET = re.compile(r"(@{0,2}[\w+~.-]*+//\S++) ++(?:\([^()]++\) )?(PASSED|FAILED|TIMEOUT|FLAKY)(?:,| in )")


def read_bazel(lines: Sequence[str]) -> Iterator[ToolRun]:
    """Read the targets. A failed one counts only where its runner's output, which names the tests, is not shown."""
    for at, line in enumerate(lines):
        if "//" in line and (found := _TARGET.match(line)):
            target, status = found.groups()
            failure = Failure(test=target, message=f"{target} {status}", detail=line, runner="bazel")
            yield ToolRun(
                span=range(at, at + 1),
                failures=[failure] if status in ("FAILED", "TIMEOUT") else [],
                is_secondary=True,
                passed=[target] if status == "PASSED" else [],
                flaky=[target] if status == "FLAKY" else [],
            )
