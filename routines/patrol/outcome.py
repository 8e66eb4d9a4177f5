"""How a triage went: what its steps did, its status, and its line in the record."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from gateways.errors import DawnpatrolError, OutOfTimeError
from routines.core.recovery import as_interrupted
from state.markup import inline
from state.models.finding import Finding
from state.models.ledger import Ledger
from state.models.run_record import RunRecord, SourceStatus, TriageStatus, Usage
from state.models.triage_state import TriageState
from state.models.work import LaneResult
from triage.plan.planner import Plan


@dataclass(frozen=True)
class Effects:
    """What a step did. Each step returns its own, and the run adds them up."""

    opened: tuple[Finding, ...] = ()
    reaped: frozenset[str] = frozenset()
    """Branches."""
    kept: frozenset[str] = frozenset()
    """Branches whose worktree had to stay. They do not count as reaped, even if their draft was closed."""
    results: tuple[LaneResult, ...] = ()
    overshoot: float = 0
    errors: tuple[str, ...] = ()
    out_of_time: bool = False

    @classmethod
    def of_error(cls, error: DawnpatrolError) -> "Effects":
        return cls(out_of_time=True) if isinstance(error, OutOfTimeError) else cls(errors=(error.message,))

    def __add__(self, later: "Effects") -> "Effects":
        return Effects(
            opened=self.opened + later.opened,
            reaped=(self.reaped | later.reaped) - later.kept,
            kept=self.kept | later.kept,
            results=self.results + later.results,
            overshoot=self.overshoot + later.overshoot,
            errors=tuple(dict.fromkeys(self.errors + later.errors)),
            out_of_time=self.out_of_time or later.out_of_time,
        )

    @property
    def cost(self) -> float | None:
        costs = [result.cost for result in self.results if result.cost is not None]
        return round(sum(costs), 6) if costs else None


@dataclass(frozen=True)
class Outcome:
    record: RunRecord
    dry_run: bool
    before: Ledger = field(default_factory=Ledger)
    state: TriageState = field(default_factory=TriageState)
    plan: Plan | None = None
    sources: tuple[SourceStatus, ...] = ()
    effects: Effects = field(default_factory=Effects)
    earlier: tuple[RunRecord, ...] = ()
    """Abandoned runs whose ending this one stores."""
    passes: int = 0
    stopped_by: str | None = None
    locked: bool = False
    paused: bool = False
    handed_on: bool = False
    """Later jobs go on with it."""
    interrupted: bool = False
    failure_code: int = 1

    @property
    def unread(self) -> list[SourceStatus]:
        return [source for source in self.sources if source.status == "failed"]

    @property
    def has_read_everything(self) -> bool:
        return not self.paused and not self.unread

    @property
    def degraded(self) -> bool:
        return self.effects.out_of_time or bool(self.unread)

    @property
    def troubles(self) -> list[str]:
        unread = [f"Could not read {source.name}: {source.detail}" for source in self.unread]
        unfinished = ["Time ran out. The next run finishes the work."] if self.effects.out_of_time else []
        return [*self.effects.errors, *unread] or unfinished

    @property
    def newly_passed(self) -> list[Finding]:
        was_live = {finding.id for finding in self.before.live}
        return [f for f in self.state.ledger.findings if f.state == "passed" and f.id in was_live]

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
        if not self.state.ledger.live:
            return "empty"
        has_worked = self.effects.reaped or self.effects.results or differs(self.before, self.state.ledger)
        return "worked" if has_worked else "unchanged"

    @property
    def exit_code(self) -> int:
        return {"failed": self.failure_code, "degraded": 1}.get(self.status, 0)

    def concluded(self, now: datetime, usage: Usage) -> "Outcome":
        """Return the outcome with its record filled in."""
        record = self.record.with_triage_status(self.status, self._summary()).with_usage(usage)
        record = record.but(ended_at=now, sources=self.sources, errors=self.effects.errors)
        return replace(self, record=as_interrupted(record) if self.interrupted else record)

    def _summary(self) -> str:
        status, live = self.status, self.state.ledger.live
        if status == "locked":
            return ""
        if status == "paused":
            return "paused"
        if status == "failed":
            return f"failed: {inline(self.effects.errors[0], 300)}"
        if status == "degraded":
            unread = ", ".join(source.name for source in self.unread)
            return f"degraded: {f'could not read {unread}' if unread else 'out of time'} -> nothing resolved"
        if self.plan is None:
            return f"reaped {', '.join(sorted(self.effects.reaped))}" if self.effects.reaped else ""
        failing = sum(bool(finding.problem and finding.problem.red) for finding in live)
        read = f"read CI ({failing} failing) + issues ({len(self.state.issues)} open)"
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

    def essentials(ledger: Ledger) -> dict[str, object]:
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

    return before.findings != after.findings and essentials(before) != essentials(after)
