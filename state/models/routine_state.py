"""What routines hand from one run to the next. It holds no routine's output, only digests."""

from datetime import datetime, timedelta

from state.models.base import Model, Moment
from state.models.run_record import SHARED, Progress, RunRecord
from state.models.subject_job import SubjectJob

_MOST_RUNS_EACH, _MOST_RUNS = 100, 2000
_MOST_ENDED_JOBS = 200


class ScheduleCursor(Model):
    """Every scheduled time of this timetable up to `at` is accounted for."""

    timetable: str
    at: Moment


class RoutineState(Model):
    cursors: dict[str, ScheduleCursor] = {}
    progress: dict[str, Progress] = {}
    runs: tuple[RunRecord, ...] = ()
    """Oldest first."""
    jobs: tuple[SubjectJob, ...] = ()
    """Oldest first."""
    approvals_issue: int | None = None
    """Where approval requests are announced."""

    def find(self, run_id: str) -> RunRecord | None:
        return next((run for run in reversed(self.runs) if run.run_id == run_id), None)

    def runs_of(self, routine: str) -> list[RunRecord]:
        return [run for run in self.runs if run.routine == routine]

    def newest_output(self, routine: str, job: str | None = None) -> RunRecord | None:
        """Return the newest of one job, or of no job. One subject's output never takes the place of another's."""
        return next((run for run in reversed(self.runs_of(routine)) if run.job == job and run.has_output), None)

    def to_revise(self, routine: str, job: str | None = None) -> RunRecord | None:
        """Return the oldest rejected run whose reason its stage has yet to answer."""
        return next((run for run in self.runs_of(routine) if run.job == job and run.awaits_revision), None)

    def runs_of_job(self, job: str) -> list[RunRecord]:
        return [run for run in self.runs if run.job == job]

    def open_jobs(self, first_stage: str | None = None) -> list[SubjectJob]:
        return [job for job in self.jobs if job.ending is None and first_stage in (None, job.first_stage)]

    def open_job(self, job_id: str | None) -> SubjectJob | None:
        return next((job for job in self.jobs if job.id == job_id and job.ending is None), None)

    def started_jobs(self) -> set[str]:
        """Return the ids of the jobs that have a run. An open job without one is queued."""
        return {run.job for run in self.runs if run.job}

    def progress_of(self, routine: str) -> Progress:
        """Return a routine's own checkpoints and ids, with all that are shared."""
        own, shared = self.progress.get(routine, Progress()), self.progress.get(SHARED, Progress())
        return own.but(checkpoints=own.checkpoints | shared.checkpoints, handled=(*own.handled, *shared.handled))

    def with_progress(self, routine: str, progress: Progress) -> "RoutineState":
        """Store what `progress_of` gave, changed. A shared checkpoint that it leaves out stays as it is."""
        own, shared = progress.own_part, progress.shared_part
        shared = shared.but(checkpoints=self.progress.get(SHARED, Progress()).checkpoints | shared.checkpoints)
        is_used = shared != Progress() or SHARED in self.progress
        return self.but(progress=self.progress | {routine: own} | ({SHARED: shared} if is_used else {}))

    def rewound_to(self, routine: str, rewind: Progress) -> "RoutineState":
        """Put a routine's checkpoints back, and count the ids in `rewind` as new again."""
        progress, taken = self.progress_of(routine), set(rewind.handled)
        handled = tuple(key for key in progress.handled if key not in taken)
        return self.with_progress(routine, progress.but(checkpoints=rewind.checkpoints, handled=handled))

    def with_run(self, run: RunRecord) -> "RoutineState":
        if self.find(run.run_id) is None:
            return self.but(runs=(*self.runs, run))
        return self.but(runs=tuple(run if old.run_id == run.run_id else old for old in self.runs))

    def pruned(self, now: datetime) -> "RoutineState":
        """Drop old runs and ended jobs, except those that something still depends on."""
        newest = {run.routine: run for run in self.runs if run.has_output}
        needed = {run.run_id for run in newest.values()} | self._needed_by_open_jobs()
        needed |= {run.run_id for run in self.runs if run.awaits_revision and run.job is None}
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
        ended = sorted((job for job in self.jobs if job.ended_at), key=lambda job: job.ended_at or now)
        dropped = {job.id for job in ended[:-_MOST_ENDED_JOBS]}
        return self.but(runs=tuple(reversed(kept)), jobs=tuple(job for job in self.jobs if job.id not in dropped))

    def _needed_by_open_jobs(self) -> set[str]:
        """Return the runs that say where the open jobs stand. Of a stage's skipped runs, only the last does."""
        jobs = {job.id: job.listed_by for job in self.open_jobs()}
        runs = [run for run in self.runs if run.job in jobs]
        last = {(run.job, run.routine): run.run_id for run in runs}
        return {*jobs.values(), *last.values(), *(run.run_id for run in runs if run.status != "skipped")}
