"""What the sources saw, as values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from state.markers import LaneMarker
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.reading import Reading
from state.models.run_record import SourceStatus

LOCAL_SUITE = "local"
JobStatus = Literal["red", "green", "inconclusive"]


@dataclass(frozen=True)
class CiJob:
    name: str
    label: str
    result: JobStatus
    url: str | None = None
    reading: Reading | None = None
    """None where there was no log to read."""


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
    earlier_greens: tuple[datetime, ...] = ()
    """When the suite passed lately, so that a flaky test's rate counts the runs before its first failure."""
    stands_for: int = 1
    """With the unread red runs just before it."""
    names_every_job: bool = True
    elsewhere: str = ""
    """Set when what ran was not a commit of the default branch, such as "with uncommitted changes"."""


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


@dataclass
class Snapshot:
    """Each source adds what it read, and moves its own cursor in `ledger` only once it has read to the end."""

    now: datetime
    ledger: Ledger
    issues: Mapping[int, Issue]
    hosted: bool = False
    sources: list[SourceStatus] = field(default_factory=list)
    runs: list[SuiteRun] = field(default_factory=list)
    """Oldest first within each suite."""
    removed_suites: dict[str, str] = field(default_factory=dict)
    """With the reason."""
    issues_before: Mapping[int, Issue] = field(default_factory=dict)
    paused: bool = False
    issues_changed: bool = False
    pulls: dict[int, LanePull] = field(default_factory=dict)
    pulls_to_read: set[int] = field(default_factory=set)
    """Pull requests that the issue list showed as changed and that may be ours."""
    listed_pulls: dict[int, dict[str, Any]] = field(default_factory=dict)
    """Pull requests as the issue list showed them."""
    default_head: str | None = None
    missing_pulls: set[int] = field(default_factory=set)
    lane_heads: dict[str, str] = field(default_factory=dict)
    """The lane branches that exist, on origin or else here."""
    inboxes: list[int] = field(default_factory=list)
    """Open inbox issues that the issue list showed."""

    @property
    def degraded(self) -> bool:
        return any(source.status == "failed" for source in self.sources)

    def failed(self, source_name: str) -> bool:
        return any(source.name == source_name and source.status == "failed" for source in self.sources)

    @property
    def red_suites(self) -> set[str]:
        """The suites in which a finding was last seen red."""
        return {sighting.suite for finding in self.ledger.live if finding.problem for sighting in finding.problem.red}
