"""Everything that one run hands to the next."""

from collections.abc import Iterable, Set
from datetime import datetime
from typing import Literal

from pydantic import Field

from state.models.base import Model, Moment
from state.models.ci_history import CiHistory
from state.models.command import Command
from state.models.finding import Finding, Lane
from state.models.flaky import FlakyDiagnosis
from state.models.work import Spend


class GreenRun(Model):
    run_id: int
    commit: str | None = None
    at: Moment


class WorkflowMark(Model):
    """The newest run of a workflow that was read."""

    run_id: int
    attempt: int
    created_at: Moment
    red: bool
    last_green: str | None = None
    last_green_at: Moment | None = None
    last_green_run: int | None = None
    """Kept while it is red."""
    greens: tuple[Moment, ...] = ()
    log_pending: bool = False
    has_reports: bool = False
    event: str = ""
    """What started the run. Empty where that is not known yet."""
    started_at: Moment | None = None
    red_events: dict[str, Moment] = {}
    """The events whose latest run was red, and when."""
    green_by_event: dict[str, GreenRun] = {}
    """Each event's latest green run, for the jobs that the runs of other events lack."""
    may_fail: tuple[str, ...] = ()
    """While it is red: the jobs that were red in its last green run too."""

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.created_at, self.run_id, self.attempt


class ActionsCursor(Model):
    since: Moment | None = None
    marks: dict[int, WorkflowMark] = {}
    listed: tuple[int, ...] = ()
    """Workflows whose history has been looked at, also those that had none."""
    own_paths: tuple[str, ...] = ()
    first_ids: dict[int, int] = {}
    """For a workflow whose file was renamed, the id that it had first. Its mark and findings stay under that id."""
    cancelled: dict[int, tuple[str, ...]] = {}
    """Each workflow's latest cancelled runs that were found not to be red."""
    jobless: tuple[int, ...] = ()
    """Workflows with a run for which GitHub listed no jobs last time."""
    empty_since: Moment | None = None
    """Since when a known workflow has been deleted while GitHub lists none at all."""
    queue_head: str | None = None
    """The default branch's head when the merge queue's runs were last looked for."""
    events: tuple[str, ...] = ()
    """The config's `events` when the history was looked at."""


class CheckMark(Model):
    """The last result of another system's check, or of the local one."""

    run: str
    absent_since: Moment | None = None
    last_green: str | None = None
    last_green_at: Moment | None = None
    app: str = ""
    is_quality_gate: bool = False


class OpenPull(Model):
    """Someone's open pull request, and the issues that it refers to."""

    number: int
    author: str
    refers_to: tuple[int, ...]
    updated_at: Moment


class TrackerCursor(Model):
    since: Moment | None = None
    comments_since: Moment | None = None
    comment_counts: dict[int, int] = {}
    """Of the inbox and our drafts. An issue's count is stored with the issue."""
    comments_unread: bool = False
    """The issue list showed new comments, and they have yet to be read."""
    swept_at: Moment | None = None
    is_cut: bool = False
    """The last sweep stopped at `max_issues`."""
    backlog_ends: int | None = None
    """The highest issue number on the first morning."""
    pulls: tuple[OpenPull, ...] = ()
    writers: dict[str, bool] = {}
    """Who has write access, for those who were looked up since the last sweep."""


class Inbox(Model):
    number: int | None = None
    """None until there is one, and where issues are disabled."""
    closed: bool = False
    body_digest: str = ""
    announced: tuple[str, ...] = ()


class LaneToClean(Model):
    """A lane whose episode is over, until it has been reaped."""

    finding: str
    episode: int = 1
    red_at: Moment | None = None
    lane: Lane
    outcome: Literal["passed", "gone"]
    reason: str


class Ledger(Model):
    default_branch: str | None = None
    remote_head: str | None = None
    config_digest: str = ""
    actions: ActionsCursor = ActionsCursor()
    checks: dict[str, CheckMark] = {}
    ci_history: CiHistory = CiHistory()
    tracker: TrackerCursor = TrackerCursor()
    pulls_recovered: bool = False
    inbox: Inbox = Inbox()
    findings: tuple[Finding, ...] = ()
    """Live ones first, in rank order."""
    lanes_to_clean: tuple[LaneToClean, ...] = Field(default=(), alias="leftovers")
    spending: tuple[Spend, ...] = ()
    lane_starts: tuple[Moment, ...] = ()
    """When each of today's lanes started."""
    flaky_lane_at: Moment | None = None
    """When a flaky test last got a lane of experiments."""
    diagnoses: tuple[FlakyDiagnosis, ...] = ()
    """Oldest first."""
    commands: tuple[Command, ...] = ()
    apart: tuple[tuple[str, str], ...] = ()
    """Names that a maintainer split, which no evidence joins again."""

    @property
    def paused(self) -> bool:
        switches = [command for command in self.commands if command.verb in ("pause", "resume")]
        return bool(switches) and sorted(switches, key=lambda command: command.at)[-1].verb == "pause"

    @property
    def live(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_live]

    def finding(self, name: str) -> Finding | None:
        """Look a finding up by its id, or else by an alias."""
        by_id = next((finding for finding in self.findings if finding.id == name), None)
        return by_id or next((finding for finding in self.findings if name in finding.aliases), None)

    def replacing(self, changed: Finding) -> "Ledger":
        return self.but(findings=tuple(changed if old.id == changed.id else old for old in self.findings))


def are_apart(apart: Iterable[tuple[str, str]], names: Set[str], others: Set[str]) -> bool:
    """Say whether a maintainer split any of these names from any of the others."""
    return any({*pair} & names and {*pair} & others for pair in apart)
