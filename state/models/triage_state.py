"""The whole stored state as one value, its files, and how two versions of it combine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import ValidationError

from state.models.base import Model
from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import FORMAT_VERSION, LaneToClean, Ledger
from state.models.run_record import RunRecord
from state.store import loop_state
from state.store.commit import ISSUES_FILE, LEDGER_FILE, PAGE_FILE, RUNS_FILE
from state.store.versions import from_versioned, to_versioned

_MOST_RUNS = 400

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class TriageState:
    ledger: Ledger = field(default_factory=Ledger)
    issues: Mapping[int, Issue] = field(default_factory=dict)
    """The open issues' text, kept so that a new failure can be joined without reading the tracker again."""
    runs: tuple[RunRecord, ...] = ()
    reaped: tuple[LaneToClean, ...] = ()
    """Lanes as this run left them. They are stored only in the history."""

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "TriageState":
        """Raises ValueError for damage."""
        runs = tuple(_parse_lines(RunRecord, files.get(RUNS_FILE, b"")))
        if LEDGER_FILE not in files:
            return cls(runs=runs)
        ledger = from_versioned(Ledger, files[LEDGER_FILE], LEDGER_FILE, FORMAT_VERSION)
        if ISSUES_FILE not in files:
            ledger = ledger.but(tracker=ledger.tracker.but(since=None))
        return cls(ledger, {issue.number: issue for issue in _parse_lines(Issue, files.get(ISSUES_FILE, b""))}, runs)

    def to_files(self, unless_same_as: "TriageState | None" = None) -> dict[str, bytes]:
        old = unless_same_as
        files = {PAGE_FILE: loop_state.render(self.ledger, self.runs), RUNS_FILE: _lines(self.runs)}
        if old is None or old.ledger != self.ledger:
            files[LEDGER_FILE] = to_versioned(self.ledger, FORMAT_VERSION)
        if old is None or old.issues != self.issues:
            files[ISSUES_FILE] = _lines(self.issues[number] for number in sorted(self.issues))
        return {name: text.encode(errors="replace") for name, text in files.items()}

    def recording(self, *records: RunRecord) -> "TriageState":
        """A run's own ending replaces `running`, and also another run's guess that it was interrupted."""
        weight = {"running": 0, "interrupted": 1}
        runs = {run.run_id: run for run in self.runs}
        for record in records:
            known = runs.get(record.run_id)
            if known is None or weight.get(record.status, 2) >= weight.get(known.status, 2):
                runs[record.run_id] = record
        return replace(self, runs=tuple(sorted(runs.values(), key=lambda run: run.started_at))[-_MOST_RUNS:])

    def counting_comment(self, thread: int) -> "TriageState":
        """A comment of our own is no reason to read comments tomorrow."""
        if issue := self.issues.get(thread):
            return replace(self, issues={**self.issues, thread: issue.but(comments=issue.comments + 1)})
        cursor = self.ledger.tracker
        counts = cursor.comment_counts | {thread: cursor.comment_counts.get(thread, 0) + 1}
        return replace(self, ledger=self.ledger.but(tracker=cursor.but(comment_counts=counts)))

    def reapplied(self, base: "TriageState", theirs: "TriageState") -> "TriageState":
        """Our changes since `base`, on top of what another run stored meanwhile.

        Evidence and its cursors stay ours, as a pair: whatever only they had read is read again next time.
        Effects cannot be read again so cheaply, so their lanes and their inbox are kept.
        """
        recorded = replace(theirs.recording(*self.runs), reaped=self.reaped)
        if (self.ledger, self.issues) == (base.ledger, base.issues):
            return recorded
        before = {finding.id: finding for finding in base.ledger.findings}
        others = {f.id: f for f in theirs.ledger.findings if f.lane and f != before.get(f.id)}
        findings = [_further_along(finding, others.pop(finding.id, None)) for finding in self.ledger.findings]
        inbox = self.ledger.inbox if self.ledger.inbox != base.ledger.inbox else theirs.ledger.inbox
        # Their findings are not kept, so what a command did to them is done again.
        known = {said.id for said in (*base.ledger.commands, *self.ledger.commands)}
        unheard = [said.but(reply="") for said in theirs.ledger.commands if said.id not in known]
        both = sorted((*theirs.ledger.spending, *self.ledger.spending), key=lambda spend: spend.settled)
        spending = {spend.id: spend for spend in both}
        ledger = self.ledger.but(
            findings=(*findings, *others.values()),
            inbox=inbox,
            spending=tuple(spending.values()),
            commands=(*self.ledger.commands, *unheard),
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


def _parse_lines(model: type[M], content: bytes) -> list[M]:
    try:
        return [model.model_validate_json(line) for line in content.split(b"\n") if line.strip()]
    except ValidationError as error:
        raise ValueError(f"a stored {model.__name__} is not readable: {error.errors()[0]['msg']}") from error


def _lines(values: Iterable[Model]) -> str:
    return "".join(value.model_dump_json(exclude_defaults=True) + "\n" for value in values)
