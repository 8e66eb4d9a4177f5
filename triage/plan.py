"""From findings to what this run will do. Pure: a dry run prints the same plan that a real one carries out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from state import transitions
from state.config import Config
from state.finding import Finding, Lane
from state.issue import Issue
from state.ledger import Ledger
from state.model import Model
from triage import rank
from triage.claims import Claims

INBOX_SIZE = 20
_KEPT_FOR_RED_CI = 2


class LaneOrder(Model):
    finding: Finding
    issues: tuple[Issue, ...] = ()
    """Only those whose text is trusted. A stranger's joined issue gives its number and nothing else."""
    resumed: bool = False


class Plan(Model):
    ledger: Ledger
    """Ranked and explained, with the ordered lanes marked as under way."""
    orders: tuple[LaneOrder, ...] = ()
    unknown_people: frozenset[str] = frozenset()
    """The plan may change once it is known whether they can write."""


@dataclass(frozen=True)
class Allowance:
    new_lanes: int
    only: str | None = None
    """A person asked for this finding, which counts as their go-ahead."""
    blind: bool = False
    """Our pull requests could not be read, so no veto or earlier draft would be seen."""


def make_plan(ledger: Ledger, issues: Mapping[int, Issue], config: Config, allowance: Allowance, now: datetime) -> Plan:
    claims = Claims(issues, ledger.tracker, now)
    live = rank.ranked((_settled(finding, claims, now) for finding in ledger.live), issues, config)
    open_lanes = sum(1 for finding in live if finding.lane and (finding.lane.is_open or not finding.lane.finished))
    findings, orders, people = [], [], set[str]()
    new_lanes = 0
    for place, finding in enumerate(live):
        asked_for = allowance.only is not None and allowance.only in finding.names
        trusted = [issues[n] for n in finding.issues if asked_for or _is_trusted(issues[n], ledger, config)]
        room = config.max_open_prs - (0 if finding.problem or asked_for else _KEPT_FOR_RED_CI) - open_lanes
        may_open = room > 0 and new_lanes < allowance.new_lanes and (asked_for or allowance.only is None)
        if place < INBOX_SIZE or (may_open and config.lanes_for and len(people) < INBOX_SIZE):
            people |= _people_who_matter(finding, issues, claims, config)

        # Asking for a lane that exists brings its worktree to this machine.
        resumed, waits = _needs_finishing(finding) or (asked_for and _is_waiting(finding)), ""
        if finding.state == "inbox":
            waits = "" if asked_for else _reason_to_wait(finding, trusted, ledger, config)
            if not waits and may_open and not allowance.blind:
                lane = Lane(branch=config.lane_prefix + finding.lane_name)
                finding = transitions.apply(finding.but(lane=lane), "lane-started", now)
                open_lanes, new_lanes = open_lanes + 1, new_lanes + 1
            else:
                waits = waits or "waits for a free lane"
        findings.append(finding := _explained(finding, issues, trusted, config, waits))
        if (resumed or _needs_finishing(finding)) and not allowance.blind:
            orders.append(LaneOrder(finding=finding, issues=tuple(trusted), resumed=resumed))
    ended = (finding for finding in ledger.findings if not finding.is_live)
    return Plan(
        ledger=ledger.but(findings=(*findings, *ended)),
        orders=tuple(orders),
        unknown_people=frozenset(people - ledger.tracker.writers.keys()),
    )


def _settled(finding: Finding, claims: Claims, now: datetime) -> Finding:
    """The state that its claims and its lane call for."""
    if claim := claims.on(finding):
        claimed = transitions.apply(finding, "claimed", now, claim)
        return claimed.but(note=claim) if claimed.state == "claimed" and claimed.note != claim else claimed
    finding = transitions.apply(finding, "released", now)
    if finding.lane:
        return transitions.apply(finding, "handed-over" if finding.lane.finished else "lane-started", now)
    return transitions.apply(finding, "lane-dropped", now)


def _is_waiting(finding: Finding) -> bool:
    return finding.state == "awaiting-review" and finding.lane is not None and finding.lane.is_open


def _needs_finishing(finding: Finding) -> bool:
    return finding.state == "working" or (_is_waiting(finding) and bool(finding.lane and finding.lane.pr_refused))


def _is_trusted(issue: Issue, ledger: Ledger, config: Config) -> bool:
    return issue.from_file or "strangers" in config.lanes_for or ledger.tracker.writers.get(issue.author or "", False)


def _people_who_matter(finding: Finding, issues: Mapping[int, Issue], claims: Claims, config: Config) -> set[str]:
    people = claims.claimants(finding)
    if finding.problem or config.lanes_for:
        people |= {author for n in finding.issues[:3] if (author := issues[n].author) and not issues[n].from_file}
    return people


def _reason_to_wait(finding: Finding, trusted: list[Issue], ledger: Ledger, config: Config) -> str:
    """Empty for a finding that gets a lane when there is room."""
    if problem := finding.problem:
        if finding.flaky:
            return "no lane: flaky"
        if not problem.red or all(seen.green_elsewhere for seen in problem.red):
            return "no lane: it may be over"
        return "no lane: infrastructure" if problem.failure_class == "infra" else ""
    wanted = finding.kind == "bug" or (finding.kind == "feature" and "features" in config.lanes_for)
    is_new = any(issue.number > (ledger.tracker.backlog_ends or 0) for issue in trusted)
    opted_in = "backlog" in config.lanes_for or (is_new and bool(config.lanes_for))
    if wanted and trusted and (opted_in or any(issue.from_file for issue in trusted)):
        return ""
    return "waits for a go-ahead"


def _explained(
    finding: Finding, issues: Mapping[int, Issue], trusted: list[Issue], config: Config, waits: str
) -> Finding:
    if finding.problem:
        title = trusted[0].title if trusted else finding.problem.title
    else:
        title = issues[finding.issues[0]].title if finding.links else finding.title
    why = "; ".join(
        filter(None, [*rank.standing(finding, issues, config), finding.note or waits or _lane_note(finding)])
    )
    return finding if (title, why) == (finding.title, finding.why) else finding.but(title=title, why=why)


def _lane_note(finding: Finding) -> str:
    lane = finding.lane
    if lane is None:
        return ""
    if lane.pr_state == "merged":
        return "its PR was merged; " + ("waits for CI" if finding.problem else "close the issue if that was all")
    return "pushed, but GitHub refused the draft" if lane.pr_refused else ""
