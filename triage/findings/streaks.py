"""Record each run in CI's history: which failures began, went on or ended in which job."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from state.models.ci_history import KEPT_FOR, CiHistory, PastFailure, RunCounts, Streak
from state.models.finding import Finding, JobResult
from triage.evidence import CiJob, SuiteRun
from triage.findings.class_of_test import group_of
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import share_a_test

MOST_FAILURES = 1000
_MOST_JOBS = _MOST_GROUPS = _MOST_TESTS = 4
"""Of one finding in one run, so that a wide matrix or a mass failure does not push out the rest."""
_LONGEST_NAME = 200


class HistoryRecorder:
    """The history while new runs are added to it."""

    def __init__(self, history: CiHistory, findings: FindingSet) -> None:
        self._findings = findings
        self._last_runs = {suite: counts.last_run for suite, counts in history.suites.items()}
        self._days = defaultdict(Counter[str], {suite: Counter(c.by_day) for suite, c in history.suites.items()})
        self._ended = [failure for failure in history.failures if not failure.is_open]
        self._open: dict[str, list[PastFailure]] = defaultdict(list)
        for failure in history.failures:
            if failure.is_open:
                self._open[failure.suite].append(failure)

    def record(self, run: SuiteRun, results: Mapping[str, str]) -> None:
        """Add a run that the findings have just taken in. `results` says which of them `failed` or `flaked` in it."""
        if run.off_branch:
            return
        earlier, is_first = self._open[run.suite] + self._reopen(run), run.suite not in self._last_runs
        new = [
            self._failure(run, finding, job, tests, earlier, is_first=is_first)
            for name, result in results.items()
            if result != "passed" and (finding := self._findings.named(name))
            for job in _jobs_in(run, finding, is_red=result == "failed")
            for tests in _by_group(job.tests)
        ]
        if self._last_runs.get(run.suite) == run.run:
            # The run was read again, as when its log came late. Only a finding that it did not show before is new.
            seen = {self._id_of(failure) for failure in (*earlier, *self._ended) if failure.run == run.run}
            new = [failure for failure in new if failure.finding not in seen]
        else:
            self._last_runs[run.suite] = run.run
            self._days[run.suite][run.at.date().isoformat()] += run.run_count
            earlier = [self._after(failure, run, new) for failure in earlier]
        self._open[run.suite] = [failure for failure in (*earlier, *new) if failure.is_open]
        self._ended += (failure for failure in (*earlier, *new) if not failure.is_open)

    def history(self, now: datetime) -> CiHistory:
        """Return the history, cut to its limits. A streak that still goes on is the last to be dropped."""
        first_day = (now - KEPT_FOR).date().isoformat()
        ended = sorted((each for each in self._ended if now - each.at < KEPT_FOR), key=lambda each: each.at)
        going = [
            each for own in self._open.values() for each in own if self._still_red(each) or now - each.at < KEPT_FOR
        ]
        suites = {}
        for suite, last_run in self._last_runs.items():
            by_day = {day: runs for day, runs in self._days[suite].items() if day >= first_day}
            if by_day or any(each.suite == suite for each in going):
                suites[suite] = RunCounts(last_run=last_run, by_day=by_day)
        return CiHistory(suites=suites, failures=tuple((*ended, *going)[-MOST_FAILURES:]))

    def _reopen(self, run: SuiteRun) -> list[PastFailure]:
        """Take back the failures that had seemed healed by another event's run, and that this run shows were not."""
        if run.event_red_before_green is None:
            return []
        again = [
            each
            for each in self._ended
            if (each.suite, each.at) == (run.suite, run.event_red_before_green) and each.then in ("healed", "fixed")
            if (red := self._still_red(each)) and red.is_only_in_event
        ]
        self._ended = [each for each in self._ended if each not in again] if again else self._ended
        return [each.but(then="unknown") for each in again]

    def _failure(
        self,
        run: SuiteRun,
        finding: Finding,
        job: JobResult,
        tests: tuple[str, ...],
        earlier: Sequence[PastFailure],
        *,
        is_first: bool,
    ) -> PastFailure:
        assert finding.problem is not None
        group = group_of(tests[0]) if tests else ""
        before = [each for each in earlier if each.run != run.run]
        same = [
            each.streak
            for each in before
            if self._is_same(each, finding.id, tests) and _may_go_on(each, job.job, tests, run)
        ]
        alike = [each.streak for each in before if each.job == job.job and group and each.streak.group == group]
        own = max(same, key=lambda streak: streak.runs, default=None)
        shared = max((*same, *alike), key=lambda streak: streak.group_runs, default=None)
        # A finding may be older than the history. Its `times_seen` adds up the runs of all workflows.
        is_only_here = all(each.suite == run.suite for each in finding.problem.job_results)
        new_runs = finding.problem.times_seen if is_first and is_only_here and not finding.flaky else run.run_count
        streak = Streak(
            runs=new_runs + (own.runs if own else 0),
            first_run=own.first_run if own else run.run,
            group=group,
            group_runs=new_runs + (shared.group_runs if shared else 0),
            group_first_run=shared.group_first_run if shared else run.run,
        )
        failure = PastFailure(
            suite=run.suite, job=job.job, run=run.run, at=run.at, finding=finding.id, tests=tests, streak=streak
        )
        return failure if job.outcome == "red" else failure.but(then="retried")

    def _after(self, failure: PastFailure, run: SuiteRun, new: Sequence[PastFailure]) -> PastFailure:
        """Say what a later run of its suite shows of a failure."""
        name = self._id_of(failure)
        again = [each for each in new if each.then == "unknown" and self._is_same(failure, each.finding, each.tests)]
        if any(each.job == failure.job for each in again):
            return failure.but(then="failed")
        job = next((job for job in run.jobs if job.name == failure.job), None)
        red = self._still_red(failure)
        if red and (red.event in run.other_red_events or not (job and _ran_its_tests(job))):
            return failure
        if any(_may_go_on(failure, each.job, each.tests, run) for each in again):
            return failure.but(then="failed")
        if failure.run.partition(".")[0] == run.run.partition(".")[0]:
            return failure.but(then="rerun")
        finding = self._findings.named(name)
        result = finding and finding.work.result
        was_real = (
            finding and result and not finding.work.flaky_test and (result.reproduced == "fails" or result.receipt)
        )
        return failure.but(then="fixed" if was_real else "healed")

    def _is_same(self, failure: PastFailure, finding: str, tests: Collection[str]) -> bool:
        return share_a_test(tests, failure.tests) or self._id_of(failure) == finding

    def _id_of(self, failure: PastFailure) -> str:
        finding = self._findings.named(failure.finding)
        return finding.id if finding else failure.finding

    def _still_red(self, failure: PastFailure) -> JobResult | None:
        finding = self._findings.named(failure.finding)
        red = finding.problem.red if finding and finding.is_live and finding.problem else ()
        return next((job for job in red if (job.suite, job.job) == (failure.suite, failure.job)), None)


def _jobs_in(run: SuiteRun, finding: Finding, *, is_red: bool) -> list[JobResult]:
    """List the finding's results in this run. A red job with no log is taken to have failed as it did before."""
    unread = {job.name for job in run.jobs if job.result == "red" and not (job.reading and job.reading.failures)}
    results = (job for job in finding.problem.job_results if job.suite == run.suite) if finding.problem else ()
    here = (job for job in results if job.run == run.run or job.job in unread)
    return [job for job in here if (job.outcome == "red") == is_red][:_MOST_JOBS]


def _may_go_on(failure: PastFailure, job: str, tests: Collection[str], run: SuiteRun) -> bool:
    """Tell whether the same failure in this job goes on with its streak.

    Jobs are renamed and tests move between shards, so in another job it does, if its class is the same and its own job
    does not name it as passed.
    """
    if job == failure.job:
        return True
    if tests and set(map(group_of, tests)).isdisjoint(map(group_of, failure.tests)):
        return False
    passed = (test for each in run.jobs if each.name == failure.job and each.reading for test in each.reading.passed)
    return not share_a_test(failure.tests, passed)


def _by_group(tests: Sequence[str]) -> list[tuple[str, ...]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for test in tests:
        groups[group_of(test)].append(test[:_LONGEST_NAME])
    return [tuple(own[:_MOST_TESTS]) for own in groups.values()][:_MOST_GROUPS] or [()]


def _ran_its_tests(job: CiJob) -> bool:
    return bool(job.reading and job.result == "red" and any(failure.test for failure in job.reading.failures))
