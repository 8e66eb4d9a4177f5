"""What the sources read, as plain values, and the one function that puts it together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from state.markers import LaneMarker
from state.models.command import Command
from state.models.finding import DraftCi
from state.models.issue import Issue
from state.models.ledger import ActionsCursor, CheckMark, GreenRun, Ledger, TrackerCursor
from state.models.reading import Reading
from state.models.run_record import SourceStatus
from state.models.triage_state import TriageState
from state.models.work import Revision

if TYPE_CHECKING:
    from triage.readers.comparison import KeptLog

LOCAL_SUITE = "local"
WORKFLOW_SUITE = "workflow:"
"""Followed by the workflow's first id."""
JobStatus = Literal["red", "green", "inconclusive"]


@dataclass(frozen=True)
class CiJob:
    name: str
    label: str
    result: JobStatus
    url: str | None = None
    reading: Reading | None = None
    """None where there was no log to read."""
    steps: Mapping[str, Literal["passed", "failed", "skipped"]] = field(default_factory=dict)
    """How each step ended, by name and in order. Empty where the source does not say."""
    is_quality_gate: bool = False
    """It judges coverage or code quality. It is listed, and gets no lane."""
    log: "KeptLog | None" = None
    """Of a red job on Actions, to compare with a green run's."""
    timed_out: bool = False


@dataclass(frozen=True)
class SuiteRun:
    """One new run of a workflow, of another system's check, or of the local test command."""

    suite: str
    run: str
    commit: str | None
    at: datetime
    jobs: tuple[CiJob, ...]
    """Empty for a green run that was not worth reading."""
    green: bool
    red_since: datetime
    first_red: str | None = None
    last_green: str | None = None
    last_green_at: datetime | None = None
    last_green_run: int | None = None
    earlier_greens: tuple[datetime, ...] = ()
    """When the suite passed lately, so that a flaky test's rate counts the runs before its first failure."""
    run_count: int = 1
    """This run, plus the unread red runs just before it."""
    names_every_job: bool = True
    off_branch: str = ""
    """Set when what ran was not a commit of the default branch, such as "with uncommitted changes"."""
    event: str = ""
    other_red_events: frozenset[str] = frozenset()
    """The workflow's other events whose latest run was red."""
    event_red_before_green: datetime | None = None
    """When its event's previous run was, if that was red and another event's has been green since."""
    green_by_event: Mapping[str, GreenRun] = field(default_factory=dict)
    """The latest before this run."""

    @classmethod
    def of_one_job(cls, suite: str, job: CiJob, commit: str | None, at: datetime, mark: CheckMark) -> "SuiteRun":
        """Make the run that a check's new mark stands for."""
        run = cls(suite, mark.run, commit, at, (job,), green=job.result == "green", red_since=at, first_red=commit)
        return replace(run, last_green=mark.last_green, last_green_at=mark.last_green_at)


@dataclass(frozen=True)
class LanePull:
    """A pull request of ours: it has our marker, and comes from a lane branch of this repository."""

    number: int
    branch: str
    head: str
    marker: LaneMarker
    state: Literal["open", "closed", "merged"]
    opened_at: datetime | None = None
    closed_at: datetime | None = None
    updated_at: datetime | None = None
    conflicts: bool = False
    merged_as: str | None = None
    closed_by: str | None = None
    closed_by_bot: bool = False


@dataclass(frozen=True)
class DraftFeedback:
    """What came back on one finding's open draft."""

    revision: Revision | None
    ci: DraftCi | None
    pr_updated_at: datetime | None


@dataclass(frozen=True)
class SourceResult:
    """What one source returns. Subclasses add the facts, and the new cursor."""

    source: str
    detail: str = ""
    """A few words on what was read, or why it could not be."""
    status: Literal["ok", "failed", "skipped"] = "ok"
    """A failed read holds only the workflows or drafts that it had finished."""


@dataclass(frozen=True, kw_only=True)
class CiRead(SourceResult):
    runs: tuple[SuiteRun, ...] = ()
    """Oldest first within each suite."""
    removed_suites: Mapping[str, str] = field(default_factory=dict)
    """Each with the reason."""
    actions: ActionsCursor | None = None
    checks: Mapping[str, CheckMark | None] = field(default_factory=dict)
    """The new marks of this source's own suites. None drops a mark."""


@dataclass(frozen=True, kw_only=True)
class PastRunsRead(SourceResult):
    runs: tuple[SuiteRun, ...] = ()
    """Oldest first. They settle what drafts recall, and open no finding."""


@dataclass(frozen=True, kw_only=True)
class IssuesRead(SourceResult):
    issues: Mapping[int, Issue]
    """Every open issue, changed or not."""
    cursor: TrackerCursor
    inbox_closed: bool | None = None
    inboxes: tuple[int, ...] = ()
    """Open inbox issues that the ledger does not know."""
    listed_pulls: Mapping[int, dict[str, Any]] = field(default_factory=dict)
    """Pull requests as the issue list showed them."""
    pulls_to_read: frozenset[int] = frozenset()
    """Pull requests that may be ours, and may have changed."""


@dataclass(frozen=True, kw_only=True)
class CommentsRead(SourceResult):
    since: datetime | None
    commands: tuple[Command, ...] = ()
    duplicate_of: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PullsRead(SourceResult):
    pulls: Mapping[int, LanePull] = field(default_factory=dict)
    missing: frozenset[int] = frozenset()
    recovered: bool = False
    """The recent pull requests have been searched for ours."""
    routine_drafts: int = 0
    """How many are open. They are counted only before a lane opens."""


@dataclass(frozen=True, kw_only=True)
class FeedbackRead(SourceResult):
    drafts: Mapping[str, DraftFeedback]
    """By finding id."""


@dataclass(frozen=True, kw_only=True)
class FilesRead(SourceResult):
    changed: Mapping[str, bool]
    """By finding id: whether a file that its last attempt involved has changed since."""


@dataclass(frozen=True, kw_only=True)
class WritersRead(SourceResult):
    writers: Mapping[str, bool]


@dataclass(frozen=True)
class Evidence:
    """Everything that one pass read. `assemble` makes it."""

    now: datetime
    ledger: Ledger
    """The stored ledger with the new cursors and commands. Its findings are as they were stored."""
    issues: Mapping[int, Issue]
    issues_before: Mapping[int, Issue]
    sources: list[SourceStatus]
    runs: tuple[SuiteRun, ...]
    past_runs: tuple[SuiteRun, ...]
    removed_suites: Mapping[str, str]
    pulls: Mapping[int, LanePull]
    missing_pulls: frozenset[int]
    feedback: Mapping[str, DraftFeedback]
    files_changed: Mapping[str, bool]
    inboxes: list[int]
    lane_heads: Mapping[str, str]
    """The lane branches that exist, on origin or else here."""
    hosted: bool
    paused: bool = False

    @property
    def degraded(self) -> bool:
        return any(source.status == "failed" for source in self.sources)

    def failed(self, source_name: str) -> bool:
        return any(source.name == source_name and source.status == "failed" for source in self.sources)


_R = TypeVar("_R", bound=SourceResult)


def assemble(
    stored: TriageState,
    reads: Sequence[SourceResult],
    now: datetime,
    lane_heads: Mapping[str, str] | None = None,
    *,
    hosted: bool = False,
) -> Evidence:
    """Combine the stored state with the reads. Their order decides only the order in which `sources` lists them."""

    def of_type(kind: type[_R]) -> Iterator[_R]:
        return (read for read in sorted(reads, key=lambda read: read.source) if isinstance(read, kind))

    ledger, issues = stored.ledger, stored.issues
    comments_failed = any((read.source, read.status) == ("comments", "failed") for read in reads)
    for listed in of_type(IssuesRead):
        if listed.inbox_closed is not None:
            ledger = ledger.but(inbox=ledger.inbox.but(closed=listed.inbox_closed))
        # An unread `go` must later be judged against the issues as they were before it.
        if not comments_failed:
            ledger, issues = ledger.but(tracker=listed.cursor), listed.issues
    for comments in of_type(CommentsRead):
        known = {command.id for command in ledger.commands}
        ledger = ledger.but(
            tracker=ledger.tracker.but(comments_since=comments.since, comments_unread=False),
            commands=(*ledger.commands, *(command for command in comments.commands if command.id not in known)),
        )
        issues = {**issues, **{n: issues[n].but(duplicate_of=of) for n, of in comments.duplicate_of.items()}}
    for people in of_type(WritersRead):
        ledger = ledger.but(tracker=ledger.tracker.but(writers={**ledger.tracker.writers, **people.writers}))
    for ci in of_type(CiRead):
        checks = {suite: mark for suite, mark in {**ledger.checks, **ci.checks}.items() if mark}
        ledger = ledger.but(actions=ci.actions or ledger.actions, checks=checks)
    if any(read.recovered for read in of_type(PullsRead)):
        ledger = ledger.but(pulls_recovered=True)
    return Evidence(
        now=now,
        ledger=ledger,
        issues=issues,
        issues_before=stored.issues,
        sources=_statuses(reads),
        runs=tuple(run for read in of_type(CiRead) for run in read.runs),
        past_runs=tuple(run for read in of_type(PastRunsRead) for run in read.runs),
        removed_suites={suite: why for read in of_type(CiRead) for suite, why in read.removed_suites.items()},
        pulls={number: pull for read in of_type(PullsRead) for number, pull in read.pulls.items()},
        missing_pulls=frozenset(number for read in of_type(PullsRead) for number in read.missing),
        feedback={name: draft for read in of_type(FeedbackRead) for name, draft in read.drafts.items()},
        files_changed={name: changed for read in of_type(FilesRead) for name, changed in read.changed.items()},
        inboxes=[number for read in of_type(IssuesRead) for number in read.inboxes],
        lane_heads=lane_heads or {},
        hosted=hosted,
    )


def _statuses(reads: Sequence[SourceResult]) -> list[SourceStatus]:
    """Give each source one status: that of its first read, unless a later one failed."""
    statuses: dict[str, SourceStatus] = {}
    for read in reads:
        if read.status == "failed":
            statuses.pop(read.source, None)
        statuses.setdefault(read.source, SourceStatus(name=read.source, status=read.status, detail=read.detail))
    return list(statuses.values())
