"""Read the jobs of one workflow run, with their logs."""

import re
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from gateways.github_errors import GitHubError
from state.config.project import Config
from state.markup import count
from state.models.reading import Failure, Reading
from triage import readers
from triage.evidence import CiJob, JobStatus
from triage.readers.comparison import KeptLog
from triage.sources.job_annotations import reading_without_log
from triage.sources.job_lists import JobLists
from triage.sources.job_sample import read_sample
from triage.sources.listed_job import ListedJob
from triage.sources.quality_gates import shows_only_a_missed_gate
from triage.sources.request_reserve import keep_reserve
from triage.sources.timeouts import as_timed_out
from triage.sources.workflow_run import WorkflowRun

MAX_LOG_BYTES = 1 << 30
_MOST_LOGS = 300
"""Of red jobs, and again of green ones, so that one workflow cannot use up the hour's requests."""
_LOG_MAY_STILL_COME = timedelta(hours=1)
_MOST_EARLIER_ATTEMPTS = 4
_OWN_ERROR = re.compile(r"(?i)^(?!.*(\bjobs?\b|needs|required|exit code)).*(error|fatal|exception|denied|cannot)")


@dataclass
class JobReader:
    lists: JobLists
    config: Config
    workflow: str
    now: datetime
    had_failing_tests: Collection[str] = ()
    """Jobs whose log is read even when green, because it may show that the test was only skipped."""
    findings_in: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The findings that were last red in each job."""
    may_fail: Collection[str] = ()
    """Jobs that were red in a green run."""
    log_pending: bool = False
    notices: list[str] = field(default_factory=list)
    """One for each attempt of which some logs were left unread."""
    _logs_read: Counter[str] = field(default_factory=Counter)
    _red_logs: dict[int, KeptLog] = field(default_factory=dict)

    def attempts(self, run: WorkflowRun, after: int) -> dict[int, tuple[CiJob, ...]]:
        """Read the run's jobs, and those that failed in earlier attempts after `after`."""
        latest = self.lists.latest(run)
        found = {run.attempt: self._jobs(run, latest, run_is_red=run.result == "red")}
        last_ids = {job.id for job in latest}
        for number in range(max(after + 1, run.attempt - _MOST_EARLIER_ATTEMPTS), run.attempt):
            if rerun := [job for job in self.lists.of_attempt(run, number) if job.is_red and job.id not in last_ids]:
                found[number] = self._jobs(run, rerun, run_is_red=True)
        return dict(sorted(found.items()))

    def _jobs(self, run: WorkflowRun, listed: list[ListedJob], *, run_is_red: bool) -> tuple[CiJob, ...]:
        if run_is_red and not any(job.is_red for job in listed):
            inconclusive = (CiJob(job.key, self.workflow, "inconclusive") for job in listed)
            return _job_for_whole_run(self.workflow, run), *inconclusive
        # A red job in a green run is one that the project allows to fail.
        allowed = {job.key for job in listed if job.is_red and (not run_is_red or job.key in self.may_fail)}
        if run_is_red and all(job.key in allowed for job in listed if job.is_red):
            allowed = set()  # Nothing else made the run red, so the project no longer allows it.
        watched = [job for job in listed if self.config.watches("jobs", job.name) and job.key not in allowed]
        red = [job for job in watched if job.is_red]
        green = [job for job in watched if job.conclusion == "success" and job.key in self.had_failing_tests]
        readings = read_sample(red, partial(self.reading, run), self.findings_in, _MOST_LOGS - self._logs_read["red"])
        readings |= {job.id: self.reading(run, job) for job in green[: _MOST_LOGS - self._logs_read["green"]]}
        unread = {job.id for job in (*red, *green)} - readings.keys()
        if unread:
            sampled = f"{len(readings)} of {count(len(readings) + len(unread), 'log')}"
            self.notices.append(f"{self.workflow}: {sampled} were read, as a sample. The other jobs are not listed.")
        jobs = []
        for job in watched:
            reading = readings.get(job.id)
            result: JobStatus = "red" if job.is_red else "green" if job.conclusion == "success" else "inconclusive"
            if job.id in unread or (job.conclusion == "failure" and _is_summary_job(job, reading, listed)):
                result = "inconclusive"
            label, is_gate = f"{self.workflow} / {job.name}", shows_only_a_missed_gate(reading)
            log = self._red_logs.get(job.id) if result == "red" else None
            url, timed_out = job.url or run.url, job.conclusion == "timed_out"
            jobs.append(CiJob(job.key, label, result, url, reading, job.steps, is_gate, log, timed_out))
        return tuple(jobs)

    def reading(self, run: WorkflowRun, job: ListedJob) -> Reading | None:
        keep_reserve(self.lists.github)
        self._logs_read["red" if job.is_red else "green"] += 1
        reading = self._log(run, job) or reading_without_log(self.lists.github, job)
        return as_timed_out(reading, job, self.workflow) if job.conclusion == "timed_out" else reading

    def _log(self, run: WorkflowRun, job: ListedJob) -> Reading | None:
        with tempfile.TemporaryFile() as log:
            try:
                whole = self.lists.github.download(f"/actions/jobs/{job.id}/logs", log, MAX_LOG_BYTES)
            except GitHubError as error:
                if not error.is_missing:
                    raise
                may_come = error.status == 404 and self.now - run.updated_at < _LOG_MAY_STILL_COME
                self.log_pending |= job.is_red and may_come
                return None
            log.seek(0)
            reading = readers.read(log, known_red=job.is_red, patterns=self.config.patterns)
            if job.is_red:
                self._red_logs[job.id] = KeptLog.of(log, reading)
        return reading if whole else reading.but(notices=(*reading.notices, "Only the log's first gigabyte was read."))


def _is_summary_job(job: ListedJob, reading: Reading | None, listed: Sequence[ListedJob]) -> bool:
    """Guess whether a job is red only because it sums up others. The API does not give `needs`."""
    tools = {failure.runner for failure in reading.failures} if reading else set()
    if tools - {None, "gate"}:
        return False
    others = [other for other in listed if other is not job and not other.is_named_like_a_summary]
    if "gate" in tools:
        return any(other.is_red or other.conclusion == "cancelled" for other in others)
    has_own_error = reading is not None and any(_OWN_ERROR.search(failure.message) for failure in reading.failures)
    return job.is_named_like_a_summary and not has_own_error and any(other.is_red for other in others)


def _job_for_whole_run(workflow: str, run: WorkflowRun) -> CiJob:
    """Make a job for a run that failed with no red job, as when its file is invalid."""
    message = f"The workflow {workflow} " + ("timed out" if run.conclusion == "timed_out" else "could not start a job")
    failure = Failure(message=message, failure_class="infra" if run.conclusion == "timed_out" else "build")
    reading = Reading(outcome="failed", failure_class=failure.failure_class, failures=(failure,))
    return CiJob("", workflow, "red", run.url, reading)
