"""From findings to what this run will do. Pure: a dry run prints the same plan that a real one carries out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from state.config.project import Config
from state.models import transitions
from state.models.base import Model
from state.models.finding import Finding, Lane
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.work import LaneGrant
from triage.plan import eligibility, rank
from triage.plan.budget import Budget
from triage.plan.claims import Claims
from triage.plan.why import explained

INBOX_SIZE = 20
_KEPT_FOR_RED_CI = 2


class LaneOrder(Model):
    """Work the lane if `finding.work.due`, then publish it."""

    finding: Finding
    issues: tuple[Issue, ...] = ()
    """Only those whose text is trusted. A stranger's joined issue gives its number and nothing else."""
    may_close: tuple[int, ...] = ()
    """Issues that a proven patch may say that it fixes."""
    resumed: bool = False
    grant: LaneGrant = LaneGrant()
    reservation: str | None = None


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


def make_plan(
    ledger: Ledger, issues: Mapping[int, Issue], config: Config, allowance: PlanLimits, now: datetime
) -> Plan:
    return _Planner(ledger, issues, config, allowance, now).plan()


def explain_again(ledger: Ledger, issues: Mapping[int, Issue], config: Config, now: datetime) -> Ledger:
    """Rank and explain the findings as they now stand, and order nothing."""
    return make_plan(ledger, issues, config, PlanLimits(0, blind=True), now).ledger


class _Planner:
    def __init__(
        self, ledger: Ledger, issues: Mapping[int, Issue], config: Config, allowance: PlanLimits, now: datetime
    ) -> None:
        self.ledger, self.issues, self.config, self.allowance, self.now = ledger, issues, config, allowance, now
        self.claims = Claims(issues, ledger.tracker, now)
        until = now + timedelta(seconds=allowance.seconds)
        self.budget = Budget(ledger.spending, config, now, allowance.run_id, allowance.dollars, until)
        self.live = rank.ranked(map(self._settled, ledger.live), issues, config)
        self.open_lanes = sum(1 for f in self.live if f.lane and (f.lane.is_open or not f.lane.finished))
        self.starts_left = 0 if allowance.blind else allowance.new_lanes
        self.starts_today = [at for at in ledger.lane_starts if at.date() == now.date()]
        self.daily_cap = max(config.max_lanes_per_day, config.max_lanes)
        self.orders: list[LaneOrder] = []
        self.people: set[str] = set()

    def plan(self) -> Plan:
        findings = [self._decide(finding, is_shown=place < INBOX_SIZE) for place, finding in enumerate(self.live)]
        ended = (finding for finding in self.ledger.findings if not finding.is_live)
        return Plan(
            ledger=self.ledger.but(
                findings=(*findings, *ended), spending=tuple(self.budget.spending), lane_starts=tuple(self.starts_today)
            ),
            orders=tuple(self.orders),
            dollars=self.budget.total_dollars,
            unknown_people=frozenset(self.people),
        )

    def _settled(self, finding: Finding) -> Finding:
        """The state that its claims and its lane call for."""
        if claim := self.claims.on(finding):
            claimed = transitions.apply(finding, "claimed", self.now, claim)
            return claimed.but(note=claim) if claimed.state == "claimed" and claimed.note != claim else claimed
        finding = transitions.apply(finding, "released", self.now)
        if finding.lane and finding.lane.finished and finding.lane.pr_state == "closed" and finding.state == "inbox":
            return transitions.apply(finding, "closed-by-person", self.now, f"PR {finding.lane.pr} is closed")
        if finding.lane:
            return transitions.apply(finding, "handed-over" if finding.lane.finished else "lane-started", self.now)
        return transitions.apply(finding, "lane-dropped", self.now)

    def _decide(self, finding: Finding, *, is_shown: bool) -> Finding:
        ledger, config, only = self.ledger, self.config, self.allowance.only
        asked_for = only is not None and only in finding.names
        linked = [self.issues[number] for number in finding.issues]
        if asked_for:
            finding = finding.but(work=finding.work.but(go={issue.number: issue.text_digest for issue in linked}))
        has_go = finding.work.go is not None
        trusted = [issue for issue in linked if eligibility.is_trusted(issue, finding, ledger, config)]
        may_start = self.starts_left > 0 and (asked_for or only is None)
        if is_shown or finding.lane or (may_start and len(self.people) < INBOX_SIZE):
            self._wonder_about(finding, linked, is_shown=is_shown)

        if finding.lane and not finding.work.evidence:
            # The lane was rebuilt from its marker. What holds today is no reason to pay again; a change is.
            finding = finding.but(work=finding.work.but(evidence=eligibility.evidence_of(finding, trusted, config)))
        lane, waits, ordered = finding.lane, "", None
        resumed = finding.state == "working"
        if resumed and finding.work.requested and may_start:
            ordered, resumed = (
                self._started(finding.but(work=finding.work.next_round()), trusted),
                False,
            )
        elif finding.state == "inbox":
            waits = eligibility.reason_to_wait(finding, trusted, ledger, config)
            room = config.max_open_prs - (0 if finding.problem or has_go else _KEPT_FOR_RED_CI) - self.open_lanes
            if not waits and may_start and room > 0 and len(self.starts_today) < self.daily_cap:
                self.open_lanes += 1
                self.starts_today.append(self.now)
                ordered = self._started(finding.but(lane=Lane(branch=config.lane_prefix + finding.lane_name)), trusted)
            else:
                waits = waits or "waits for a free lane"
        elif lane and lane.is_open and finding.state in ("awaiting-review", "stalled"):
            ordered = self._again(finding, trusted, asked_for=asked_for) if may_start else None
            # Asking for a lane that exists brings its worktree to this machine.
            resumed = ordered is None and (asked_for or bool(lane.pr_refused))

        finding = explained(ordered or finding, self.issues, trusted, config, waits)
        if ordered or (resumed and not self.allowance.blind):
            self._order(finding, trusted, resumed=resumed)
        return finding

    def _again(self, finding: Finding, trusted: list[Issue], *, asked_for: bool) -> Finding | None:
        """The finding with its lane under way again, if there is both a reason and the means."""
        assert finding.lane is not None
        config, work = self.config, finding.work
        evidence = eligibility.evidence_of(finding, trusted, config)
        is_asked = work.requested or (asked_for and config.has_fixer and not finding.lane.has_patch)
        if not finding.problem and not trusted:
            return None
        if is_asked or eligibility.has_new_evidence(finding, evidence, config):
            finding = finding.but(work=work.next_round())
        elif not eligibility.is_owed_a_turn(finding, config, self.now):
            return None
        grant = self.budget.offer(finding)
        if config.agent and not grant.attempts and not grant.is_final:
            return None
        return self._started(finding.with_lane(finished=False), trusted)

    def _started(self, finding: Finding, trusted: list[Issue]) -> Finding:
        self.starts_left -= 1
        evidence = eligibility.evidence_of(finding, trusted, self.config)
        # A bug with no failing check and no agent has nothing to reproduce and no one to fix it.
        due = finding.problem is not None or self.config.agent is not None
        finding = finding.but(work=finding.work.but(due=due, evidence=evidence, files_changed=False, requested=False))
        return transitions.apply(transitions.apply(finding, "retried", self.now), "lane-started", self.now)

    def _order(self, finding: Finding, trusted: list[Issue], *, resumed: bool) -> None:
        grant = self.budget.offer(finding) if finding.work.due else LaneGrant()
        named = [link.number for link in finding.links if link.stands and link.names_test]
        may_close = (
            issue.number
            for issue in trusted
            if eligibility.has_go(issue, finding)
            or (issue.number in named and eligibility.is_by_writer(issue, self.ledger))
        )
        self.orders.append(
            LaneOrder(
                finding=finding,
                issues=tuple(trusted),
                may_close=tuple(may_close),
                resumed=resumed,
                grant=grant,
                reservation=self.budget.reserve(finding, grant),
            )
        )

    def _wonder_about(self, finding: Finding, linked: list[Issue], *, is_shown: bool) -> None:
        """Note the people whose write access would change this finding's fate."""
        config = self.config
        matter = [
            issue
            for issue in linked[:3]
            if finding.problem
            or finding.work.go is not None
            or config.lanes_for
            or (config.agent and eligibility.is_new(issue, self.ledger))
        ]
        people = {issue.author for issue in matter if issue.author and not issue.from_file}
        if is_shown or matter or finding.problem:
            people |= self.claims.claimants(finding)
        self.people |= people - self.ledger.tracker.writers.keys()
