"""One fire of a task, through the runner."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gateways.errors import DawnpatrolError
from routines.approval.check_comments import hear_comments
from routines.core.workspace import Workspace
from routines.delivery.queue import send_due
from routines.loop.pacing import Sieve
from routines.loop.records import with_local_logbook
from routines.loop.temporary import routine_for
from routines.runner.budget import spent_by
from routines.runner.context import RoutineContext
from routines.runner.inputs import TriggerEvent
from routines.runner.recovery import recover
from routines.runner.run_once import perform
from routines.runner.start import RunTrigger, Waiting
from routines.runner.timetable import DueRun
from state.models.routine_state import RoutineRun, RoutineState
from state.models.task import NAME_PREFIX, LoopTask

Opener = Callable[[str | None, bool], Workspace]
"""From `--repo` and `--local`, for the current folder."""


@dataclass
class Firing:
    """Its fields say how far it came, also after an exception."""

    task: LoopTask
    opener: Opener
    desk: RoutineContext | None = None
    run: RoutineRun | None = None
    waiting: Waiting | None = None
    error: str = ""
    sieve: Sieve = field(default_factory=Sieve)

    def carry_out(self, fire: DueRun, event: TriggerEvent | None) -> None:
        try:
            self._perform(RunTrigger(self.task.trigger, fire, event, sift=self.sieve))
        except DawnpatrolError as error:
            self.error = str(error)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            self.error = f"{error.strerror or error}{where}. Check the path, free space and permissions."
        except KeyboardInterrupt:
            # The signal may have come while the run was being opened or closed.
            if self.desk:
                with suppress(DawnpatrolError, OSError):
                    self.desk.refresh()
                    recover(self.desk)
            raise
        finally:
            if self.desk:
                self.task = _with_spending(self.task, self.desk.book)

    def _perform(self, occasion: RunTrigger) -> None:
        self.desk = desk = self._open_desk()
        recover(desk)
        self.task = _with_spending(self.task, desk.book)
        if (left := self.task.dollars_left) is not None:
            if left <= 0:
                self.waiting = Waiting("It has spent its --max-cost.")
                return
            config = desk.workspace.config
            desk.workspace = replace(desk.workspace, config=config.but(max_cost=min(config.max_cost, left)))
        routine = routine_for(self.task, desk.workspace, desk.catalog)
        desk.catalog = desk.catalog.including(routine)
        hear_comments(desk)
        send_due(desk)
        result = perform(desk, routine, occasion)
        self.run, self.waiting = (None, result) if isinstance(result, Waiting) else (result, None)
        if self.task.job.kind != "routine" and not self.task.fires:
            # Tasks that have ended cannot clear away their own old outputs.
            desk.outbox.sweep(f"{NAME_PREFIX}*", {run.run_id for run in desk.book.runs})

    def _open_desk(self) -> RoutineContext:
        job = self.task.job
        os.chdir(self.task.folder)
        workspace = self.opener(job.repo, job.local or job.kind != "routine")
        if job.kind != "routine" and not job.local and any(target.issue for target in workspace.config.report_to):
            # Without GitHub the run still takes place, and its report waits in the queue.
            with suppress(DawnpatrolError):
                return with_local_logbook(RoutineContext.open(self.opener(job.repo, False)))
        return RoutineContext.open(workspace)


def _with_spending(task: LoopTask, book: RoutineState) -> LoopTask:
    """From the logbook, so that a run which was killed with its loop counts too."""
    paid = [run for run in book.runs if run.trigger == task.trigger and (run.cost is not None or spent_by(run))]
    new = [spent_by(run) for run in paid if run.run_id not in task.counted]
    if not new:
        return task
    return task.but(spent=round((task.spent or 0) + sum(new), 6), counted=tuple(run.run_id for run in paid))
