"""Rank the flaky tests by the runs that they spoiled."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from state.models.ci_history import PastFailure
from state.models.finding import Finding
from state.models.ledger import Ledger
from triage.findings import flakiness
from triage.findings.class_of_test import group_of
from triage.findings.fingerprint import without_parameters
from triage.findings.track_record import count_runs


class FlakyEntry(NamedTuple):
    """A test, or the tests of one class or suite that fail together."""

    name: str
    tests: tuple[str, ...]
    findings: tuple[str, ...]
    """The live findings that it stands for. It has none while its tests have been passing for long."""
    spoiled: int
    """The runs in which it failed."""
    runs: int
    last_failed_at: datetime


def ranked_flaky_tests(ledger: Ledger) -> list[FlakyEntry]:
    """List the flaky findings, and the tests that keep healing unaided, the costliest first."""
    flaky = {name: finding for finding in ledger.live if finding.flaky for name in finding.names}
    entries = []
    for failures in _failing_together(ledger.ci_history.failures):
        findings = {flaky[each.finding].id: flaky[each.finding] for each in failures if each.finding in flaky}
        healed = count_runs(each for each in failures if each.was_one_off or each.then == "retried")
        if findings or (failures[0].tests and healed >= flakiness.ALTERNATING_STREAKS):
            entries.append(_from_history(failures, list(findings.values()), ledger))
    listed = {name for entry in entries for name in entry.findings}
    entries += (_from_outcomes(finding) for finding in ledger.live if finding.flaky and finding.id not in listed)
    return sorted(entries, key=lambda entry: (-entry.spoiled, entry.name))


def _failing_together(failures: Sequence[PastFailure]) -> list[list[PastFailure]]:
    """Group the failures of one test, and those of one class's tests that failed in the same run."""
    groups: dict[object, list[int]] = {}
    keys_of: dict[int, list[object]] = defaultdict(list)
    for index, each in enumerate(failures):
        in_one_run = [(each.suite, each.run, each.streak.group)] if each.tests else [(each.finding,)]
        keys_of[index] = [*in_one_run, *map(without_parameters, each.tests)]
        met = {id(groups[key]): groups[key] for key in keys_of[index] if key in groups}
        joined, *others = sorted(met.values(), key=len, reverse=True) or [[]]
        for moved in (index, *(member for other in others for member in other)):
            joined.append(moved)
            groups |= dict.fromkeys(keys_of[moved], joined)
    return [[failures[index] for index in sorted(group)] for group in {id(g): g for g in groups.values()}.values()]


def _from_history(failures: Sequence[PastFailure], findings: Sequence[Finding], ledger: Ledger) -> FlakyEntry:
    tests = tuple(sorted({without_parameters(test) for each in failures for test in each.tests}))
    spoiled, runs = count_runs(failures), ledger.ci_history.runs_of(*(each.suite for each in failures))
    name = _name(tests) if tests else findings[0].title
    return FlakyEntry(name, tests, tuple(f.id for f in findings), spoiled, runs, max(each.at for each in failures))


def _from_outcomes(finding: Finding) -> FlakyEntry:
    """Describe a flaky finding that is older than the history."""
    tests = finding.problem.tests if finding.problem else ()
    failed = (outcome.at for outcome in finding.ci_outcomes if outcome.result != "passed")
    name = _name(tests) if tests else finding.title
    return FlakyEntry(name, tests, (finding.id,), *flakiness.rate(finding), max(failed, default=finding.changed_at))


def _name(tests: Sequence[str]) -> str:
    return group_of(tests[0]) if tests[1:] else tests[0]
