"""Read CI from files: logs or test reports."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from gateways.errors import DawnpatrolError
from state.config.project import LogPattern
from state.markup import count
from state.models.ledger import CheckMark
from state.models.reading import Reading, Tally
from state.models.triage_state import TriageState
from triage import readers
from triage.evidence import LOCAL_SUITE, CiJob, CiRead, SuiteRun
from triage.read_file import read_file
from triage.sources import with_notices


@dataclass(frozen=True)
class CiFiles:
    paths: Sequence[Path]
    patterns: Sequence[LogPattern]
    name: str = "ci"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        readings = []
        for path in self.paths:
            readings.append(reading := read_file(path, self.patterns))
            if reading.outcome not in ("failed", "passed"):
                detail = "; ".join(reading.notices) or "it shows neither a failure nor a pass"
                remedy = "Give a whole log or test report."
                raise DawnpatrolError(f"Cannot tell a result from {path}", remedy, quote=detail)
        # A file does not say which commit it is from.
        label = ", ".join(path.name for path in self.paths)
        return local_run(self.name, stored, now, readers.combine(readings), label, commit=None, off_branch="")


def local_run(
    source: str, stored: TriageState, now: datetime, reading: Reading, label: str, commit: str | None, off_branch: str
) -> CiRead:
    """Make one run of the local suite from a reading."""
    red = reading.outcome == "failed"
    mark = stored.ledger.checks.get(LOCAL_SUITE) or CheckMark(run="")
    # The same result on the same commit is the same run, however often it is read.
    failing = sorted(failure.test or failure.failure_class for failure in reading.failures)
    mark = mark.but(run=hashlib.sha256(repr((commit, failing, reading.flaky)).encode()).hexdigest()[:12])
    if not red and reading.tally != Tally() and commit and commit != mark.last_green:
        mark = mark.but(last_green=commit, last_green_at=now)
    job = CiJob("tests", label, "red" if red else "green", reading=reading)
    suite_run = replace(SuiteRun.of_one_job(LOCAL_SUITE, job, commit, now, mark), off_branch=off_branch)
    detail = with_notices(f"{count(len(reading.failures), 'failure')} in {label} {off_branch}".strip(), reading.notices)
    return CiRead(source, detail, runs=(suite_run,), checks={LOCAL_SUITE: mark})
