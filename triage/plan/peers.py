"""Decide which findings may have one cause, so that their lanes look at each other before an agent is paid."""

from collections.abc import Sequence

from state.config.project import Config
from state.models.finding import Finding, Problem
from state.models.ledger import Ledger, are_apart
from state.models.peers import Peer, WriterPull
from triage.findings.fingerprint import key_of_job, without_parameters
from triage.plan.planner import LaneOrder, Plan

_MOST_PEERS = 30


def with_peers(plan: Plan, pulls: tuple[WriterPull, ...] = ()) -> Plan:
    """Give each order that works on a failure its peers, and the writers' pull requests."""
    orders = (
        order.but(peers=_peers_of(order.finding, plan.ledger), pulls=pulls) if works_on_a_failure(order) else order
        for order in plan.orders
    )
    return plan.but(orders=tuple(orders))


def works_on_a_failure(order: LaneOrder) -> bool:
    """Tell whether the order is for a red check that has no patch of ours yet."""
    finding = order.finding
    is_red = finding.problem is not None and not finding.work.flaky_test
    return finding.work.due and is_red and not (finding.lane and finding.lane.has_patch)


def in_groups(orders: Sequence[LaneOrder], config: Config) -> list[list[LaneOrder]]:
    """Group the orders that must be worked one after another, in rank order. Groups run side by side."""
    groups: list[list[LaneOrder]] = []
    for order in orders:
        # Without an agent nothing is paid, and publishing still joins what turns out to be one.
        related = (group for group in groups if config.agent and any(_may_follow(order, each) for each in group))
        if group := next(related, None):
            group.append(order)
        else:
            groups.append([order])
    return groups


def may_be_taken_in(finding: Finding) -> bool:
    """Tell whether evidence may make it part of another finding: nobody has decided on it, or has a patch to review."""
    lane = finding.lane
    if lane and (lane.has_patch or lane.taken_over or not lane.is_open):
        return False
    return finding.state in ("inbox", "working", "awaiting-review", "stalled")


def offers_patch(finding: Finding) -> bool:
    """Tell whether its lane has our unmerged patch. A vetoed one counts, so that it is never proposed again."""
    lane = finding.lane
    return bool(lane and lane.head and lane.has_patch and not lane.taken_over and lane.pr_state != "merged")


def unfixed_culprit(finding: Finding) -> str | None:
    """Return the commit that its lane blamed, if that lane made no patch."""
    lane, result = finding.lane, finding.work.result
    if not (lane and result and result.culprit) or lane.has_patch or result.patch_base64 or result.fixed_by:
        return None
    return None if lane.taken_over or lane.pr_state == "merged" else result.culprit.commit


def share_a_job(one: Finding, other: Finding) -> bool:
    """Tell whether both are failing tests of one job, so that one check can judge them together."""

    def jobs(problem: Problem | None) -> set[str]:
        return {key_of_job(job.suite, job.job) for job in problem.red if job.tests} if problem else set()

    return not jobs(one.problem).isdisjoint(jobs(other.problem))


def _may_follow(order: LaneOrder, earlier: LaneOrder) -> bool:
    """Tell whether one commit could have broken both: neither was still green once the other was red."""
    if not (works_on_a_failure(earlier) and any(peer.id == earlier.finding.id for peer in order.peers)):
        return False
    problems = [problem for problem in (order.finding.problem, earlier.finding.problem) if problem]
    first_red = min(problem.since for problem in problems)
    return all(problem.last_green_at is None or problem.last_green_at <= first_red for problem in problems)


def _peers_of(finding: Finding, ledger: Ledger) -> tuple[Peer, ...]:
    others = [
        other
        for other in ledger.live
        if (offers_patch(other) or (other.problem and other.problem.red))
        and other.id != finding.id
        and not are_apart(ledger.apart, finding.names, other.names)
    ]
    others.sort(key=lambda other: other.lane is None)
    return tuple(_as_peer(other, finding) for other in others[:_MOST_PEERS])


def _as_peer(other: Finding, finding: Finding) -> Peer:
    peer, problem = Peer(id=other.id, episode=other.episode), other.problem
    if other.lane and offers_patch(other):
        return peer.but(patch_head=other.lane.head, verdict=other.lane.verdict)
    if share_a_job(finding, other) and not other.work.due:
        peer = peer.but(unfixed_culprit=unfixed_culprit(other))
    # A mass failure names only a sample of its tests, and a flaky test passes without any patch.
    if problem and may_be_taken_in(other) and not problem.is_mass and not other.flaky:
        return peer.but(tests=tuple(dict.fromkeys(map(without_parameters, problem.tests))), failures=problem.failures)
    return peer
