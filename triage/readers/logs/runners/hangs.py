"""Name the tests that were still running when a step was stopped."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from state.models.reading import Failure
from triage.readers.logs.causes import StepCauses
from triage.readers.logs.runners.blocks import detail_of
from triage.readers.preprocessing.steps import LogStep
from triage.readers.protocols import ToolRun
from triage.readers.text import MESSAGE_CHARS, clip_line

_CANCELLED = "The operation was canceled."
_OUT_OF_TIME = re.compile(
    r"(?:##\[error\])?(?:The operation was canceled\.|Process completed with exit code (?:124|143)\."
    r"|The (?:action|job|step) .{0,300}(?:has timed out after|exceeded the maximum (?:execution )?time)"
    r"|No output has been received in the last|Too long with no output|ERROR: Job failed: execution took longer"
    r"|Build timed out \(after|Final attempt failed\. Timeout of)"
)
_KILLED = re.compile(r"##\[error\]Process completed with exit code 137\.|(?:.{0,200}: +\d++ )?Killed(?:$|  )")
_RUNNER_LOST = re.compile(r"runner has received a shutdown signal|lost communication with the server")
_SLOW = re.compile(r"has been running for over \d|SLOW \[>")
_STAMP = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_LAST_LINES = 200
_CLEAN_UP_LINES = 5_000
_MOST_TESTS = 20


def with_hung_tests(causes: StepCauses, step: LogStep, runs: Sequence[ToolRun], *, cancel_is_hang: bool) -> StepCauses:
    """Put the unfinished tests in the place of a time-out. A kill stays beside them, as memory may have run out.

    Actions logs a time-out like any other cancellation, so the caller says which it was.
    """
    ending = step.lines[-_LAST_LINES:]
    time_outs = list(filter(_OUT_OF_TIME.match, ending))
    stop = next((line for line in time_outs if _CANCELLED not in line), None) or next(iter(time_outs), None)
    stop = stop or next(filter(_KILLED.match, ending), None)
    if not stop or any(map(_RUNNER_LOST.search, ending)):
        return causes
    may_be_innocent = _CANCELLED in stop and not cancel_is_hang and not any(map(_SLOW.search, ending))
    named = [failure for failure in causes.failures if failure.test]
    already = {failure.test for failure in named}
    hung = [
        Failure(
            test=test.name,
            message=_still_running(test.name, stop),
            detail=detail_of(
                [*(line for line in step.lines[run.span.start : run.span.start + 12] if line != stop), stop]
            ),
            failure_class="infra" if may_be_innocent else "test",
            runner=test.runner,
        )
        for run in runs
        if (test := run.unfinished) and test.name not in already
    ][-_MOST_TESTS:]
    if hung and not (may_be_innocent and named):
        return StepCauses([*(named if time_outs else causes.failures), *hung], sure=not may_be_innocent)
    if cancel_is_hang and step.command and [failure.message for failure in causes.failures] == [_CANCELLED]:
        # With no tool named, the step's command is what tells one such hang from another.
        message = _still_running(f"`{step.command}`", stop)
        return StepCauses([causes.failures[0].but(message=message, runner=None)], causes.sure)
    return causes


def was_silent_before_cancel(raw_lines: Sequence[bytes]) -> bool:
    """Say whether a minute passed with no output. A half-written line is logged only as the job stops."""
    cancelled = f"##[error]{_CANCELLED}".encode()
    for at in range(max(len(raw_lines) - _CLEAN_UP_LINES, 0), len(raw_lines)):
        if cancelled in raw_lines[at]:
            stamps = [
                found[0].decode() for line in raw_lines[max(at - 4, 0) : at + 1] if (found := _STAMP.search(line))
            ]
            with suppress(ValueError, IndexError):
                return datetime.fromisoformat(stamps[-1]) - datetime.fromisoformat(stamps[0]) >= timedelta(minutes=1)
    return False


def _still_running(what: str, stop: str) -> str:
    if _CANCELLED in stop:
        event = "the job was cancelled"
    else:
        event = "it was killed" if _KILLED.match(stop) or "exit code 143" in stop else "time ran out"
    return clip_line(f"{what} was still running when {event}", MESSAGE_CHARS)
