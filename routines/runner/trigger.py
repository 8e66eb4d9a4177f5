"""Why a run starts, and why it may have to wait."""

from collections.abc import Callable
from dataclasses import dataclass

from routines.core.pause import is_paused_by_variable
from routines.runner.inputs import TriggerEvent
from routines.runner.timetable import DueRun
from state.config.routine import Routine
from state.config.routine_files import path_of
from state.models.routine_state import RoutineState
from state.models.run_record import EndStatus

EVENT = "event "
"""How the name of an event's trigger starts."""


@dataclass(frozen=True)
class RunTrigger:
    name: str = "request"
    due: DueRun | None = None
    event: TriggerEvent | None = None
    again: bool = False
    """Also on an upstream output that it has handled."""
    workflow_run: int | None = None
    filter_output: Callable[[str], str] = str
    """Takes out of the body's text what is meant for the heartbeat, before the rest is saved and judged."""
    is_ready: bool = False
    """It starts only because its input is there: an upstream output, an item or a rejection's reason."""
    job: str | None = None
    subject: str | None = None
    """Only this subject's jobs are run."""
    dollars_left: Callable[[RoutineState], float | None] = lambda state: None
    """Of a budget that spans routines, as a loop's does."""

    @property
    def is_asked(self) -> bool:
        return self.name == "request"

    @property
    def may_wait(self) -> bool:
        """Whether a later tick finds it again, if it cannot start now."""
        return bool(self.due or self.job or self.is_ready)


READY = RunTrigger("ready", is_ready=True)


@dataclass(frozen=True)
class Waiting:
    """Nothing was recorded, and the run stays due."""

    reason: str
    status: EndStatus = "locked"
    """For a run that was asked for now."""


def why_turned_off(routine: Routine) -> str | None:
    if not routine.enabled:
        return f"It is turned off: {path_of(routine.name)} has `enabled: false`."
    # Triage looks for itself, and records the pause in its own way.
    return (
        "Every run is paused. Unset DAWNPATROL_PAUSED." if is_paused_by_variable() and not routine.is_builtin else None
    )
