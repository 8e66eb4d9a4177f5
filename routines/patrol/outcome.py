"""How a patrol went: its status, and its line in the record."""

from dataclasses import dataclass, field
from datetime import datetime

from gateways.errors import DawnpatrolError, OutOfTimeError
from routines.patrol.effects import Effects
from state.markup import inline
from state.models.finding import Finding
from state.models.ledger import Ledger
from state.models.run_record import RunRecord, SourceStatus, TriageStatus, Usage
from state.models.triage_state import TriageState
from triage.plan.planner import Plan


@dataclass
class Outcome:
    record: RunRecord
    dry_run: bool
    before: TriageState = field(default_factory=TriageState)
    memory: TriageState = field(default_factory=TriageState)
    plan: Plan | None = None
    sources: list[SourceStatus] = field(default_factory=list)
    effects: Effects = field(default_factory=Effects)
    earlier: list[RunRecord] = field(default_factory=list)
    """Runs whose ending this one stored."""
    passes: int = 0
    stopped_by: str | None = None
    locked: bool = False
    paused: bool = False
    handed_on: bool = False
    """Later jobs go on with it."""
    interrupted: bool = False
    failure_code: int = 1

    def fail(self, error: DawnpatrolError) -> None:
        self.effects.out_of_time |= isinstance(error, OutOfTimeError)
        self.effects.errors.append(str(error))
        self.failure_code = error.exit_code

    @property
    def degraded(self) -> bool:
        return self.effects.out_of_time or any(source.status == "failed" for source in self.sources)

    @property
    def troubles(self) -> list[str]:
        unread = [
            f"Could not read {source.name}: {source.detail}" for source in self.sources if source.status == "failed"
        ]
        unfinished = ["Time ran out. The next run finishes the work."] if self.effects.out_of_time else []
        return [*self.effects.errors, *unread] or unfinished

    @property
    def newly_passed(self) -> list[Finding]:
        was_live = {finding.id for finding in self.before.ledger.live}
        return [f for f in self.memory.ledger.findings if f.state == "passed" and f.id in was_live]

    @property
    def status(self) -> TriageStatus:
        if self.locked:
            return "locked"
        if self.paused:
            return "paused"
        if self.effects.errors:
            return "failed"
        if self.degraded:
            return "degraded"
        if not self.memory.ledger.live:
            return "empty"
        return (
            "worked"
            if self.effects.reaped or self.effects.results or differs(self.before.ledger, self.memory.ledger)
            else "unchanged"
        )

    @property
    def exit_code(self) -> int:
        return {"failed": self.failure_code, "degraded": 1}.get(self.status, 0)

    def conclude(self, now: datetime, usage: Usage) -> None:
        record = self.record.but(
            status=self.status,
            ended_at=now,
            summary=self._summary(),
            sources=tuple(self.sources),
            errors=tuple(self.effects.errors),
            usage=usage,
        )
        self.record = record.interrupted() if self.interrupted else record

    def _summary(self) -> str:
        status, live = self.status, self.memory.ledger.live
        if status == "locked":
            return ""
        if status == "paused":
            return "paused"
        if status == "failed":
            return f"failed: {inline(self.effects.errors[0], 300)}"
        if status == "degraded":
            unread = ", ".join(source.name for source in self.sources if source.status == "failed")
            return f"degraded: {f'could not read {unread}' if unread else 'out of time'} -> nothing resolved"
        if self.plan is None:
            return f"reaped {', '.join(sorted(self.effects.reaped))}" if self.effects.reaped else ""
        failing = sum(bool(finding.problem and finding.problem.red) for finding in live)
        read = f"read CI ({failing} failing) + issues ({len(self.memory.issues)} open)"
        if status != "worked":
            return f"{read} -> {'nothing to triage; archived' if status == 'empty' else 'unchanged'}"
        done = {
            "opened lanes for": [finding.id for finding in self.effects.opened],
            "passed": [finding.id for finding in self.newly_passed],
            "reaped": sorted(self.effects.reaped),
        }
        parts = [
            f"{verb} {', '.join(names[:8])}{' and more' if names[8:] else ''}" for verb, names in done.items() if names
        ]
        return f"{read} -> " + "; ".join([*parts, f"{sum(f.state == 'inbox' for f in live)} left in inbox"])


def differs(before: Ledger, after: Ledger) -> bool:
    """Whether a finding changed in a way that matters. The same failure in one more run does not."""

    def gist(ledger: Ledger) -> dict[str, object]:
        return {
            f.id: (
                f.episode,
                f.state,
                f.kind,
                bool(f.flaky),
                f.title,
                f.issues,
                f.lane and (f.lane.head, f.lane.pr, f.lane.pr_state, f.lane.pr_refused),
                f.problem and (f.problem.signature, f.problem.tests),
            )
            for f in ledger.live
        }

    return before.findings != after.findings and gist(before) != gist(after)
