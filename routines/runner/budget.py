"""What one routine may still spend."""

from dataclasses import dataclass
from datetime import datetime

from state.config.routine import Routine
from state.config.routine_files import FOLDER
from state.markup import count
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from triage.plan.daily_budget import Day, is_today, used_today

_DAY: Day = "last-24-hours"
MOST_UNMEASURED_ATTEMPTS = 100
"""For an agent that reports no cost, which dollars therefore cannot stop."""


@dataclass(frozen=True)
class RoutineGrant:
    dollars: float = 0
    refusal: str = ""


def grant_for(state: RoutineState, routine: Routine, now: datetime, most_dollars: float | None = None) -> RoutineGrant:
    """Return the dollars that the routine's next run may spend, or why it may not start."""
    runs = state.runs_of(routine.name)
    used = used_today(((run.started_at, _attempts_of(run), spent_by(run)) for run in runs), now, _DAY)
    today = [run for run in runs if is_today(run.started_at, now, _DAY)]
    is_unmeasured = routine.agent is not None and all(run.cost is None for run in today)
    most = routine.max_attempts_per_day or (MOST_UNMEASURED_ATTEMPTS if is_unmeasured else None)
    if most is not None and used.attempts >= most:
        return _refused(routine, f"it has had {count(used.attempts, 'attempt')}", "max_attempts_per_day")
    if routine.agent is None:
        return RoutineGrant()
    if not routine.max_cost:
        return RoutineGrant(refusal="Held: `max_cost` is 0. Raise it.")
    if (left := used.dollars_left(routine.max_cost_per_day)) <= 0:
        return _refused(routine, f"it has spent ${used.dollars:.2f}", "max_cost_per_day")
    if most_dollars is not None and most_dollars <= 0:
        return RoutineGrant(refusal="Held: the loop has spent its --max-cost.")
    return RoutineGrant(min(routine.max_cost, left, most_dollars or left))


def _attempts_of(run: RunRecord) -> int:
    """Return a run's attempts. Jobs that start together each count from their start."""
    return 1 if run.job and run.status == "running" else run.attempts


def _refused(routine: Routine, reason: str, key: str) -> RoutineGrant:
    remedy = f"raise `{key}`" if routine.has_file else f"make it a routine in {FOLDER}/, which can set `{key}`"
    return RoutineGrant(refusal=f"Held: {reason} in 24 hours. Wait, or {remedy}.")


def spent_by(run: RunRecord) -> float:
    """Return a run's cost. An agent that is stopped cannot report it, so its whole grant counts."""
    if run.cost is not None:
        return run.cost
    is_cut_short = run.status == "running" or (run.attempts > 0 and run.status in ("interrupted", "timed-out"))
    return run.granted if is_cut_short else 0
