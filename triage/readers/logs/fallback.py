"""Make one failure out of a red log that no reader understands."""

import re
from collections.abc import Sequence

from state.reading import EXCERPT_LINES, Failure
from triage.readers.excerpt import LINE_CHARS
from triage.readers.intake.steps import Step
from triage.readers.logs.error_lines import ENDS_A_BUILD, STATES_AN_ERROR, weight
from triage.readers.text import GAP, MESSAGE_CHARS, clip_line

_CLOSING_LINES = 4
_RED_VERDICT = re.compile(
    r"(?:\[\w+\] )?(?:BUILD FAIL|FAIL(?:ED|URE)?\b|npm (?:ERR!|error) )|\S++ \*\*\* |exit status [1-9]"
    r"|\s*+\S++ FAIL code |ERROR: ++\S++ commands failed"
)
_TESTS_FAILED = re.compile(
    r"(?i:\btests? (?:failed|failures?)\b|\bfailed tests?\b|\bfailing tests?\b|\b[1-9]\d* (?:failing|failures?)\b)"
    r"|\bAssertion(?:Failed)?Error|^\s*+(?:--- )?FAIL\b|^FAILED \(|Tests?:? +[1-9]\d* failed"
)
_DECORATION = re.compile(r"^(?:##\[error\]|E {3,}|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*+Z?\]? )\s*+")
_EXIT_LINE = re.compile(r"##\[error\]Process completed|The command \"|Done\. Your build|ERROR: Job failed: exit")
_NUMBERS = re.compile(r"\d+")
_FRAME = re.compile(r"\s++(?:at |from \S+:\d|\.\.\. \d+ more)")


def looks_red(lines: Sequence[str], *, after_green: bool) -> bool:
    """Whether output with no verdict from CI ends in failure. After a green suite, only a verdict counts."""
    ending = [line for line in lines[-200:] if line]
    if any(map(_RED_VERDICT.match, ending[-EXCERPT_LINES:])):
        return True
    if after_green:
        return False
    weights = [weight(line) for line in ending]
    return max(weights, default=0) >= ENDS_A_BUILD or max(weights[-EXCERPT_LINES:], default=0) >= STATES_AN_ERROR


def best_guess(steps: Sequence[Step]) -> Failure:
    lines: list[str] = []
    scores: dict[int, float] = {}
    for step in steps:
        output = _worth_showing(step.lines)
        # Steps that run after a failure often fail because of it.
        handicap = 2 if step.failed and lines else 0
        for at, line in enumerate(output):
            if found := weight(line):
                scores[len(lines) + at] = found + _nearness(len(output) - at) - handicap
        lines += output
    if not lines:
        return Failure(message="The job failed and printed nothing", failure_class="build")
    ranked = sorted(scores, key=lambda at: (-scores[at], at))
    is_test = any(_TESTS_FAILED.search(lines[at]) for at in ranked[:200])
    return Failure(
        message=clip_line(_message(lines, ranked, steps), MESSAGE_CHARS),
        detail="\n".join(clip_line(line, LINE_CHARS) for line in _passages(lines, ranked)),
        failure_class="test" if is_test else "build",
    )


def _worth_showing(lines: Sequence[str]) -> list[str]:
    """Without blank lines, and with only the top of each stack."""
    kept, frames = [], 0
    for line in lines:
        frames = frames + 1 if _FRAME.match(line) else 0
        if line and frames <= 2:
            kept.append(line)
    return kept


def _nearness(lines_from_end: int) -> float:
    """In wide bands, so that a little more output does not change which line wins."""
    return 2.5 if lines_from_end <= 80 else 1.5 if lines_from_end <= 400 else 0.5 if lines_from_end <= 2000 else 0


def _message(lines: Sequence[str], ranked: Sequence[int], steps: Sequence[Step]) -> str:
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
    """The best line with its context, the closing lines, then other errors while there is room."""
    wanted = [range(at - 4, at + 7) for at in ranked[:1]] + [range(len(lines) - _CLOSING_LINES, len(lines))]
    seen: set[str] = set()
    for at in ranked[:500]:
        if (shape := _NUMBERS.sub("", lines[at])) not in seen:
            seen.add(shape)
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
