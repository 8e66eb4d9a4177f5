"""Choose which of a workflow's new runs to read, and turn them into evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise

from gateways.github import GitHub
from state.config.project import Config
from state.models.finding import JobResult
from state.models.ledger import WorkflowMark
from triage.evidence import CiJob, SuiteRun
from triage.findings.flakiness import ALTERNATING_STREAKS, CLEAN_FOR
from triage.sources.actions_jobs import JobReader
from triage.sources.artifacts import lacks_tests, read_reports, with_reports
from triage.sources.workflow_run import WorkflowRun

_MOST_STEPS_BACK = 8
_MOST_GREENS = 50
_Attempts = dict[int, tuple[CiJob, ...]]


@dataclass(frozen=True)
class WorkflowRead:
    runs: list[SuiteRun]
    mark: WorkflowMark
    notices: list[str]
    """What was cut or left unread at a limit."""


@dataclass(frozen=True)
class NewRunsReader:
    github: GitHub
    config: Config
    red_jobs: Sequence[JobResult]
    """Where the live findings were last red."""
    now: datetime
    detail_limit: int
    """Past this many requests, history and reports that only add detail are left unread."""

    def read(self, suite: str, name: str, mark: WorkflowMark | None, new_runs: Sequence[WorkflowRun]) -> WorkflowRead:
        """Read the jobs, logs and reports of the runs that are worth their requests."""
        red_here = [job for job in self.red_jobs if job.suite == suite]
        reader = JobReader(self.github, self.config, name, self.now, {job.job for job in red_here if job.tests})
        read = {run: self._attempts(reader, run, mark) for run in _must_read(new_runs, bool(red_here))}
        log_pending = reader.log_pending
        for runs in _worth_reading(new_runs, self.now, first_look=mark is None):
            if self._may_read_detail:
                read |= {run: self._attempts(reader, run, mark) for run in runs if run not in read}

        has_reports = bool(mark and mark.has_reports)
        notices: list[str] = []
        for run in dict.fromkeys([*read, new_runs[-1]]):
            jobs = read[run][run.attempt] if run in read else ()
            notices.extend(f"{job.label}: {text}" for job in jobs if job.reading for text in job.reading.notices)
            if not self._wants_reports(jobs, mark, is_newest=run is new_runs[-1]):
                continue
            reports, unread = read_reports(self.github, self.config, run.id)
            notices += unread
            if reports:
                attempts = read.get(run) or self._attempts(reader, run, mark)
                read[run] = attempts | {run.attempt: with_reports(attempts[run.attempt], reports)}
                has_reports = True
        suite_runs, mark = _suite_runs(suite, mark, new_runs, read)
        return WorkflowRead(suite_runs, mark.but(log_pending=log_pending, has_reports=has_reports), notices)

    def _attempts(self, reader: JobReader, run: WorkflowRun, mark: WorkflowMark | None) -> _Attempts:
        return reader.attempts(run, after=mark.attempt if mark and mark.run_id == run.id else 0)

    @property
    def _may_read_detail(self) -> bool:
        return self.github.requests_made < self.detail_limit

    def _wants_reports(self, jobs: tuple[CiJob, ...], mark: WorkflowMark | None, *, is_newest: bool) -> bool:
        if self.config.artifacts == ():
            return False
        if any(map(lacks_tests, jobs)):
            return True
        if any(job.result == "red" for job in jobs):
            return is_newest and self._may_read_detail
        # A green run's reports show skipped and flaky tests. One look at a new workflow tells whether it has any.
        known_to_have = bool(self.config.artifacts) or (mark is not None and mark.has_reports)
        may_look = is_newest and self._may_read_detail and (mark is None or bool(jobs))
        return may_look or (known_to_have and (is_newest or bool(jobs)))


def _suite_runs(
    suite: str, mark: WorkflowMark | None, new_runs: Sequence[WorkflowRun], read: Mapping[WorkflowRun, _Attempts]
) -> tuple[list[SuiteRun], WorkflowMark]:
    """Make a `SuiteRun` of each attempt that was read and each green run. Return them with the new mark."""
    suite_runs = []
    unread_reds: list[WorkflowRun] = []
    for run in new_runs:
        before, mark = mark, _mark_after(mark, run)
        # Red runs that were not read are taken to have failed like the next one that was.
        unread_reds = [*unread_reds, run] if mark.red else []
        first = unread_reds[0] if unread_reds else run
        for attempt, jobs in read.get(run, {} if mark.red else {run.attempt: ()}).items():
            is_latest = attempt == run.attempt
            suite_runs.append(
                SuiteRun(
                    suite=suite,
                    run=f"{run.id}.{attempt}",
                    commit=run.commit,
                    at=run.created_at,
                    jobs=jobs,
                    green=is_latest and not mark.red,
                    red_since=first.created_at,
                    first_red=first.commit,
                    last_green=before.last_green if before else None,
                    last_green_at=before.last_green_at if before else None,
                    earlier_greens=before.greens if before else (),
                    run_count=max(len(unread_reds), 1),
                    names_every_job=is_latest and run in read and run.conclusion != "startup_failure",
                )
            )
            unread_reds = []
    assert mark is not None
    return suite_runs, mark


def _must_read(new_runs: Sequence[WorkflowRun], has_red_finding: bool) -> list[WorkflowRun]:
    """Pick the newest run if it is red, and the first and last green runs if they could end a finding."""
    greens = [run for run in new_runs if run.result == "green"] if has_red_finding else []
    return list(dict.fromkeys([*greens[:1], *greens[-1:], *(run for run in new_runs[-1:] if run.result == "red")]))


def _worth_reading(new_runs: Sequence[WorkflowRun], now: datetime, *, first_look: bool) -> list[list[WorkflowRun]]:
    """Pick the runs that add history, the most useful first. A past red run comes with the green one that ended it."""
    recent = [run for run in new_runs if now - run.created_at < CLEAN_FOR]
    streaks = [list(runs) for _, runs in groupby(recent, key=lambda run: run.result)]
    current = streaks[-1][:-1] if streaks and streaks[-1][0].result == "red" else []
    ended = [[red[-1], green[0]] for red, green in pairwise(streaks) if red[0].result == "red"]
    # On the first morning, what broke and was fixed last week is left out, unless it looks flaky.
    if first_look and sum(runs[0].result == "red" for runs in streaks) < ALTERNATING_STREAKS:
        ended = [[red, green] for red, green in ended if red.commit == green.commit]
    reruns = [[run] for run in recent if run.attempt > 1]
    return [*reversed(reruns), *reversed(ended), *([run] for run in reversed(current))][:_MOST_STEPS_BACK]


def _mark_after(mark: WorkflowMark | None, run: WorkflowRun) -> WorkflowMark:
    red = run.result == "red"
    mark = mark or WorkflowMark(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red)
    mark = mark.but(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red, log_pending=False)
    if mark.red:
        return mark
    greens = (*(at for at in mark.greens if run.created_at - at < CLEAN_FOR), run.created_at)[-_MOST_GREENS:]
    return mark.but(last_green=run.commit, last_green_at=run.created_at, greens=greens)
