"""What a job that holds the write token knows about its workflow run."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from gateways.errors import UsageError
from routines.actions.events import WorkflowEvent, read_workflow_event
from routines.actions.layout import Layout, own_routines, parse_layout
from routines.core.workspace import Workspace
from routines.runner.context import RoutineContext
from state.config.routine import Routine
from state.models.run_record import ON_ACTIONS, RunRecord


@dataclass(frozen=True)
class ActionsJobContext:
    context: RoutineContext
    layout: Layout
    event: WorkflowEvent
    workflow_run: int

    @classmethod
    def open(cls, workspace: Workspace) -> "ActionsJobContext":
        number, layout = os.environ.get("GITHUB_RUN_ID", ""), os.environ.get("DAWNPATROL_LAYOUT")
        if workspace.github is None or not number.isdecimal() or layout is None:
            raise UsageError("This job runs only in the routines' workflow", "Elsewhere, use `dawnpatrol tick`.")
        context = RoutineContext.open(workspace, home=ON_ACTIONS)
        return cls(context, parse_layout(layout), read_workflow_event(), int(number))

    @property
    def routines(self) -> dict[str, Routine]:
        """The routines that have a job in this workflow."""
        # One that got `for_each` after the workflow was written has no round in which to list its items.
        listed = (
            (name, routine) for name, routine in own_routines(self.context.catalog).items() if name in self.layout
        )
        return {name: routine for name, routine in listed if not routine.for_each or self.layout[name].round > 1}

    @property
    def own_runs(self) -> list[RunRecord]:
        return [run for run in self.context.state.runs if run.workflow_run == self.workflow_run]

    def runs_to_send(self, tried: Collection[str] = ()) -> list[str]:
        """Return the runs whose deliveries this job tries. Retries are left to workflow runs that are plain ticks."""
        runs = (run for run in self.context.state.runs if self.event.is_tick or self._is_ours_to_send(run))
        return [run.run_id for run in runs if run.run_id not in tried]

    def _is_ours_to_send(self, run: RunRecord) -> bool:
        if self.workflow_run in (run.workflow_run, run.pending_artifact and run.pending_artifact.collector):
            return True
        untried = [delivery for delivery in run.pending if not delivery.attempts]
        is_released = run.approval_request is not None and any(delivery.carries == "output" for delivery in untried)
        return self.event.approves and (is_released or any(delivery.notice for delivery in untried))
