"""Choose the failures whose logs to compare with a green run's, and keep the results on their findings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gateways.secrets import redact
from state.models.cause import Change
from state.models.finding import Finding, Problem
from state.models.ledger import GreenRun, Ledger
from triage.evidence import Evidence
from triage.findings.events import with_last_green
from triage.readers.comparison import KeptLog

MOST_CHANGES = 200


@dataclass(frozen=True)
class NewFailure:
    finding: str
    job: str
    green_run: int | None
    first: KeptLog
    """Of its earliest red run that was read, which differs least from the green one."""
    latest: KeptLog
    has_whole_excerpt: bool
    """Its excerpt is the latest log's, and not the part of it for one of several causes."""
    is_after_other_event: bool = False
    """`green_run` was started by another event than the red run, and so may lack its job."""
    green_of_event: GreenRun | None = None


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...] = ()
    unknown: str = ""
    excerpt: str = ""
    was_green: bool = True
    """False if the workflow's last green run lacked the job."""
    green_instead: GreenRun | None = None


def new_failures(updated: Ledger, evidence: Evidence) -> Iterator[NewFailure]:
    """Find the red findings whose log was first read in this pass, and that have a green run before them."""
    stored = (finding for finding in evidence.ledger.live if finding.problem and not finding.problem.unread)
    known = {(name, finding.episode) for finding in stored for name in finding.names}
    logs = [(run, job, job.log) for run in evidence.runs for job in run.jobs if job.log]
    for finding in updated.live if logs else ():
        problem = finding.problem
        if not (problem and problem.last_green) or finding.flaky:
            continue
        if any((name, finding.episode) in known for name in finding.names):
            continue
        for red in problem.red:
            own = [
                (run, job, log)
                for run, job, log in logs
                if (run.suite, job.name) == (red.suite, red.job) and run.at >= problem.since
            ]
            if own:
                (run, _, first), (_, job, latest) = own[0], own[-1]
                is_whole = job.reading is not None and problem.excerpt == redact(job.reading.excerpt)
                is_other = any(e != run.event and g.run_id == run.last_green_run for e, g in run.green_by_event.items())
                green = run.green_by_event.get(run.event)
                yield NewFailure(finding.id, red.job, run.last_green_run, first, latest, is_whole, is_other, green)
                break


def with_comparisons(ledger: Ledger, comparisons: Mapping[str, Comparison]) -> Ledger:
    def compared(finding: Finding) -> Finding:
        found = comparisons.get(finding.id)
        return finding.but(problem=_with(finding.problem, found)) if found and finding.problem else finding

    return ledger.but(findings=tuple(map(compared, ledger.findings))) if comparisons else ledger


def _with(problem: Problem, found: Comparison) -> Problem:
    cut = f"only {MOST_CHANGES} of {len(found.changes)} changes were kept" if found.changes[MOST_CHANGES:] else ""
    problem = problem.but(changes=found.changes[:MOST_CHANGES], changes_unknown=found.unknown or cut)
    if not found.was_green:
        problem = with_last_green(problem, found.green_instead)
    excerpt = redact(found.excerpt)
    return problem.but(excerpt=excerpt, excerpt_is_compared=True) if excerpt not in ("", problem.excerpt) else problem
