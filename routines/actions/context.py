"""What one job that holds the write token knows, and what it has to report."""

import os
from dataclasses import dataclass, field

from gateways.errors import UsageError
from gateways.hosting import Hosting
from routines.actions.events import Trigger, read_trigger
from routines.actions.layout import Layout, own_routines, parse_layout
from routines.core.workspace import Workspace
from routines.runner.context import RoutineContext
from routines.runner.run_input import RunInput
from state.config.routine import Routine
from state.models.routine_state import ON_ACTIONS, RoutineRun


@dataclass
class ActionsJobContext:
    desk: RoutineContext
    hosting: Hosting
    layout: Layout
    trigger: Trigger
    workflow_run: int

    tickets: list[RunInput] = field(default_factory=list)
    has_more: bool = False
    """Whether the next delivering job is needed."""
    ended: list[str] = field(default_factory=list)
    approved: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    """The runs whose parcels were taken up."""
    outputs: dict[str, bytes] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, workspace: Workspace) -> "ActionsJobContext":
        number, layout = os.environ.get("GITHUB_RUN_ID", ""), os.environ.get("DAWNPATROL_LAYOUT")
        if workspace.github is None or not number.isdecimal() or layout is None:
            raise UsageError("This job runs only in the routines' workflow", "Elsewhere, use `dawnpatrol tick`.")
        desk = RoutineContext.open(workspace, home=ON_ACTIONS)
        assert desk.hosting is not None
        return cls(desk, desk.hosting, parse_layout(layout), read_trigger(), int(number))

    @property
    def routines(self) -> dict[str, Routine]:
        """Those that have a job in this workflow."""
        return {name: routine for name, routine in own_routines(self.desk.catalog).items() if name in self.layout}

    @property
    def own_runs(self) -> list[RoutineRun]:
        return [run for run in self.desk.book.runs if run.workflow_run == self.workflow_run]

    @property
    def to_send(self) -> list[str]:
        """Retries are left to the beats that carry nothing. Nothing is tried twice in a job."""
        runs = (run for run in self.desk.book.runs if self.trigger.wakes or self._is_its_errand(run))
        return [run.run_id for run in runs if run.run_id not in self.sent]

    def _is_its_errand(self, run: RoutineRun) -> bool:
        if self.workflow_run in (run.workflow_run, run.vouched and run.vouched.collector):
            return True
        is_untried = any(parcel.carries == "output" and not parcel.attempts for parcel in run.pending)
        return self.trigger.approves and run.hold is not None and is_untried
