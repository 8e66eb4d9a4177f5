"""Make one failure out of a red log that no reader understands."""

import re
from collections.abc import Sequence

from state.models.reading import EXCERPT_LINES, Failure, FailureClass
from triage.readers.excerpt import LINE_CHARS
from triage.readers.logs.error_classes import class_of_error
from triage.readers.logs.error_lines import ENDS_A_BUILD, NAMES_A_FAULT, STACK_FRAME, STATES_AN_ERROR, error_score
from triage.readers.logs.hints import class_of_command, says_tests_failed
from triage.readers.logs.paths import with_relative_paths
from triage.readers.logs.tools import is_machine_error
from triage.readers.preprocessing.steps import LogStep
from triage.readers.text import GAP, MESSAGE_CHARS, clip_line

_CLOSING_LINES = 4
_LINES_SCORED = 3000
_WORTH_ADDING = 3
_MOST_ADDED = 12
_RED_VERDICT = re.compile(
    r"(?:\[\w+\] )?(?:BUILD FAIL|FAIL(?:ED|URE)?\b|npm (?:ERR!|error) )|\S++ \*\*\* |exit status [1-9]"
    r"|\s*+\S++ FAIL code |ERROR: ++\S++ commands failed"
)
_TEST_ERROR = re.compile(r"\bAssertion(?:Failed)?Error|^\s*+FAIL\b|\*\*\* FAILED \*\*\*|\b[1-9]\d* failures?\b")
_CRASH = re.compile(r"Segmentation fault|core dumped|\bSIG(?:SEGV|BUS|ABRT|ILL|FPE)\b|Sanitizer|^Fatal Python error")
_TESTS_RAN = re.compile(r"(?i)\b(?:running|ran) (?:\d+ |the |all )?tests?\b|\btest_\w|\btests? (?:passed|session|run)")
_DECORATION = re.compile(r"^(?:##\[error\]|E {3,}|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*+Z?\]? )\s*+")
_EXIT_LINE = re.compile(r"##\[error\]Process completed|The command \"|Done\. Your build|ERROR: Job failed: exit")
_NO_PROGRAM = re.compile(r"exit(?:ed with| code) (?:127|9009)\b")
# `timeout` exits with 124, and a program that the machine stopped with 143.
_STOPPED = re.compile(r"exit(?:ed with| code) (?:124|143)\b")
_NOT_IMPORTED = re.compile(r"ImportError|No module named|Cannot find module")
_NUMBERS = re.compile(r"\d+")


def looks_red(lines: Sequence[str], *, after_green: bool) -> bool:
    """Say whether output with no verdict from CI ends in failure. After a green suite, only a verdict counts."""
    ending = [line for line in lines[-200:] if line]
    if any(map(_RED_VERDICT.match, ending[-EXCERPT_LINES:])):
        return True
    if after_green:
        return False
    scores = [0, *map(error_score, ending)]
    return max(scores) >= ENDS_A_BUILD or max(scores[-EXCERPT_LINES:]) >= STATES_AN_ERROR


def best_guess(steps: Sequence[LogStep]) -> Failure:
    lines, ranked = _ranked(steps)
    if not lines:
        return Failure(message="The job failed and printed nothing", failure_class="build")
    return Failure(
        message=clip_line(with_relative_paths(_message(lines, ranked, steps)), MESSAGE_CHARS),
        detail="\n".join(clip_line(with_relative_paths(line), LINE_CHARS) for line in _passages(lines, ranked)),
        failure_class=_likely_class(lines, ranked, steps),
    )


def with_more_errors(excerpt: str, steps: Sequence[LogStep]) -> str:
    """Append the highest-scoring error lines that the excerpt lacks."""
    shown = excerpt.splitlines()
    lines, ranked = _ranked(steps)
    shapes = {_shape(line) for line in shown}
    extra: list[int] = []
    for at in ranked[:300]:
        is_new = _shape(lines[at]) not in shapes and error_score(lines[at]) >= _WORTH_ADDING
        if is_new and len(extra) < min(EXCERPT_LINES - len(shown) - 1, _MOST_ADDED):
            shapes.add(_shape(lines[at]))
            extra.append(at)
    added = [clip_line(with_relative_paths(" ".join(lines[at].splitlines())), LINE_CHARS) for at in sorted(extra)]
    return "\n".join([*shown, GAP, *added]) if added else excerpt


def _shape(line: str) -> str:
    return _NUMBERS.sub("", _undecorated(with_relative_paths(line[:400])))[:150]


def _ranked(steps: Sequence[LogStep]) -> tuple[list[str], list[int]]:
    """Give the lines worth showing, and the indexes of those that show an error, likeliest first."""
    lines: list[str] = []
    scores: dict[int, float] = {}
    for step in steps:
        output = _worth_showing(step.lines)
        # Steps that run after a failure often fail because of it.
        penalty = 2 if step.failed and lines else 0
        for at, line in enumerate(output):
            is_far = len(output) - at > _LINES_SCORED
            if (not is_far or "rror" in line or "FAIL" in line or "fatal" in line) and (found := error_score(line)):
                about_tests = 1.5 if says_tests_failed(line) else 0
                scores[len(lines) + at] = found + about_tests + _nearness(len(output) - at) - penalty
        lines += output
    return lines, sorted(scores, key=lambda at: (-scores[at], at))


def _likely_class(lines: Sequence[str], ranked: Sequence[int], steps: Sequence[LogStep]) -> FailureClass:
    if any(says_tests_failed(lines[at]) for at in ranked[:500]):
        return "test"
    if any(_EXIT_LINE.match(line) and _NO_PROGRAM.search(line) for line in lines[-_CLOSING_LINES:]):
        return "dependency"
    if ranked and error_score(lines[ranked[0]]) > STATES_AN_ERROR and is_machine_error(lines[ranked[0]]):
        return "infra"
    hint = class_of_command(next((step for step in steps if step.failed), steps[-1]))
    for at in (*ranked[:1], *(at for at in ranked[1:2] if error_score(lines[at]) >= NAMES_A_FAULT)):
        worded = class_of_error(lines[at], "\n".join(lines[max(at - 30, 0) : at]))
        if worded and _outranks_command(worded, hint, lines[at]):
            return worded
    if hint in ("lint", "test"):
        return hint
    if any(_EXIT_LINE.match(line) and _STOPPED.search(line) for line in lines[-_CLOSING_LINES:]):
        return "infra"
    if any(_TEST_ERROR.search(lines[at][:400]) for at in ranked[:200]):
        return "test"
    crashed = any(_CRASH.search(lines[at][:400]) for at in ranked[:10])
    return "test" if crashed and any(_TESTS_RAN.search(line[:400]) for line in lines[-500:]) else hint or "build"


def _outranks_command(worded: FailureClass, hint: FailureClass | None, line: str) -> bool:
    """Say whether an error's words are better evidence of its class than the command that printed it."""
    # Linters use the compilers' format, and tests provoke and quote outages.
    if hint == "lint" and worded == "build":
        return bool(_NOT_IMPORTED.search(line[:400]))
    return not (hint == "test" and worded == "infra") and not _TEST_ERROR.search(line[:400])


def _worth_showing(lines: Sequence[str]) -> list[str]:
    """Drop blank lines, and all but the top of each stack."""
    kept, frames = [], 0
    for line in lines:
        frames = frames + 1 if STACK_FRAME.match(line) else 0
        if line and frames <= 2:
            kept.append(line)
    return kept


def _nearness(lines_from_end: int) -> float:
    """Score nearness to the end in wide bands, so that a little more output does not change which line wins."""
    return 2.5 if lines_from_end <= 80 else 1.5 if lines_from_end <= 400 else 0.5 if lines_from_end <= 2000 else 0


def _message(lines: Sequence[str], ranked: Sequence[int], steps: Sequence[LogStep]) -> str:
    at = next((at for at in ranked if not _EXIT_LINE.match(lines[at])), None)
    if at is not None:
        message = _undecorated(lines[at])
        return f"{message} {_undecorated(lines[at + 1])}" if message.endswith(":") and lines[at + 1 :] else message
    # With no error line, the command is the one thing that is sure to be the same next time.
    if command := next((step.command for step in steps if step.failed and step.command), None):
        return f"Step failed: {command}"
    return _undecorated(next((line for line in reversed(lines) if not _EXIT_LINE.match(line)), lines[-1]))


def _undecorated(line: str) -> str:
    return _DECORATION.sub("", line.strip()) or line.strip()


def _passages(lines: Sequence[str], ranked: Sequence[int]) -> list[str]:
    """Choose the best line with its context, the closing lines, then other errors while there is room."""
    wanted = [range(at - 4, at + 7) for at in ranked[:1]] + [range(len(lines) - _CLOSING_LINES, len(lines))]
    shapes: set[str] = set()
    for at in ranked[:500]:
        if (shape := _NUMBERS.sub("", " ".join(lines[at : at + 2]))) not in shapes:
            shapes.add(shape)
            wanted.append(range(at, at + 3))
    wanted += [range(at, at + 1) for at in reversed(range(len(lines) - EXCERPT_LINES, len(lines)))]
    chosen: set[int] = set()
    for window in wanted:
        wider = chosen | {at for at in window if 0 <= at < len(lines)}
        gaps = sum(at + 1 not in wider for at in wider) - 1
        if len(wider) + gaps <= EXCERPT_LINES:
            chosen = wider
    shown: list[str] = []
    for at in sorted(chosen):
        if shown and at - 1 not in chosen:
            shown.append(GAP)
        shown.append(lines[at])
    return shown
