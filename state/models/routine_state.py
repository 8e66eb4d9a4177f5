"""What routines hand from one run to the next. It holds no routine's output, only digests."""

from datetime import datetime, timedelta

from state.models.base import Model, Moment
from state.models.run_record import Progress, RunRecord

_MOST_RUNS_EACH, _MOST_RUNS = 100, 2000


class ScheduleCursor(Model):
    """Every scheduled time of this timetable up to `at` is accounted for."""

    timetable: str
    at: Moment


class RoutineState(Model):
    cursors: dict[str, ScheduleCursor] = {}
    progress: dict[str, Progress] = {}
    runs: tuple[RunRecord, ...] = ()
    """Oldest first."""
    approvals_issue: int | None = None
    """Where approval requests are announced."""

    def find(self, run_id: str) -> RunRecord | None:
        return next((run for run in reversed(self.runs) if run.run_id == run_id), None)

    def runs_of(self, routine: str) -> list[RunRecord]:
        return [run for run in self.runs if run.routine == routine]

    def newest_output(self, routine: str) -> RunRecord | None:
        return next((run for run in reversed(self.runs_of(routine)) if run.has_output), None)

    def progress_of(self, routine: str) -> Progress:
        return self.progress.get(routine, Progress())

    def with_run(self, run: RunRecord) -> "RoutineState":
        if self.find(run.run_id) is None:
            return self.but(runs=(*self.runs, run))
        return self.but(runs=tuple(run if old.run_id == run.run_id else old for old in self.runs))

    def pruned(self, now: datetime) -> "RoutineState":
        """Drop old runs, except those that something still depends on."""
        newest = {run.routine: run for run in self.runs if run.has_output}
        needed = {run.run_id for run in newest.values()}
        kept: list[RunRecord] = []
        counts: dict[str, int] = {}
        for run in reversed(self.runs):
            counts[run.routine] = counts.get(run.routine, 0) + 1
            is_recent = counts[run.routine] <= _MOST_RUNS_EACH and len(kept) < _MOST_RUNS
            is_in_budget = run.attempts > 0 and now - run.started_at < timedelta(days=1)
            is_open = run.status == "running" or run.awaits_approval or bool(run.pending) or run.run_id in needed
            if is_open and run.upstream:
                needed.add(run.upstream.run_id)
            if is_recent or is_in_budget or is_open:
                kept.append(run)
        return self.but(runs=tuple(reversed(kept)))
