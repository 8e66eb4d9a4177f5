"""Turn findings into what this run will do. Pure: a dry run prints the same plan that a real one carries out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from state.config.project import Config
from state.models.base import Model
from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.peers import Peer, WriterPull
from state.models.work import LaneGrant
from triage.plan import eligibility, next_step, rank
from triage.plan.budget import Budget
from triage.plan.claims import Claims
from triage.plan.flaky_lane import choose_flaky_test
from triage.plan.handover import is_held_back
from triage.plan.reruns import with_wait_ended

INBOX_SIZE = 20
_KEPT_FOR_RED_CI = 2
"""Places under `max_open_prs` that an issue takes only with a go-ahead."""


class LaneOrder(Model):
    """An order to work one lane, if `finding.work.due`, and then to publish it."""

    finding: Finding
    issues: tuple[Issue, ...] = ()
    """Only those whose text is trusted. A stranger's joined issue gives its number and nothing else."""
    may_close: tuple[int, ...] = ()
    """Issues that a proven patch may say that it fixes."""
    resumed: bool = False
    grant: LaneGrant = LaneGrant()
    reservation: str | None = None
    peers: tuple[Peer, ...] = ()
    pulls: tuple[WriterPull, ...] = ()
    """Those that may fix its failure already."""


class Plan(Model):
    ledger: Ledger
    """Ranked and explained, with the ordered lanes marked as under way and their spending reserved."""
    orders: tuple[LaneOrder, ...] = ()
    dollars: float = 0
    """What all the lanes together may spend."""
    unknown_people: frozenset[str] = frozenset()
    """The plan may change once it is known whether they can write."""


@dataclass(frozen=True)
class PlanLimits:
    new_lanes: int
    dollars: float = 0
    seconds: float = 0
    run_id: str = ""
    only: str | None = None
    """A person asked for this finding, which counts as their go-ahead."""
    blind: bool = False
    """Order nothing: a veto, a claim or an earlier draft might go unseen."""
    routine_drafts: int = 0
    """They take places under `max_open_prs` too."""


def make_plan(ledger: Ledger, issues: Mapping[int, Issue], config: Config, limits: PlanLimits, now: datetime) -> Plan:
    """Rank the live findings, then give out lanes and budget from the top."""
    claims = Claims(issues, ledger.tracker, now)
    current = (next_step.with_current_state(f, claims.on(f), now) for f in ledger.live)
    live = rank.ranked((with_wait_ended(f, ledger.actions, now) for f in current), issues, config)
    until = now + timedelta(seconds=limits.seconds)
    budget = Budget(ledger.spending, config, now, limits.run_id, limits.dollars, until)
    starts_left = 0 if limits.blind else limits.new_lanes
    # A flaky test's lane may be held back for months, with no draft that anyone could close to make room.
    open_lanes = limits.routine_drafts + sum(
        1 for f in live if f.lane and (f.lane.is_open or not f.lane.finished) and not is_held_back(f, config)
    )
    opened_today = [at for at in ledger.lane_starts if at.date() == now.date()]
    findings: list[Finding] = []
    orders: list[LaneOrder] = []
    unknown: set[str] = set()
    flaky = choose_flaky_test(ledger.but(findings=tuple(live)), now) if starts_left and not limits.only else None

    for place, finding in enumerate(live):
        is_named, is_shown = limits.only in finding.names, place < INBOX_SIZE
        may_start = starts_left > 0 and (is_named or limits.only is None)
        linked = [issues[number] for number in finding.issues]
        if is_named:
            finding = finding.but(work=finding.work.but(go={issue.number: issue.text_digest for issue in linked}))
        trusted = [issue for issue in linked if eligibility.is_trusted(issue, finding, ledger, config)]
        if is_shown or finding.lane or (may_start and len(unknown) < INBOX_SIZE):
            unknown |= _people_to_look_up(finding, linked, claims, ledger, config, is_shown=is_shown)
        if finding.lane and not finding.work.evidence:
            # A lane that was rebuilt from its marker gets today's evidence, so that only a change is paid for.
            finding = finding.but(work=finding.work.but(evidence=eligibility.evidence_digest(finding, trusted, config)))

        if finding.state == "inbox":
            has_room = may_start and _has_room(finding, open_lanes, len(opened_today), config)
            reason = eligibility.reason_to_wait(finding, trusted, ledger, config)
            if flaky and flaky.finding == finding.id and has_room:
                step, ledger = next_step.for_flaky_test(finding, flaky.test, config), ledger.but(flaky_lane_at=now)
            else:
                step = next_step.for_inbox(finding, reason, config, has_room=has_room)
        else:
            step = next_step.for_lane(finding, trusted, config, budget, now, is_named=is_named, may_start=may_start)
            if step.action and is_held_back(finding, config):
                step = step if open_lanes < config.max_open_prs else next_step.Step(finding, None, next_step.NO_ROOM)
                open_lanes += step.action is not None

        finding = step.finding
        if step.action in ("open", "rework"):
            finding = next_step.started(finding, trusted, config, now)
            starts_left -= 1
        if step.action == "open":
            open_lanes += 1
            opened_today.append(now)
        findings.append(rank.explained(finding, issues, trusted, config, step.reason_to_wait))
        if step.action and not limits.blind:
            orders.append(_order(findings[-1], trusted, ledger, budget, resumed=step.action == "resume"))

    findings += (finding for finding in ledger.findings if not finding.is_live)
    return Plan(
        ledger=ledger.but(findings=tuple(findings), spending=tuple(budget.spending), lane_starts=tuple(opened_today)),
        orders=tuple(orders),
        dollars=budget.total_dollars,
        unknown_people=frozenset(unknown),
    )


def explain_again(ledger: Ledger, issues: Mapping[int, Issue], config: Config, now: datetime) -> Ledger:
    """Rank and explain the findings as they now stand, and order nothing."""
    return make_plan(ledger, issues, config, PlanLimits(0, blind=True), now).ledger


def _has_room(finding: Finding, open_lanes: int, opened_today: int, config: Config) -> bool:
    kept = 0 if finding.problem or finding.work.go is not None else _KEPT_FOR_RED_CI
    return open_lanes < config.max_open_prs - kept and opened_today < max(config.max_lanes_per_day, config.max_lanes)


def _order(finding: Finding, trusted: list[Issue], ledger: Ledger, budget: Budget, *, resumed: bool) -> LaneOrder:
    """Write a lane's order, and reserve its share of the budget."""
    grant = budget.offer(finding) if finding.work.due else LaneGrant()
    return LaneOrder(
        finding=finding,
        issues=tuple(trusted),
        may_close=tuple(issue.number for issue in trusted if eligibility.may_close(issue, finding, ledger)),
        resumed=resumed,
        grant=grant,
        reservation=budget.reserve(finding, grant),
    )


def _people_to_look_up(
    finding: Finding, linked: list[Issue], claims: Claims, ledger: Ledger, config: Config, *, is_shown: bool
) -> set[str]:
    """Return the people whose write access is unknown, and could change what happens to this finding."""
    is_wanted = finding.problem or finding.work.go is not None or config.lanes_for
    relevant = [issue for issue in linked[:3] if is_wanted or (config.agent and eligibility.is_new(issue, ledger))]
    people = {issue.author for issue in relevant if issue.author and not issue.from_file}
    if is_shown or relevant or finding.problem:
        people |= claims.pull_authors(finding)
    return people - ledger.tracker.writers.keys()
