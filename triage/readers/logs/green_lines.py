"""Prefer what only the red log says: a line that the green log has too did not make the job fail."""

import re
from collections.abc import Sequence
from dataclasses import replace

from state.models.reading import Failure
from triage.readers.logs import fallback
from triage.readers.logs.error_lines import EXIT_LINE
from triage.readers.preprocessing.cleaning import clean
from triage.readers.preprocessing.document import Document
from triage.readers.preprocessing.sampling import bounded_lines
from triage.readers.preprocessing.steps import LogStep, parse_log

# Times, durations, versions, hashes and ids. A small number stays, since it may be a count of errors or a status.
_VOLATILE = re.compile(r"\d++(?:[.:/-]\d++)++|\d++ ?m?s\b|\d{4,}+|\b[0-9a-f][0-9a-f-]{6,}+\b|\btmp\w{6,}+")


def without_green_lines(
    failures: Sequence[Failure], steps: Sequence[LogStep], green: Document
) -> tuple[list[Failure], Sequence[LogStep]]:
    """Give the failures and the steps without what the green log shows too. If nothing else is left, keep both."""
    known = {_shape(line) for step in parse_log(clean(bounded_lines(green)[0])).steps for line in step.lines}
    own = [
        replace(
            step, lines=[line for line in step.lines if EXIT_LINE.match(line) or _shape(line) not in known], labels=()
        )
        for step in steps
    ]
    if all(not line or EXIT_LINE.match(line) for step in own for line in step.lines):
        return list(failures), steps
    every_line, own_lines = ("\n".join(line for step in some for line in step.lines) for some in (steps, own))

    def is_news(failure: Failure) -> bool:
        # The start of a message may be a path that was shortened.
        ending = failure.message[-60:]
        return ending in own_lines or ending not in every_line

    kept = [failure for failure in failures if failure.runner and is_news(failure)]
    if kept and all(failure.runner for failure in failures):
        return kept, own
    return [fallback.best_guess(own), *kept], own


def _shape(line: str) -> str:
    return _VOLATILE.sub("", line[:400]).strip()
