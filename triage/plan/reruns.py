"""Choose the runs whose failed jobs are worth starting again, to settle a doubtful failure, and end the wait."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from state.models.finding import Finding
from state.models.ledger import ActionsCursor, Ledger
from triage.plan.handover import is_confirmed
from triage.sources.workflows import suite_of

_MOST_RUNS = 5
_LONGEST_WAIT = timedelta(hours=6)
"""GitHub's limit for a job on its own runners."""


class DoubtfulRun(NamedTuple):
    id: int
    findings: tuple[str, ...]


def doubtful_runs(ledger: Ledger) -> list[DoubtfulRun]:
    """List the workflows' latest runs that show a doubtful failure, and that nobody has started again."""
    latest = {(suite_of(first), f"{mark.run_id}.1"): mark.run_id for first, mark in ledger.actions.marks.items()}
    runs: dict[int, list[str]] = defaultdict(list)
    for finding in filter(_is_doubtful, ledger.live):
        assert finding.problem is not None
        for run in dict.fromkeys(latest.get((job.suite, job.run)) for job in finding.problem.red):
            if run and run not in finding.work.rerun.considered:
                runs[run].append(finding.id)
    return [DoubtfulRun(run, tuple(findings)) for run, findings in runs.items()][:_MOST_RUNS]


def with_wait_ended(finding: Finding, actions: ActionsCursor, now: datetime) -> Finding:
    """Stop waiting for a rerun that has ended in any way, that a newer run has overtaken, or that is stuck."""
    rerun = finding.work.rerun
    if rerun.awaited_since is None:
        return finding
    is_unfinished = any(
        mark.attempt == 1 and f"{mark.run_id}.2" not in actions.cancelled.get(first, ())
        for first, mark in actions.marks.items()
        if mark.run_id in rerun.started
    )
    if is_unfinished and now - rerun.awaited_since < _LONGEST_WAIT:
        return finding
    return finding.but(work=finding.work.but(rerun=rerun.but(awaited_since=None)))


def _is_doubtful(finding: Finding) -> bool:
    problem = finding.problem
    if problem is None or finding.state not in ("inbox", "working") or finding.work.rerun.started or finding.flaky:
        return False
    return problem.failure_class != "lint" and not problem.is_quality_gate and not is_confirmed(finding)
