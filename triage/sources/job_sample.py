"""Choose which of a run's red jobs to read, and stop once they no longer differ."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from state.models.reading import Reading
from triage.findings.fingerprint import key_of_test, without_matrix_cell, without_volatile_parts
from triage.sources.listed_job import ListedJob

ALIKE_IN_A_ROW = 20
_GOLDEN_RATIO = 0.6180339887
_Traits = set[tuple[str, object]]


def read_sample(
    jobs: Sequence[ListedJob],
    read: Callable[[ListedJob], Reading | None],
    findings_in: Mapping[str, Collection[str]],
    most: int,
) -> dict[int, Reading | None]:
    """Read at most `most` jobs, the least alike first, and return the readings by job id.

    One job of each kind is read. After that, `ALIKE_IN_A_ROW` logs with no new failure end the sample.
    `findings_in` gives the findings that were last red in each job.
    """
    kinds = {job.id: _kind(job, findings_in.get(job.key, ())) for job in jobs}
    hints = {job.id: _hints(job) for job in jobs}
    # Ties go to the jobs read before, then to the last one, then evenly along the list.
    spread = sorted(enumerate(jobs), key=lambda pair: (pair[1] is not jobs[-1], pair[0] * _GOLDEN_RATIO % 1))
    unread = sorted((job for _, job in spread), key=lambda job: job.key not in findings_in)
    readings: dict[int, Reading | None] = {}
    seen: _Traits = set()
    alike = 0
    while unread and len(readings) < most:
        job = max(unread, key=lambda job: (len(kinds[job.id] - seen), len(hints[job.id] - seen)))
        if alike >= ALIKE_IN_A_ROW and kinds[job.id] <= seen:
            break
        unread = [other for other in unread if other is not job]
        readings[job.id] = read(job)
        failures = _failures(readings[job.id])
        alike = alike + 1 if failures <= seen else 1
        seen |= kinds[job.id] | hints[job.id] | failures
    return readings


def _kind(job: ListedJob, findings: Collection[str]) -> _Traits:
    """List what shows, without its log, that a job may have failed in a way of its own."""
    words = re.findall(r"[^\W\d]+", without_matrix_cell(job.name))
    ending = (job.conclusion, without_volatile_parts(job.failed_step or ""), job.runner_labels)
    return {("ending", ending), *(("word", word) for word in words), *(("finding", name) for name in findings)}


def _hints(job: ListedJob) -> _Traits:
    """List a job's matrix values, and its duration to within a factor of two."""
    values = enumerate(re.findall(r"[^\s(),/]+", job.name))
    return {("lasted", int(job.lasted.total_seconds()).bit_length()), *(("value", value) for value in values)}


def _failures(reading: Reading | None) -> _Traits:
    failures = reading.failures if reading else ()
    return {("failure", (key_of_test(f.test or ""), without_volatile_parts(f.message))) for f in failures}
