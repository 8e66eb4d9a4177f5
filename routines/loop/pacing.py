"""How long a self-paced task waits, and the `LOOP:` line in which its output asks for a delay."""

import re
from contextlib import suppress
from dataclasses import dataclass

from routines.loop.intervals import HOUR, MINUTE, in_words
from routines.runner.execute import SILENT
from state.config.durations import parse_duration
from state.markup import one_line
from state.models.run_record import RunRecord
from state.models.task import LoopTask

SHORTEST, LONGEST = MINUTE, HOUR
_SHORTEST_FOR_AN_AGENT = 10 * MINUTE
"""An agent's words differ every time, so a change in them is no reason to hurry."""
_UNIT = r"(?:h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|d(?:ays?)?)"
_LOOP_LINE = re.compile(
    rf"LOOP:[\s*`]*(?i:(?P<done>done)|(?:next )?(?:in )?(?P<delay>(?:\d{{1,9}}(?:\.\d+)? ?{_UNIT} ?)+))\b(?P<reason>.*)"
)
_DECORATION = " \t\r*_`"
HOW_TO_PACE = (
    "# Pacing\n\n"
    "This task repeats, and you choose when. End your reply with one last line, in one of these forms:\n\n"
    "    LOOP: 5m the build is still running\n"
    "    LOOP: done the pull request is merged\n\n"
    "The first names the delay before the next run, from 1m to 60m, and your reason. Wait briefly while things "
    "move, and long while they are quiet. The second ends the loop: use it only when nothing is left to do or to wait "
    "for. The line is taken out of your reply, so add it after SILENT too."
)


@dataclass(frozen=True)
class PaceRequest:
    seconds: float | None
    """The delay that it asks for, or None to end the loop."""
    reason: str


class LoopLineFilter:
    """Take the `LOOP:` line out of an output. Only the last line counts, so quoted text cannot steer the loop."""

    def __init__(self) -> None:
        self.pace_request: PaceRequest | None = None

    def __call__(self, text: str) -> str:
        before, _, last = text.rstrip().rpartition("\n")
        if last.strip() == "```":
            before, _, last = before.rpartition("\n")
            before, _, opening = before.rpartition("\n")
            if not opening.startswith("```"):
                return text
        self.pace_request = _parse_loop_line(last)
        return text if self.pace_request is None else f"{before.rstrip() or SILENT}\n"


def _parse_loop_line(line: str) -> PaceRequest | None:
    if (found := _LOOP_LINE.fullmatch(line.strip(_DECORATION))) is None:
        return None
    reason = one_line(found["reason"].lstrip(f"{_DECORATION},;:.-\u2013\u2014")) or "it gave no reason"
    if found["done"]:
        return PaceRequest(None, reason)
    with suppress(ValueError):
        return PaceRequest(parse_duration(re.sub(r"(?<=[a-z])[a-z]+", "", found["delay"].lower())), reason)
    return PaceRequest(0 if not re.search("[1-9]", found["delay"]) else LONGEST, reason)


def next_delay(task: LoopTask, run: RunRecord | None, pace_request: PaceRequest | None) -> tuple[int, str]:
    """Return the seconds until the next run, and the reason. `run` is None if the last one could not start."""
    if pace_request and pace_request.seconds is not None:
        seconds = round(min(max(pace_request.seconds, SHORTEST), LONGEST))
        note = f" (it asked for {in_words(pace_request.seconds)})" if abs(seconds - pace_request.seconds) >= 1 else ""
        return seconds, pace_request.reason + note
    shortest = _SHORTEST_FOR_AN_AGENT if run and run.agent else SHORTEST
    longer = min(max(2 * task.seconds, shortest), LONGEST)
    if run is None or (run.digest is None and run.status not in ("silent", "skipped")):
        return longer, "the run failed"
    if run.status in ("silent", "skipped"):
        return longer, "there was nothing new"
    if run.digest == task.last_digest:
        return longer, "the output did not change"
    return shortest, "the output changed" if task.last_digest else "this was its first output"
