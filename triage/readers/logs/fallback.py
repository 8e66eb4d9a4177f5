"""Make one failure out of a red log that no reader understands."""

import re
from collections.abc import Sequence

from state.models.reading import EXCERPT_LINES, Failure, FailureClass
from triage.readers.excerpt import LINE_CHARS
from triage.readers.logs.error_lines import ENDS_A_BUILD, EXIT_LINE, STACK_FRAME, STATES_AN_ERROR, error_score
from triage.readers.logs.hints import says_tests_failed
from triage.readers.logs.paths import with_relative_paths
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
_DECORATION = re.compile(r"^(?:##\[error\]|E {3,}|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*+Z?\]? )\s*+")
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
        failure_class=_class_of(steps, lines, ranked),
    )


def _class_of(steps: Sequence[LogStep], lines: Sequence[str], ranked: Sequence[int]) -> FailureClass:
    """Class the first step that failed by its own lines, if they show an error. Later ones fail because of it."""
    from triage.readers.logs.likely_class import likely_class  # slow to import, and most logs need no guess

    failed = [step for step in steps if step.failed]
    if len(failed) > 1:
        own_lines, own_ranked = _ranked(failed[:1])
        if any(not EXIT_LINE.match(own_lines[at]) for at in own_ranked):
            lines, ranked = own_lines, own_ranked
    return likely_class(lines, ranked, failed[0] if failed else steps[-1])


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
    at = next((at for at in ranked if not EXIT_LINE.match(lines[at])), None)
    if at is not None:
        message = _undecorated(lines[at])
        return f"{message} {_undecorated(lines[at + 1])}" if message.endswith(":") and lines[at + 1 :] else message
    # With no error line, the command is the one thing that is sure to be the same next time.
    if command := next((step.command for step in steps if step.failed and step.command), None):
        return f"Step failed: {command}"
    return _undecorated(next((line for line in reversed(lines) if not EXIT_LINE.match(line)), lines[-1]))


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
