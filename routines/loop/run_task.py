"""Run a task once, through the runner, and check its goal."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from routines.approval.check_comments import read_approval_comments
from routines.core.workspace import Workspace
from routines.delivery.queue import send_due
from routines.loop.pacing import LoopLineFilter
from routines.loop.records import with_local_state
from routines.loop.task_routine import routine_for
from routines.runner.budget import spent_by
from routines.runner.context import RoutineContext
from routines.runner.inputs import TriggerEvent
from routines.runner.recover import recover
from routines.runner.stages import run_with_later_stages
from routines.runner.timetable import DueRun
from routines.runner.trigger import RunTrigger, Waiting
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.models.task import NAME_PREFIX, LoopTask

Opener = Callable[[str | None, bool], Workspace]
"""From `--repo` and `--local`, for the current folder."""
_SECONDS_FOR_GOAL = 1800


@dataclass
class TaskRun:
    """One run of a task. Its fields say how far it came, also after an exception."""

    task: LoopTask
    opener: Opener
    context: RoutineContext | None = None
    run: RunRecord | None = None
    later_runs: list[RunRecord] = field(default_factory=list)
    """For more subjects, and of the later stages that were ready."""
    waiting: Waiting | None = None
    error: str = ""
    line_filter: LoopLineFilter = field(default_factory=LoopLineFilter)

    def carry_out(self, due: DueRun, event: TriggerEvent | None) -> None:
        try:
            self._perform(RunTrigger(self.task.trigger, due, event, filter_output=self.line_filter))
        except DawnpatrolError as error:
            self.error = str(error)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            self.error = f"{error.strerror or error}{where}. Check the path, free space and permissions."
        except KeyboardInterrupt:
            # The signal may have come while the run was being opened or closed.
            if self.context:
                with suppress(DawnpatrolError, OSError):
                    self.context.store.refresh()
                    recover(self.context)
            raise
        finally:
            if self.context:
                self.task = _with_spending(self.task, self.context.state)

    def _perform(self, trigger: RunTrigger) -> None:
        self.context = context = self._open_context()
        recover(context)
        self.task = _with_spending(self.task, context.state)
        if (left := self.task.dollars_left) is not None:
            if left <= 0:
                self.waiting = Waiting("It has spent its --max-cost.")
                return
            config = context.workspace.config
            capped = config.but(max_cost=min(config.max_cost, left))
            context = replace(context, workspace=replace(context.workspace, config=capped))
        routine = routine_for(self.task, context.workspace, context.catalog)
        self.context = context = context.with_catalog(context.catalog.including(routine))
        read_approval_comments(context)
        send_due(context)
        trigger = replace(trigger, dollars_left=lambda state: _with_spending(self.task, state).dollars_left)
        ready = RunTrigger(trigger.name, is_ready=True, dollars_left=trigger.dollars_left)
        for step in run_with_later_stages(context, routine, trigger, ready):
            is_first = step.routine == routine.name and self.run is None
            if isinstance(step.result, Waiting):
                self.waiting = step.result if is_first else self.waiting
            elif is_first:
                self.run = step.result
            else:
                self.later_runs.append(step.result)
        if self.task.job.kind != "routine" and not self.task.fires:
            # Tasks that have ended cannot clear away their own old outputs.
            context.local.outbox.sweep(f"{NAME_PREFIX}*", {run.run_id for run in context.state.runs})

    def _open_context(self) -> RoutineContext:
        job = self.task.job
        os.chdir(self.task.folder)
        workspace = self.opener(job.repo, job.local or job.kind != "routine")
        if job.kind != "routine" and not job.local and any(target.issue for target in workspace.config.report_to):
            # Without GitHub the run still takes place, and its report waits in the queue.
            with suppress(DawnpatrolError):
                return with_local_state(RoutineContext.open(self.opener(job.repo, False)))
        return RoutineContext.open(workspace)


def _with_spending(task: LoopTask, state: RoutineState) -> LoopTask:
    """Add what its runs spent. That is read from the state, so a run that was killed with its loop counts too."""
    paid = [run for run in state.runs if run.trigger == task.trigger and (run.cost is not None or spent_by(run))]
    new = [spent_by(run) for run in paid if run.run_id not in task.counted]
    if not new:
        return task
    return task.but(spent=round((task.spent or 0) + sum(new), 6), counted=tuple(run.run_id for run in paid))


def is_goal_reached(task: LoopTask) -> bool:
    """Run the --until command, and return whether it succeeded. Raises if it cannot start or times out."""
    if task.until is None:
        return False
    seconds = task.job.timeout or _SECONDS_FOR_GOAL
    done = process.run(
        process.shell(task.until),
        cwd=Path(task.folder),
        env=os.environ,
        deadline=Deadline(2 * seconds),
        timeout=seconds,
        doing="running --until",
        keep=2000,
    )
    if done.timed_out:
        raise DawnpatrolError("The --until command ran out of time", "Make it quicker, or raise --timeout.")
    if done.code in process.CANNOT_START:
        remedy = "Give a command that exits 0 when the goal is reached."
        raise UsageError("The --until command could not start", remedy, quote=done.error_text)
    return done.code == 0
