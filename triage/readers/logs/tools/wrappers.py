"""Find the error behind a wrapper that says only that its command failed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.readers.logs.error_classes import class_of_error
from triage.readers.logs.error_lines import NAMES_A_FAULT, error_score, is_harmless
from triage.readers.logs.tools.messages import message_of
from triage.readers.logs.tools.rules import RuleHit

_LINES_SEARCHED = 60
_LINES_OF_A_REASON = 6
_GIVES_NO_REASON = re.compile(
    r"non-zero (?:exit|code)|did not complete successfully|Command execution failed|Process exited with an error"
    r"|(?:exec|ld) returned:? \d|linker command failed|\*\* \w+ FAILED \*\*"
    r"|Compilation (?:failed|failure|error)\b(?!: \S)"
    r"|^(?:\[ERROR\] )?Failed to execute goal|^Execution failed for task|^error: could not compile"
)
_REASON_FOLLOWS = re.compile(r"failed to run custom build command|^Failed to compile\.")


def behind_wrapper(verdict: RuleHit, lines: Sequence[str]) -> RuleHit:
    """Move a build tool's verdict to the clearest error near it, and class it by that. One with a reason stays."""
    message = message_of(verdict, lines)
    if _REASON_FOLLOWS.search(message):
        near = range(verdict.at + 1, min(verdict.at + _LINES_SEARCHED, len(lines)))
    elif _GIVES_NO_REASON.search(message):
        near = range(max(verdict.at - _LINES_SEARCHED, 0), verdict.at)
    else:
        return _classed(verdict, [message], "")
    scores = {at: error_score(lines[at]) for at in near if not _GIVES_NO_REASON.search(lines[at][:600])}
    at = max(scores, key=scores.__getitem__, default=None)
    if at is None or scores[at] < NAMES_A_FAULT:
        return verdict
    errors = [lines[at], *(line for line in lines[at + 1 : at + _LINES_OF_A_REASON] if not is_harmless(line))]
    return _classed(replace(verdict, at=at), errors, "\n".join(lines[max(at - 30, 0) : at]))


def _classed(hit: RuleHit, errors: Sequence[str], trace: str) -> RuleHit:
    worded = next(filter(None, (class_of_error(error, trace) for error in errors)), hit.rule.failure_class)
    return replace(hit, rule=replace(hit.rule, failure_class=worded))
