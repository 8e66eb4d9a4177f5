"""Choose which of a workflow's new runs to read, and turn them into evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, pairwise

from state.config.project import Config
from state.models.finding import Finding
from state.models.ledger import GreenRun, WorkflowMark
from triage.evidence import CiJob, SuiteRun
from triage.findings.flakiness import ALTERNATING_STREAKS, CLEAN_FOR
from triage.sources.actions_jobs import JobReader
from triage.sources.artifacts import lacks_tests, read_reports, with_reports
from triage.sources.job_lists import JobLists
from triage.sources.workflow_run import RECENT, WorkflowRun

_MOST_STEPS_BACK = 8
_MOST_GREENS = 50
_Attempts = dict[int, tuple[CiJob, ...]]


@dataclass(frozen=True)
class WorkflowRead:
    mark: WorkflowMark | None
    runs: Sequence[SuiteRun] = ()
    notices: Sequence[str] = ()
    """What was cut or left unread at a limit."""
    jobless: bool = False
    """GitHub listed no jobs for a run that had to be read, so nothing was."""
    withdrawn: bool = False
    """Its findings came from a run that does not count as CI."""


@dataclass(frozen=True)
class NewRunsReader:
    lists: JobLists
    config: Config
    findings: Sequence[Finding]
    """The live ones."""
    now: datetime
    detail_limit: int
    """Past this many requests, history and reports that only add detail are left unread."""

    def read(
        self,
        suite: str,
        name: str,
        mark: WorkflowMark | None,
        new_runs: Sequence[WorkflowRun],
        *,
        was_jobless: bool,
        last_green: WorkflowRun | None,
    ) -> WorkflowRead:
        """Read the jobs, logs and reports of the runs that are worth their requests.

        A run with no jobs is believed only if it has no check run either, and `was_jobless`: the pass before this one
        found such a run too.
        """
        reader = self._job_reader(suite, name)
        needed = _must_read(new_runs, bool(reader.findings_in))
        unlisted = [run for run in needed if not self._is_listed(run)]
        if unlisted and (not was_jobless or any(map(self.lists.started_jobs, unlisted))):
            notice = f"{name}: GitHub listed no jobs for its run, which is read again next time."
            return WorkflowRead(mark, notices=[notice], jobless=True)
        needed = [run for run in needed if run.result == "red" or self._is_listed(run)]
        reader.may_fail = may_fail = self._allowed_to_fail(mark, new_runs[-1], last_green)
        # The newest first, so that it has first call on the logs that one workflow may read.
        read = {run: self._attempts(reader, run, mark) for run in reversed(needed)}
        log_pending = reader.log_pending
        for runs in _worth_reading(new_runs, self.now, first_look=mark is None):
            if self._may_read_detail(reader) and all(map(self._is_listed, runs)):
                read |= {run: self._attempts(reader, run, mark) for run in runs if run not in read}

        has_reports = bool(mark and mark.has_reports)
        notices: list[str] = []
        for run in dict.fromkeys([*read, new_runs[-1]]):
            jobs = read[run][run.attempt] if run in read else ()
            notices.extend(f"{job.label}: {text}" for job in jobs if job.reading for text in job.reading.notices)
            if not self._wants_reports(reader, jobs, mark, is_newest=run is new_runs[-1]):
                continue
            reports, unread = read_reports(self.lists.github, self.config, run.id)
            notices += unread
            if reports and self._is_listed(run):
                attempts = read.get(run) or self._attempts(reader, run, mark)
                jobs = with_reports(attempts[run.attempt], reports, self.lists.latest(run), run)
                read[run] = attempts | {run.attempt: jobs}
                has_reports = True
        suite_runs, mark = _suite_runs(suite, mark, new_runs, read)
        mark = mark.but(log_pending=log_pending, has_reports=has_reports, may_fail=may_fail if mark.red else ())
        return WorkflowRead(mark, suite_runs, [*reader.notices, *notices])

    def _allowed_to_fail(
        self, mark: WorkflowMark | None, newest: WorkflowRun, last_green: WorkflowRun | None
    ) -> tuple[str, ...]:
        """Name the jobs with `continue-on-error`. The API shows that only by a red job in a green run."""
        if newest.result == "red" and last_green and sum(job.is_red for job in self.lists.latest(newest)) > 1:
            return tuple(job.key for job in self.lists.latest(last_green) if job.is_red)
        return mark.may_fail if mark else ()

    def _job_reader(self, suite: str, name: str) -> JobReader:
        findings_in: dict[str, set[str]] = {}
        had_failing_tests = set()
        for finding in self.findings:
            for job in finding.problem.red if finding.problem else ():
                if job.suite == suite:
                    findings_in.setdefault(job.job, set()).add(finding.id)
                    had_failing_tests |= {job.job} if job.tests else set()
        return JobReader(self.lists, self.config, name, self.now, had_failing_tests, findings_in)

    def _is_listed(self, run: WorkflowRun) -> bool:
        """Say whether GitHub lists the run's jobs, or the run is known to have none."""
        return bool(self.lists.latest(run)) or run.file_is_invalid

    def _attempts(self, reader: JobReader, run: WorkflowRun, mark: WorkflowMark | None) -> _Attempts:
        return reader.attempts(run, after=mark.attempt if mark and mark.run_id == run.id else 0)

    def _may_read_detail(self, reader: JobReader) -> bool:
        # A matrix that had to be sampled would cost as much again for each earlier run.
        return self.lists.github.requests_made < self.detail_limit and not reader.notices

    def _wants_reports(
        self, reader: JobReader, jobs: tuple[CiJob, ...], mark: WorkflowMark | None, *, is_newest: bool
    ) -> bool:
        if self.config.artifacts == ():
            return False
        if any(map(lacks_tests, jobs)):
            return True
        if any(job.result == "red" for job in jobs):
            return is_newest and self._may_read_detail(reader)
        # A green run's reports show skipped and flaky tests. One look at a new workflow tells whether it has any.
        known_to_have = bool(self.config.artifacts) or (mark is not None and mark.has_reports)
        may_look = is_newest and self._may_read_detail(reader) and (mark is None or bool(jobs))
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
                    last_green_run=_last_green_run(before),
                    earlier_greens=before.greens if before else (),
                    run_count=max(len(unread_reds), 1),
                    names_every_job=is_latest and run in read and not _may_lack_jobs(run, jobs, mark),
                    event=run.event,
                    other_red_events=frozenset(mark.red_events.keys() - {run.event}),
                    event_red_before_green=_red_before_green(before, run.event),
                    green_by_event=before.green_by_event if before else {},
                )
            )
            unread_reds = []
    assert mark is not None
    return suite_runs, mark


def _red_before_green(mark: WorkflowMark | None, event: str) -> datetime | None:
    red_at = mark.red_events.get(event) if mark else None
    return red_at if mark and red_at and mark.last_green_at and red_at < mark.last_green_at else None


def _may_lack_jobs(run: WorkflowRun, jobs: tuple[CiJob, ...], mark: WorkflowMark) -> bool:
    """Say whether the run failed as a whole, or a red job may belong to another event, as in a wider nightly matrix."""
    return any(not job.name for job in jobs) or bool(mark.red_events.keys() - {run.event})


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
    # On the first morning, what broke and was fixed last week is left out, unless it looks flaky, or only
    # runs of another event have been green since.
    if first_look and sum(runs[0].result == "red" for runs in streaks) < ALTERNATING_STREAKS:
        latest = {run.event: run for run in recent}
        ended = [[red, green] for red, green in ended if red.commit == green.commit or latest[red.event] is red]
    reruns = [[run] for run in recent if run.attempt > 1]
    # Without these, a streak of different one-off failures would look like one that lasted.
    within = [[run] for runs in streaks if any(runs[-1] is red for red, _ in ended) for run in runs[:-1]]
    return [*reversed(reruns), *reversed(ended), *([run] for run in reversed(current)), *within][:_MOST_STEPS_BACK]


def _last_green_run(mark: WorkflowMark | None) -> int | None:
    if mark is None:
        return None
    return mark.last_green_run if mark.red else mark.run_id


def _mark_after(mark: WorkflowMark | None, run: WorkflowRun) -> WorkflowMark:
    red, green_run = run.result == "red", _last_green_run(mark)
    mark = mark or WorkflowMark(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red)
    mark = mark.but(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red, log_pending=False)
    others = {event: at for event, at in mark.red_events.items() if event != run.event and run.created_at - at < RECENT}
    red_events = others | {run.event: run.created_at} if red else others
    mark = mark.but(event=run.event, started_at=run.started_at, red_events=red_events)
    mark = mark.but(last_green_run=green_run if red else None)
    if mark.red:
        return mark
    greens = (*(at for at in mark.greens if run.created_at - at < CLEAN_FOR), run.created_at)[-_MOST_GREENS:]
    by_event = mark.green_by_event | {run.event: GreenRun(run_id=run.id, commit=run.commit, at=run.created_at)}
    return mark.but(last_green=run.commit, last_green_at=run.created_at, greens=greens, green_by_event=by_event)
