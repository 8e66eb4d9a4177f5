"""The findings while a decision is being made."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal

from state.models import transitions
from state.models.finding import Finding
from state.models.ledger import LaneToClean, Ledger
from state.models.transitions import Event
from state.models.work import Work


class FindingSet:
    """A working copy. The ledger that it came from is never changed."""

    def __init__(self, ledger: Ledger, now: datetime) -> None:
        self.now = now
        self.leftovers = list(ledger.leftovers)
        self.apart = ledger.apart
        self.must_reread = False
        """The next run must read the latest CI results again, although they are not new."""
        self.unannounced: set[str] = set()
        """Ids that no one has seen yet, which may still give way to an issue's number."""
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
        """CI results concern only these, however long the backlog is."""
        return [self._findings[name] for name in self._from_ci]

    def named(self, *names: str) -> Finding | None:
        """The finding that the first known name means."""
        return next((self._findings[self._owners[name]] for name in names if name in self._owners), None)

    def put(self, finding: Finding, also_known_as: Iterable[str] = ()) -> Finding:
        """A name means one finding, so a name that is taken is not added."""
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

    def happen(self, finding: Finding, event: Event, note: str = "") -> Finding:
        return self.put(transitions.apply(finding, event, self.now, note))

    def end(self, finding: Finding, outcome: Literal["passed", "gone"], reason: str) -> Finding:
        """End the episode, and leave its lane to be reaped."""
        if not finding.lane and not finding.problem and finding.episode > 1:
            # An issue that was merely listed again has not used up a branch name.
            finding = finding.but(episode=finding.episode - 1)
        if finding.lane:
            red_at = finding.problem.since if finding.problem else None
            over = LaneToClean(finding=finding.id, lane=finding.lane, outcome=outcome, reason=reason)
            self.leftovers.append(over.but(episode=finding.episode, red_at=red_at))
            finding = finding.but(earlier_pr=finding.lane.pr or finding.earlier_pr, lane=None)
        if finding.id in self.unannounced:
            finding, outcome = finding.but(episode=0), "gone"
        return self.happen(
            finding.but(flaky="", work=Work()), "ran-green" if outcome == "passed" else "vanished", reason
        )

    def begin_again(self, finding: Finding) -> Finding:
        if finding.episode == 0:
            self.unannounced.add(finding.id)
        finding = self.happen(finding.but(episode=finding.episode + 1, problem=None), "returned")
        return self.happen(finding, "ignored", finding.ignored) if finding.ignored else finding

    def must_stay_apart(self, finding: Finding, names: set[str]) -> bool:
        return any({one, other} & names and {one, other} & (finding.names - names) for one, other in self.apart)
