"""A working copy of the findings, indexed by id and alias."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal

from state.models import transitions
from state.models.finding import Finding, JoinedFinding, State, Unresolved
from state.models.ledger import LaneToClean, Ledger, are_apart
from state.models.transitions import Event
from state.models.work import Work

_BLOCKED_BY: dict[State, Event] = {"vetoed": "closed-by-person", "snoozed": "snoozed", "stalled": "gave-up"}


class FindingSet:
    """The findings while they are being updated. The ledger that they came from is never changed."""

    def __init__(self, ledger: Ledger, now: datetime) -> None:
        self.now = now
        self.lanes_to_clean = list(ledger.lanes_to_clean)
        self.apart = ledger.apart
        self.must_reread_ci = False
        """The next run must read the latest CI results again, although they are not new."""
        self.new_ids: set[str] = set()
        """Ids made in this run. No one has seen them, so an issue's number may still replace one."""
        self.has_tracked_issues = False
        """No finding has changed since every open issue was given one."""
        self._findings: dict[str, Finding] = {}
        self._owners: dict[str, str] = {}
        self._from_ci: dict[str, None] = {}
        for finding in ledger.findings:
            self.put(finding)

    def __iter__(self) -> Iterator[Finding]:
        return iter(list(self._findings.values()))

    def with_problems(self) -> list[Finding]:
        """List the findings that CI gave a problem, without going through the backlog of issues."""
        return [self._findings[name] for name in self._from_ci]

    def named(self, *names: str) -> Finding | None:
        """Return the finding of the first name that is known."""
        return next((self._findings[self._owners[name]] for name in names if name in self._owners), None)

    def put(self, finding: Finding, also_known_as: Iterable[str] = ()) -> Finding:
        """Add or replace a finding. An alias that another finding has is not added."""
        if also_known_as:
            finding = finding.known_as(*(name for name in also_known_as if name not in self._owners))
        if self._findings.get(finding.id) is not finding:
            self.has_tracked_issues = False
        self._findings[finding.id] = finding
        if finding.problem:
            self._from_ci[finding.id] = None
        else:
            self._from_ci.pop(finding.id, None)
        self._owners |= dict.fromkeys(finding.names, finding.id)
        return finding

    def remove(self, finding: Finding) -> None:
        del self._findings[finding.id]
        self.has_tracked_issues = False
        self._from_ci.pop(finding.id, None)
        for name in finding.names:
            self._owners.pop(name, None)

    def apply_event(self, finding: Finding, event: Event, note: str = "") -> Finding:
        finding = transitions.apply(finding, event, self.now, note)
        if finding.ignored and event in ("returned", "later-episode"):
            finding = transitions.apply(finding, "ignored", self.now, finding.ignored)
        return self.put(finding)

    def end(
        self, finding: Finding, outcome: Literal["passed", "gone"], reason: str, *, keeps_veto: bool = False
    ) -> Finding:
        """End the episode, and leave its lane to be cleaned up. With `keeps_veto`, a vetoed one can still go on."""
        finding = finding.but(recalled=None)
        if not finding.lane and not finding.problem and finding.episode > 1:
            # An issue that was merely listed again has not used up a branch name.
            finding = finding.but(episode=finding.episode - 1)
        if finding.lane:
            red_at = finding.problem.since if finding.problem else None
            over = LaneToClean(finding=finding.id, lane=finding.lane, outcome=outcome, reason=reason)
            self.lanes_to_clean.append(over.but(episode=finding.episode, red_at=red_at))
            if keeps_veto and finding.state == "vetoed":
                return self.set_aside(finding, reason)
            finding = finding.but(earlier_pr=finding.lane.pr or finding.earlier_pr, lane=None)
        if finding.id in self.new_ids:
            finding, outcome = finding.but(episode=0), "gone"
        if finding.joined:
            # That they had one cause says nothing of the next time that they fail.
            finding = self.release(finding, finding.joined, outcome, reason)
        event: Event = "ran-green" if outcome == "passed" else "vanished"
        return self.apply_event(finding.but(flaky="", was_flaky=False, track_record=None, work=Work()), event, reason)

    def release(
        self, finding: Finding, members: Sequence[JoinedFinding], outcome: Literal["passed", "gone"], reason: str
    ) -> Finding:
        """Give the findings that a lane joined to this one their own ids again, as ended findings."""
        self.remove(finding)
        for member in members:
            links = tuple(link for link in finding.links if str(link.number) in member.names)
            alone = Finding(id=member.id, aliases=member.aliases, episode=member.episode, changed_at=self.now)
            alone = alone.but(links=links, earlier_pr=member.earlier_pr)
            self.apply_event(alone, "ran-green" if outcome == "passed" else "vanished", reason)
        return self.put(finding.without(members))

    def set_aside(self, finding: Finding, reason: str) -> Finding:
        """Take a finding off the list, and keep its episode, lane and veto for its return."""
        lane, state, note, until = finding.lane, finding.state, finding.note, finding.snoozed_until
        unresolved = Unresolved(lane=lane, state=state, note=note, snoozed_until=until) if lane else None
        return self.apply_event(finding.but(lane=None, unresolved=unresolved, flaky=""), "vanished", reason)

    def bring_back(self, finding: Finding) -> Finding:
        """List an ended finding again: in its next episode, or in the same one if that was only set aside."""
        if kept := finding.unresolved:
            finding = self.apply_event(finding.but(lane=kept.lane, unresolved=None, problem=None), "returned")
            if event := _BLOCKED_BY.get(kept.state):
                finding = self.put(self.apply_event(finding, event, kept.note).but(snoozed_until=kept.snoozed_until))
            return finding
        if finding.episode == 0:
            self.new_ids.add(finding.id)
        return self.apply_event(finding.but(episode=finding.episode + 1, problem=None), "returned")

    def must_stay_apart(self, finding: Finding, names: set[str]) -> bool:
        """Say whether a maintainer split any of these names from the finding."""
        return are_apart(self.apart, names, finding.names - names)
