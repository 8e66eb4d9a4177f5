"""CI from files: logs or test reports."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gateways.errors import DawnpatrolError
from gateways.files import open_seekable
from state.ledger import CheckMark
from state.markup import count
from state.reading import Reading
from triage import readers
from triage.snapshot import LOCAL_SUITE, Job, Snapshot, SuiteRun


@dataclass(frozen=True)
class CiFiles:
    paths: Sequence[Path]
    name: str = "ci"

    def read(self, snapshot: Snapshot) -> str:
        readings = []
        for path in self.paths:
            with open_seekable(path, "CI file") as file:
                readings.append(reading := readers.read(file))
            if reading.outcome not in ("failed", "passed"):
                detail = "; ".join(reading.notices) or "it shows neither a failure nor a pass"
                raise DawnpatrolError(f"Cannot tell a result from {path}: {detail}", "Give a whole log or test report.")
        # A file does not say which commit it is from.
        return add_local_run(snapshot, readers.combine(readings), ", ".join(path.name for path in self.paths), None)


def add_local_run(snapshot: Snapshot, reading: Reading, label: str, commit: str | None, elsewhere: str = "") -> str:
    red = reading.outcome == "failed"
    mark = snapshot.ledger.checks.get(LOCAL_SUITE) or CheckMark(run="")
    # The same result on the same commit is the same run, however often it is read.
    failing = sorted(failure.test or failure.failure_class for failure in reading.failures)
    run = hashlib.sha256(repr((commit, failing)).encode()).hexdigest()[:12]
    if not red and commit and commit != mark.last_green:
        mark = mark.but(last_green=commit, last_green_at=snapshot.now)
    job = Job("tests", label, "red" if red else "green", reading=reading)
    snapshot.runs.append(
        SuiteRun(
            LOCAL_SUITE,
            run,
            commit,
            (job,),
            snapshot.now,
            commit,
            mark.last_green,
            mark.last_green_at,
            elsewhere=elsewhere,
        )
    )
    snapshot.ledger = snapshot.ledger.but(checks=snapshot.ledger.checks | {LOCAL_SUITE: mark.but(run=run)})
    return "; ".join([f"{count(len(reading.failures), 'failure')} in {label} {elsewhere}".strip(), *reading.notices])
