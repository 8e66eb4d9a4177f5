"""What passes between the halves of a run. Both serialize, so that the body can run in a job of its own."""

from typing import Literal

from routines.runner.inputs import TriggerEvent, Upstream
from state.models.base import Model
from state.models.routine_state import Progress, RoutineRun
from state.models.run_record import SourceStatus

QUOTE = " It said: "
"""Leads a program's own words in an error. They stay out of a logbook that is pushed."""
Ending = Literal["done", "silent", "skipped", "failed", "timed-out", "interrupted", "locked"]


class RunInput(Model):
    """All that producing needs from the logbook."""

    run: RoutineRun
    progress: Progress = Progress()
    upstream: Upstream | None = None
    event: TriggerEvent | None = None
    refusal: str = ""
    """Why its body may not start, should its gate and sources find work."""


class RunResult(Model):
    run_id: str
    status: Ending = "interrupted"
    reason: str = ""
    errors: tuple[str, ...] = ()
    sources: tuple[SourceStatus, ...] = ()
    attempts: int = 0
    cost: float | None = None
    digest: str | None = None
    items: int = 0

    # These count only if the run ends well.
    checkpoints: dict[str, str] = {}
    new_ids: tuple[str, ...] = ()
    known_ids: tuple[str, ...] = ()

    text: str | None = None
    triage_status: str | None = None
