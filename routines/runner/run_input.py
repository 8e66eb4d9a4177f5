"""What goes into a run's body and what comes out. Both serialize, so that the body can run in a job of its own."""

from routines.runner.inputs import TriggerEvent, Upstream
from state.models.base import Model
from state.models.run_record import Progress, RunEnding, RunRecord


class RunInput(Model):
    """All that executing a run needs from the state."""

    run: RunRecord
    progress: Progress = Progress()
    upstream: Upstream | None = None
    event: TriggerEvent | None = None
    refusal: str = ""
    """Why its body may not start, should its gate and sources find work."""


class RunResult(RunEnding):
    """How a run ended, and how far its sources were read. The latter counts only if it ended well."""

    checkpoints: dict[str, str] = {}
    new_ids: tuple[str, ...] = ()
    known_ids: tuple[str, ...] = ()
