"""Judge flakiness. It takes a pass on the same commit, a mark in the report, or results that keep alternating."""

from datetime import datetime, timedelta
from itertools import groupby

from state.models.ci_history import LASTING_RUNS
from state.models.finding import CiOutcome, Finding

CLEAN_FOR = timedelta(days=14)
ALTERNATING_STREAKS = 3
"""One return is a regression. A third run of failures within the window is a pattern."""
_MOST_OUTCOMES = 100


def with_outcome(finding: Finding, outcome: CiOutcome) -> Finding:
    """Add one run's result, and decide again whether the finding is flaky."""
    latest = next((known for known in reversed(finding.ci_outcomes) if known.suite == outcome.suite), None)
    if latest and latest.run == outcome.run:
        return finding
    recent = (known for known in finding.ci_outcomes if outcome.at - known.at < CLEAN_FOR)
    ci_outcomes = (*recent, outcome)[-_MOST_OUTCOMES:]
    results = [known.result for known in ci_outcomes if known.suite == outcome.suite]
    streaks = sum(failed for failed, _ in groupby(results, key=lambda result: result == "failed"))
    flaky = finding.flaky
    if results[-LASTING_RUNS:] == ["failed"] * LASTING_RUNS:
        flaky = ""
    elif not flaky and can_be_flaky(finding) and not _is_lint(finding) and streaks >= ALTERNATING_STREAKS:
        flaky = "it keeps failing and passing by turns"
    return with_flaky(finding, flaky).but(ci_outcomes=ci_outcomes)


def with_flaky(finding: Finding, flaky: str) -> Finding:
    """Set or clear the evidence that it is flaky. Clearing it marks a new break, unless that had lasted already."""
    streak = finding.streak
    is_new_break = bool(finding.flaky and not flaky) and not (streak and streak.has_lasted)
    return finding.but(flaky=flaky, was_flaky=finding.was_flaky or is_new_break)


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
    """Count the recent runs in which it failed at least once, and all recent runs."""
    recent = sum(outcome.result != "passed" for outcome in finding.ci_outcomes), len(finding.ci_outcomes)
    record = finding.track_record
    return (record.spoiled, record.runs) if record and record.spoiled > recent[0] else recent
