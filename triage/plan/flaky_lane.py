"""Choose the one flaky test that gets a lane of experiments this week."""

from datetime import datetime, timedelta
from typing import NamedTuple

from state.models.finding import Finding
from state.models.flaky import FlakyDiagnosis
from state.models.ledger import Ledger
from triage.findings.fingerprint import without_parameters
from triage.findings.flaky_tests import FlakyEntry, ranked_flaky_tests

_TIME_BETWEEN_LANES = timedelta(days=7)
_RUNNERS = ("pytest", "go", "jest", "vitest")


class FlakyChoice(NamedTuple):
    finding: str
    test: str


def choose_flaky_test(ledger: Ledger, now: datetime) -> FlakyChoice | None:
    """Take the costliest with no diagnosis, or else the costliest that has failed since its diagnosis."""
    if ledger.flaky_lane_at and now - ledger.flaky_lane_at < _TIME_BETWEEN_LANES:
        return None
    waiting = {finding.id: test for finding in ledger.live if (test := _test_to_study(finding))}
    if not waiting:
        return None
    with_lane = {finding.id for finding in ledger.live if finding.lane}
    entries = [(entry, diagnosis_of(entry, ledger)) for entry in ranked_flaky_tests(ledger)]
    for entry, found in sorted(entries, key=lambda pair: pair[1] is not None):
        is_due = (found is None or found.at < entry.last_failed_at) and with_lane.isdisjoint(entry.findings)
        if is_due and (name := next((name for name in entry.findings if name in waiting), None)):
            return FlakyChoice(name, waiting[name])
    return None


def diagnosis_of(entry: FlakyEntry, ledger: Ledger) -> FlakyDiagnosis | None:
    """Return the latest diagnosis of any of the entry's tests."""
    tests = set(map(without_parameters, entry.tests))
    return next((each for each in reversed(ledger.diagnoses) if without_parameters(each.test) in tests), None)


def _test_to_study(finding: Finding) -> str | None:
    problem = finding.problem
    if not (problem and problem.tests and finding.flaky) or finding.state != "inbox" or finding.work.go is not None:
        return None
    # A report need not name its runner, but pytest's ids are known by their form.
    is_supported = any(failure.runner in _RUNNERS for failure in problem.failures) or ".py::" in problem.tests[0]
    return problem.tests[0] if is_supported else None
