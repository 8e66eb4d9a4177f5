"""What one routine may still spend. The day is the last 24 hours."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from state.config.routine import Routine
from state.config.routine_files import FOLDER
from state.models.routine_state import RoutineRun, RoutineState

_MOST_UNMEASURED_ATTEMPTS = 100
"""For an agent that reports no cost, which dollars therefore cannot stop."""


@dataclass(frozen=True)
class RoutineGrant:
    dollars: float = 0
    refusal: str = ""


def grant_for(book: RoutineState, routine: Routine, now: datetime) -> RoutineGrant:
    today = [run for run in book.runs_of(routine.name) if now - run.started_at < timedelta(days=1)]
    attempts = sum(run.attempts for run in today)
    is_unmeasured = routine.agent is not None and all(run.cost is None for run in today)
    most = routine.max_attempts_per_day or (_MOST_UNMEASURED_ATTEMPTS if is_unmeasured else None)
    if most is not None and attempts >= most:
        return _held(routine, f"it has had {attempts} attempts", "max_attempts_per_day")
    if routine.agent is None:
        return RoutineGrant()
    if not routine.max_cost:
        return RoutineGrant(refusal="Held: `max_cost` is 0. Raise it.")
    spent = sum(map(spent_by, today))
    if (left := round(routine.max_cost_per_day - spent, 6)) <= 0:
        return _held(routine, f"it has spent ${spent:.2f}", "max_cost_per_day")
    return RoutineGrant(min(routine.max_cost, left))


def _held(routine: Routine, used: str, key: str) -> RoutineGrant:
    remedy = f"raise `{key}`" if routine.has_file else f"make it a routine in {FOLDER}/, which can set `{key}`"
    return RoutineGrant(refusal=f"Held: {used} in 24 hours. Wait, or {remedy}.")


def spent_by(run: RoutineRun) -> float:
    """An agent that is stopped cannot say what it spent, so all that it was granted counts."""
    if run.cost is not None:
        return run.cost
    is_cut_short = run.status == "running" or (run.attempts > 0 and run.status in ("interrupted", "timed-out"))
    return run.granted if is_cut_short else 0
