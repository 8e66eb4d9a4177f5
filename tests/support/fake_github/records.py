"""What the fake remembers."""

from dataclasses import dataclass, field
from datetime import datetime

BOT = "github-actions[bot]"
FORK_OWNER = "forker"


@dataclass
class Comment:
    id: int
    body: str
    author: str
    created_at: datetime
    updated_at: datetime


@dataclass
class Review:
    id: int
    state: str
    body: str
    author: str
    commit_id: str | None
    submitted_at: datetime
    remarks: tuple[tuple[str, int, str], ...] = ()
    """Comments on lines: path, line and text."""


@dataclass(kw_only=True)
class Issue:
    number: int
    title: str
    body: str | None
    author: str
    created_at: datetime
    updated_at: datetime
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    closed_by: str | None = None
    labels: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    reactions: int = 0
    type: str | None = None


@dataclass(kw_only=True)
class Pull(Issue):
    head: str
    head_sha: str
    base: str
    base_sha: str
    fork: bool = False
    draft: bool = False
    merged: bool = False
    merge_commit_sha: str | None = None
    reviewers: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)


@dataclass
class Release:
    tag: str
    published_at: datetime | None
    """None for a draft."""
    body: str = ""
    prerelease: bool = False


@dataclass(frozen=True)
class Job:
    """A job's outcome. No conclusion means still running; `log_status` 410 is expired and 404 unwritten."""

    conclusion: str | None = "success"
    log: str | bytes = ""
    log_status: int = 200
    step: str = "Run tests"
    steps: dict[str, str] | None = None
    """Each step's conclusion, in order, in place of the one `step`. Empty for a job that never started."""
    name: str | None = None
    """In place of its key among the run's jobs, so that two jobs can share a name."""
    minutes: float = 0
    annotations: tuple[str, ...] = ()

    @classmethod
    def cancelled(cls, log="", *, why="The run was canceled by @maintainer.", minutes=1, **fields):
        """Stopped while it ran. `why` is the annotation, which is all that says who stopped it."""
        stopped = "The operation was canceled."
        log = f"{log.rstrip()}\n##[error]{stopped}\nCleaning up orphan processes\n".lstrip("\n")
        return cls("cancelled", log, minutes=minutes, annotations=(why, stopped), **fields)

    @classmethod
    def timed_out(cls, log="", *, limit=10, **fields):
        """Exceeded `timeout-minutes`. GitHub calls that `cancelled`, and takes some seconds to stop the job."""
        length = f"{limit // 60}h{limit % 60}m0s" if limit >= 60 else f"{limit}m0s"
        why = f"The job has exceeded the maximum execution time of {length}"
        return cls.cancelled(log, why=why, minutes=limit + 0.25, **fields)


@dataclass
class JobRun:
    id: int
    name: str
    outcome: Job
    started_at: datetime


@dataclass
class Attempt:
    number: int
    started_at: datetime
    updated_at: datetime
    status: str = "queued"
    conclusion: str | None = None
    jobs: dict[str, JobRun] = field(default_factory=dict)


@dataclass
class Workflow:
    id: int
    name: str
    path: str
    created_at: datetime
    state: str = "active"


@dataclass
class Artifact:
    id: int
    name: str
    content: bytes
    created_at: datetime | None = None
    """None is when its run was created."""


@dataclass
class Run:
    id: int
    number: int
    workflow: Workflow
    sha: str
    branch: str
    event: str
    fork: bool
    created_at: datetime
    artifacts: list[Artifact]
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def latest(self):
        return self.attempts[-1]


@dataclass
class CheckRun:
    id: int
    name: str
    sha: str
    app: str
    suite: int
    status: str
    conclusion: str | None
    started_at: datetime
    details_url: str
    title: str = ""
    summary: str = ""
    text: str = ""


@dataclass
class Status:
    id: int
    context: str
    state: str
    sha: str
    description: str
    created_at: datetime


@dataclass(frozen=True)
class Ruleset:
    """On the default branch. `approvals` None requires no pull request; `bypass` None leaves that field out."""

    approvals: int | None = None
    others: tuple[str, ...] = ()
    bypass: str | None = "never"


@dataclass(frozen=True)
class Protection:
    """Classic protection of the default branch."""

    approvals: int | None = None
    enforce_admins: bool = True
    bypassers: tuple[str, ...] = ()
