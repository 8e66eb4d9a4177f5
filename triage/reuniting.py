"""After a lost ledger, match a pull request to its failure where one of the two was seen without a log."""

from state.finding import Finding
from triage.board import Board
from triage.fingerprint import key_of_job
from triage.snapshot import LanePull, Snapshot


def job_keys(finding: Finding) -> tuple[str, ...]:
    red = finding.problem.red if finding.problem else ()
    return tuple(dict.fromkeys(key_of_job(seen.suite, seen.job) for seen in red))


def reunite(board: Board, snapshot: Snapshot) -> None:
    """Their fingerprints differ, so the draft would be closed, or its veto forgotten, and another opened."""
    failing = [finding for finding in board.with_problems() if finding.is_live and finding.lane is None]
    for pull in sorted(snapshot.pulls.values(), key=lambda pull: -pull.number):
        marked = board.named(pull.marker.id)
        if marked is None or not marked.is_live or marked.problem or marked.lane:
            continue
        if (twin := next((finding for finding in failing if _is_about(pull, finding)), None)) is None:
            continue
        # One job without a log stands for every failure that it had, so a twin may serve several drafts.
        is_first = board.named(twin.id) == twin
        if is_first:
            board.remove(twin)
        links = (*marked.links, *(twin.links if is_first else ()))
        board.put(marked.but(problem=twin.problem, trials=twin.trials, links=links), sorted(twin.names))


def _is_about(pull: LanePull, finding: Finding) -> bool:
    marker, problem = pull.marker, finding.problem
    assert problem is not None
    green_since = problem.last_green_at and pull.closed_at and problem.last_green_at > pull.closed_at
    if marker.closed_by_us or green_since:
        return False
    return not set(job_keys(finding)).isdisjoint(marker.jobs if problem.unread else (marker.id,))
