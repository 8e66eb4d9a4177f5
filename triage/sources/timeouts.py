"""Tell a job that exceeded `timeout-minutes` from one that was cancelled. GitHub calls both `cancelled`."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from state.models.reading import Failure, Reading
from triage.findings.fingerprint import without_matrix_cell
from triage.sources.job_annotations import annotations_of
from triage.sources.listed_job import ListedJob

_EXCEEDED = "exceeded the maximum execution time"
_EXCEEDED_IN_LOG = re.compile(rb"##\[error\]The job .{0,200}" + _EXCEEDED.encode())
_STOPPED_BY_OTHERS = re.compile(r"(?i)cancell?ed (by|because)|higher priority")
_MOST_MATRICES, _MOST_CELLS = 6, 3
_MOST_LOG_BYTES, _LOG_TAIL_BYTES = 64 << 20, 1 << 18
_MINUTE = timedelta(minutes=1)
_USUAL_LIMITS_EVERY, _TIME_TO_STOP = timedelta(minutes=5), timedelta(seconds=30)
_HOSTED_LIMIT = timedelta(hours=6)


@dataclass(frozen=True)
class Timeouts:
    github: GitHub
    later_runs: Sequence[datetime]
    """When the workflow's later runs were created, each of which may have cancelled this one."""

    def among(self, jobs: Sequence[ListedJob]) -> set[int]:
        """Return the ids of the jobs that timed out. Only the longest cancelled jobs are asked about."""
        matrices: dict[str, list[ListedJob]] = defaultdict(list)
        for job in sorted(jobs, key=lambda job: job.lasted, reverse=True):
            if job.conclusion == "cancelled":
                matrices[without_matrix_cell(job.name)].append(job)
        return {job.id for cells in list(matrices.values())[:_MOST_MATRICES] for job in self._in_matrix(cells, jobs)}

    def _in_matrix(self, cells: list[ListedJob], jobs: Sequence[ListedJob]) -> Iterator[ListedJob]:
        """Yield the cells that timed out. They come longest first and share a limit, so a few decide for the rest."""
        for cell in cells[:_MOST_CELLS]:
            if not self._timed_out(cell, jobs):
                return
            yield cell
        limit = max(cell.lasted // _MINUTE, 1) * _MINUTE
        yield from (other for other in cells[_MOST_CELLS:] if other.lasted >= limit)

    def _timed_out(self, job: ListedJob, jobs: Sequence[ListedJob]) -> bool:
        notes = "\n".join(annotations_of(self.github, job))
        if _EXCEEDED in notes:
            return True
        if _STOPPED_BY_OTHERS.search(notes) or not job.steps:
            return False
        return (not notes and lasted_to_a_limit(job, jobs, self.later_runs)) or self._log_says_so(job)

    def _log_says_so(self, job: ListedJob) -> bool:
        with tempfile.TemporaryFile() as log:
            try:
                self.github.download(f"/actions/jobs/{job.id}/logs", log, _MOST_LOG_BYTES)
            except GitHubError as error:
                if error.is_missing:
                    return False
                raise
            log.seek(max(log.tell() - _LOG_TAIL_BYTES, 0))
            return bool(_EXCEEDED_IN_LOG.search(log.read()))


def lasted_to_a_limit(job: ListedJob, jobs: Sequence[ListedJob], later_runs: Sequence[datetime]) -> bool:
    """Say whether a job stopped just after a usual time limit, with no later run or failed cell to explain it."""
    if job.ended_at is None or job.lasted < _USUAL_LIMITS_EVERY:
        return False
    matrix = without_matrix_cell(job.name)
    failures = [other.ended_at for other in jobs if other.is_red and without_matrix_cell(other.name) == matrix]
    if any(at and abs(job.ended_at - at) <= 2 * _MINUTE for at in (*later_runs, *failures)):
        return False
    return job.lasted >= _HOSTED_LIMIT or job.lasted % _USUAL_LIMITS_EVERY <= _TIME_TO_STOP


def as_timed_out(reading: Reading | None, job: ListedJob, workflow: str) -> Reading:
    """Keep the tests that a timed-out job's log names. If it names none, say where the job was."""
    reading = reading or Reading(outcome="failed")
    failures = tuple(failure for failure in reading.failures if failure.test)
    if not failures:
        where = f" in the step {job.failed_step}" if job.failed_step else ""
        message = f"{workflow} / {without_matrix_cell(job.name)} timed out{where}"
        failures = (Failure(message=message, detail=reading.excerpt, failure_class="infra"),)
    return reading.but(failures=failures, failure_class=failures[0].failure_class, tally=None, names_every_test=False)
