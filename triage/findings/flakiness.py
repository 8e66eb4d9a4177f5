"""Decide whether a finding is flaky: by a pass on the same commit, a retry, or failures that keep coming back."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby

from state.models.ci_history import KEPT_FOR, LASTING_RUNS, PastFailure, Streak
from state.models.finding import CiOutcome, Finding
from triage.findings.fingerprint import key_of_test

CLEAN_FOR = timedelta(days=14)
ALTERNATING_STREAKS = 3
"""One return is a regression. A third run of failures within the window is a pattern."""
_MOST_OUTCOMES = 100


def with_outcome(finding: Finding, outcome: CiOutcome) -> Finding:
    """Add one run's result, and judge by the finding's own recent results."""
    latest = next((known for known in reversed(finding.ci_outcomes) if known.suite == outcome.suite), None)
    if latest and latest.run == outcome.run:
        return finding
    recent = (known for known in finding.ci_outcomes if outcome.at - known.at < CLEAN_FOR)
    finding = finding.but(ci_outcomes=(*recent, outcome)[-_MOST_OUTCOMES:])
    results = [known.result for known in finding.ci_outcomes if known.suite == outcome.suite]
    if results[-LASTING_RUNS:] == ["failed"] * LASTING_RUNS:
        return _as_lasting(finding)
    streaks = sum(failed for failed, _ in groupby(results, key=lambda result: result == "failed"))
    # A pass marks nothing, so that a break which had lasted ends with it.
    is_pattern = streaks >= ALTERNATING_STREAKS and outcome.result == "failed"
    if not is_pattern or finding.flaky or _is_lint(finding) or not can_be_flaky(finding):
        return finding
    return finding.but(flaky="it keeps failing and passing by turns")


def judged_by_history(finding: Finding, streak: Streak | None, one_offs: Sequence[PastFailure]) -> Finding:
    """Judge a red finding by CI's longer history, which also knows the other tests of its class."""
    if streak and streak.group_has_lasted:
        return _as_lasting(finding)
    if finding.flaky or not (streak and finding.problem and can_be_flaky(finding)):
        return finding
    tests = set(map(key_of_test, finding.problem.tests))
    earlier = (each for each in one_offs if not tests.isdisjoint(map(key_of_test, each.tests)))
    # One push may run the test in several workflows, which is still one time.
    times = len({each.at.replace(second=0, microsecond=0) for each in earlier})
    if times + 1 < ALTERNATING_STREAKS:
        return finding
    return finding.but(flaky=f"it has failed and healed unaided {times} times in {KEPT_FOR.days} days")


def _as_lasting(finding: Finding) -> Finding:
    """Stop calling it flaky. That marks a new break, unless the break had lasted already."""
    if not finding.flaky:
        return finding
    is_new_break = not (finding.streak and finding.streak.has_lasted)
    return finding.but(flaky="", was_flaky=finding.was_flaky or is_new_break)


def _is_lint(finding: Finding) -> bool:
    # All of a linter's complaints are one finding, so its returns are new mistakes.
    return finding.problem is not None and finding.problem.failure_class == "lint"


def can_be_flaky(finding: Finding) -> bool:
    """Rule out outages and missing packages: if a rerun passes, they were fixed outside the repository."""
    problem = finding.problem
    if problem is None or problem.failure_class in ("infra", "dependency"):
        return False
    return not any(failure.message.startswith(("ModuleNotFoundError", "ImportError")) for failure in problem.failures)


def is_clean(finding: Finding, now: datetime) -> bool:
    return all(now - outcome.at >= CLEAN_FOR for outcome in finding.ci_outcomes if outcome.result != "passed")


def rate(finding: Finding) -> tuple[int, int]:
    """Count the runs in which it failed, and all runs. Its own results may begin before CI's history does."""
    own = sum(outcome.result != "passed" for outcome in finding.ci_outcomes), len(finding.ci_outcomes)
    return max(own, (record.spoiled, record.runs)) if (record := finding.track_record) else own
