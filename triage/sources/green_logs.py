"""Compare each new failure's log with that of the same job in the last green run."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from gateways.errors import DawnpatrolError
from gateways.github import GitHub
from gateways.github_errors import GitHubError
from state.config.project import Config
from triage.findings.changes import Comparison, NewFailure
from triage.readers.comparison import versions_in
from triage.readers.versions.compare import changes_between
from triage.sources.actions_jobs import MAX_LOG_BYTES
from triage.sources.listed_job import ListedJob, jobs_by_attempt
from triage.sources.request_reserve import is_at_reserve

MOST_LOGS = 20


class _NotKnownError(Exception):
    """Its text says why, and can follow "is not known:"."""


@dataclass
class GreenLogs:
    """Reads for one pass. What it cannot read is only a detail, so it gives a reason and does not fail."""

    github: GitHub
    config: Config
    _passed: dict[int, dict[str, ListedJob]] = field(default_factory=dict)
    _logs_read: int = 0
    _stopped: str = ""

    def compare(self, failures: Sequence[NewFailure]) -> dict[str, Comparison]:
        """Give each failure's comparison, by finding id. Failures of one job share its green log."""
        by_job: dict[tuple[int | None, str], list[NewFailure]] = defaultdict(list)
        for failure in failures:
            by_job[failure.green_run, failure.job].append(failure)
        found: dict[str, Comparison] = {}
        for (run, job), own in by_job.items():
            if own[0].is_after_other_event and self._lacks(run, job):
                green = own[0].green_of_event
                compared = self._compare_with(green.run_id if green else None, job, own)
                found |= {name: replace(each, was_green=False, green_instead=green) for name, each in compared.items()}
            else:
                found |= self._compare_with(run, job, own)
        return found

    def _compare_with(self, run: int | None, job: str, failures: Sequence[NewFailure]) -> dict[str, Comparison]:
        with tempfile.TemporaryFile() as green:
            try:
                if all(one.first.versions.is_empty and not one.latest.packed for one in failures):
                    raise _NotKnownError("the red log names no versions")
                self._download(run, job, green)
                return self._compared(failures, green)
            except _NotKnownError as reason:
                return {one.finding: Comparison(unknown=str(reason)) for one in failures}

    def _lacks(self, run: int | None, job: str) -> bool:
        """Tell whether a green run is known not to have passed this job."""
        if run is None or self._stopped or is_at_reserve(self.github):
            return False
        try:
            passed = self._jobs_that_passed(run)
        except DawnpatrolError:
            return False
        return bool(passed) and job not in passed

    def _compared(self, failures: Sequence[NewFailure], green: BinaryIO) -> dict[str, Comparison]:
        before, found = versions_in(green), {}
        for failure in failures:
            changes = changes_between(before, failure.first.versions)
            silent = "red" if failure.first.versions.is_empty else "green" if before.is_empty else ""
            unknown = f"the {silent} log names no versions" if silent and not changes else ""
            excerpt = failure.latest.excerpt_against(green, self.config.patterns) if failure.has_whole_excerpt else ""
            found[failure.finding] = Comparison(tuple(changes), unknown, excerpt)
        return found

    def _download(self, run: int | None, job: str, into: BinaryIO) -> None:
        if run is None:
            raise _NotKnownError("the last green run is not on record")
        if self._logs_read >= MOST_LOGS:
            self._stopped = f"the limit on green logs in one run, {MOST_LOGS}, was reached"
        elif is_at_reserve(self.github):
            self._stopped = "too few API requests were left to read the green log"
        if self._stopped:
            raise _NotKnownError(self._stopped)
        try:
            if not (passed := self._jobs_that_passed(run).get(job)):
                raise _NotKnownError("this job did not pass in the last green run")
            self._logs_read += 1
            self.github.download(f"/actions/jobs/{passed.id}/logs", into, MAX_LOG_BYTES)
        except DawnpatrolError as error:
            if isinstance(error, GitHubError) and error.is_missing:
                raise _NotKnownError("the last green run's log has expired or was deleted") from error
            self._stopped = "GitHub did not give the last green run's log"
            raise _NotKnownError(self._stopped) from error

    def _jobs_that_passed(self, run: int) -> dict[str, ListedJob]:
        if run not in self._passed:
            # Of all attempts, since a green run can be run again and fail.
            attempts = jobs_by_attempt(list(self.github.items(f"/actions/runs/{run}/jobs", "jobs", filter="all")), 1)
            jobs = (job for number in sorted(attempts) for job in attempts[number])
            self._passed[run] = {job.key: job for job in jobs if job.conclusion == "success"}
        return self._passed[run]
