"""Choose the runs whose failed jobs are worth starting again, to settle a doubtful failure."""

from collections import defaultdict
from typing import NamedTuple

from state.models.finding import Finding
from state.models.ledger import Ledger
from triage.plan.handover import is_confirmed
from triage.sources.workflows import suite_of

_MOST_RUNS = 5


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


def _is_doubtful(finding: Finding) -> bool:
    problem = finding.problem
    if problem is None or finding.state not in ("inbox", "working") or finding.work.rerun.started or finding.flaky:
        return False
    return problem.failure_class != "lint" and not problem.is_quality_gate and not is_confirmed(finding)
