"""All that triage stores, as one value, and how two versions of it combine."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import LaneToClean, Ledger
from state.models.run_record import RunRecord

_MOST_RUNS = 400


@dataclass(frozen=True)
class TriageState:
    ledger: Ledger = field(default_factory=Ledger)
    issues: Mapping[int, Issue] = field(default_factory=dict)
    """The open issues' text, kept so that a new failure can be joined without reading the tracker again."""
    runs: tuple[RunRecord, ...] = ()
    reaped: tuple[LaneToClean, ...] = ()
    """Lanes as this run left them. They are stored only in the history."""

    def with_runs(self, *records: RunRecord) -> "TriageState":
        """Add or update records. A run's own ending replaces `running`, and another run's guess of `interrupted`."""
        weight = {"running": 0, "interrupted": 1}
        runs = {run.run_id: run for run in self.runs}
        for record in records:
            known = runs.get(record.run_id)
            if known is None or weight.get(record.status, 2) >= weight.get(known.status, 2):
                runs[record.run_id] = record
        return replace(self, runs=tuple(sorted(runs.values(), key=lambda run: run.started_at))[-_MOST_RUNS:])

    def with_own_comment(self, thread: int) -> "TriageState":
        """Count a comment that we posted, so that the next run does not read the comments for it."""
        if issue := self.issues.get(thread):
            return replace(self, issues={**self.issues, thread: issue.but(comments=issue.comments + 1)})
        cursor = self.ledger.tracker
        counts = cursor.comment_counts | {thread: cursor.comment_counts.get(thread, 0) + 1}
        return replace(self, ledger=self.ledger.but(tracker=cursor.but(comment_counts=counts)))

    def reapplied(self, base: "TriageState", theirs: "TriageState") -> "TriageState":
        """Put our changes since `base` on top of what another run stored meanwhile.

        Evidence and its cursors stay ours, as a pair: whatever only they had read is read again next time.
        Effects cannot be read again so cheaply, so their lanes and their inbox are kept.
        """
        recorded = replace(theirs.with_runs(*self.runs), reaped=self.reaped)
        if (self.ledger, self.issues) == (base.ledger, base.issues):
            return recorded
        before = {finding.id: finding for finding in base.ledger.findings}
        others = {f.id: f for f in theirs.ledger.findings if f.lane and f != before.get(f.id)}
        findings = [_further_along(finding, others.pop(finding.id, None)) for finding in self.ledger.findings]
        inbox = self.ledger.inbox if self.ledger.inbox != base.ledger.inbox else theirs.ledger.inbox
        # Their findings are not kept, so what a command did to them is done again.
        known = {command.id for command in (*base.ledger.commands, *self.ledger.commands)}
        new_commands = [command.but(reply="") for command in theirs.ledger.commands if command.id not in known]
        both = sorted((*theirs.ledger.spending, *self.ledger.spending), key=lambda spend: spend.settled)
        spending = {spend.id: spend for spend in both}
        ledger = self.ledger.but(
            findings=(*findings, *others.values()),
            inbox=inbox,
            spending=tuple(spending.values()),
            commands=(*self.ledger.commands, *new_commands),
            flaky_lane_at=max(filter(None, (self.ledger.flaky_lane_at, theirs.ledger.flaky_lane_at)), default=None),
            diagnoses=(self if self.ledger.diagnoses != base.ledger.diagnoses else theirs).ledger.diagnoses,
        )
        linked = {n: theirs.issues[n] for finding in others.values() for n in finding.issues if n in theirs.issues}
        return replace(recorded, ledger=ledger, issues={**linked, **self.issues})


def _further_along(ours: Finding, theirs: Finding | None) -> Finding:
    def progress(finding: Finding) -> tuple[int, ...]:
        lane, result = finding.lane, finding.work.result
        attempts = len(result.attempts) if result else 0
        return finding.episode, not finding.is_live, lane is not None, attempts, bool(lane and lane.finished)

    if theirs is None or progress(ours) >= progress(theirs):
        return ours
    return ours.but(episode=theirs.episode, state=theirs.state, note=theirs.note, lane=theirs.lane, work=theirs.work)
