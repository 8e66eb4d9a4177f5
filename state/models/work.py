"""What was done about a finding in its lane, and what that cost."""

import base64
from typing import Literal

from pydantic import Field, field_validator

from state.models.base import Model, Moment
from state.models.cause import RootCause
from state.models.message_field import MessageText
from state.models.receipt import Receipt, Verdict

OUT_OF_TIME = "Time ran out."
MOST_DOLLARS = 1e12
"""No real cost comes near it, and sums of such costs stay finite."""
Reproduced = Literal["fails", "sometimes", "differs", "passes", "missing", "cannot-run"]


class Attempt(Model):
    fixer: str
    by_agent: bool = False
    outcome: Verdict | Literal["no-change", "timed-out", "crashed"]
    note: str = ""
    cost: float | None = Field(default=None, ge=0, le=MOST_DOLLARS)
    """US dollars; None where it was not measured."""
    seconds: float = Field(default=0, allow_inf_nan=False)


class Culprit(Model):
    commit: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    subject: str


class PatchSummary(Model):
    """An agent's own account of its patch, which is outside text."""

    subject: str = Field(max_length=200)
    """Empty if its first line was no subject."""
    cause: str = Field(default="", max_length=2000)


class PatchOrigin(Model):
    """What made a patch, where no agent did."""

    kind: Literal["command", "fix-mode", "pin", "revert"]
    name: str = Field(max_length=200)
    """The command, the tools, the bounds, or the subject of the reverted commit."""
    stale_lock: str = Field(default="", pattern=r"^[a-z.-]{0,40}$")
    """A lock file that could not be updated with a pin."""


class Revision(Model):
    """A reason to work on an open draft again."""

    key: str
    """The same on every run, so that one request starts one revision."""
    kind: Literal["review", "ci", "conflict"]
    text: str = ""


class ExistingFix(Model):
    """A patch that was there before the lane, and that the verifier saw fix its failure."""

    finding: str | None = None
    """The finding whose lane made it."""
    pull: int | None = None
    """Or the writer's pull request that has it."""
    patch_digest: str
    also_fixes: tuple[str, ...] = ()


class FixingPull(Model):
    """A writer's open pull request that fixes the failure."""

    number: int
    author: str
    signature: str = ""
    """Of the failure that it was verified on."""

    @property
    def claim(self) -> str:
        return f"{self.author} has PR {self.number} open, which fixes it"


class LaneResult(Model):
    """All that working a lane yields. On Actions it crosses from a job that ran the repository's code."""

    base: str
    reproduced: Reproduced | None = None
    """None where there was no check to run."""
    reproduction: str = ""
    command: str | None = None
    was_replayed: bool = False
    """The command is a step of the job that failed."""
    culprit: Culprit | None = None
    bisection: str = ""
    cause: RootCause | None = None
    """What the lane found to blame, other than a commit."""
    attempts: tuple[Attempt, ...] = ()
    other_cost: float = Field(default=0, ge=0, le=MOST_DOLLARS)
    """Spent on a call that broke off, and so was no attempt."""
    patch_base64: str = ""
    receipt: Receipt | None = None
    summary: PatchSummary | None = None
    origin: PatchOrigin | None = None
    also_fixes: tuple[str, ...] = ()
    """The other findings that the patch was verified on."""
    shares_culprit: tuple[str, ...] = ()
    """The other findings whose tests broke in the same commit."""
    fixed_by: ExistingFix | None = None
    """Why no fixer ran."""
    stop: Literal["done", "stalled", "deferred"] = "done"
    """`deferred`: a fixer has yet to get its turn, through no fault of the finding."""
    note: MessageText = ""
    ran_out_of_time: bool = Field(default=False, exclude=True)
    """Not stored: only the run that worked the lane asks."""
    error: MessageText = ""
    """What went wrong with the run itself, such as a bad key."""
    idle_attempts: int | None = Field(default=None, ge=0)
    """Attempts in this round since the last that made progress."""
    is_transient_failure: bool = Field(default=False, alias="is_setback")
    """Time, `setup` or the machine got in the way, so a later run may do better."""
    abandoned: bool = False
    """Its job died without writing a result."""
    files: dict[str, str] = {}
    """The blob ids of the files involved."""
    seconds: float = Field(default=0, allow_inf_nan=False)

    @field_validator("patch_base64")
    @classmethod
    def _decodes(cls, text: str) -> str:
        base64.b64decode(text)
        return text

    @property
    def patch(self) -> bytes:
        return base64.b64decode(self.patch_base64)

    @property
    def cost(self) -> float | None:
        costs = [attempt.cost for attempt in self.attempts if attempt.cost is not None]
        return sum(costs) + self.other_cost if costs or self.other_cost else None

    @property
    def agent_attempts(self) -> int:
        return sum(attempt.by_agent for attempt in self.attempts)

    @property
    def speaks_for(self) -> tuple[str, ...]:
        """The other findings that need no lane: those that its patch fixes, or with none, those of its culprit."""
        if self.fixed_by:
            return self.fixed_by.also_fixes
        return self.also_fixes if self.patch_base64 else self.shares_culprit

    def with_patch(self, patch: bytes, receipt: Receipt | None) -> "LaneResult":
        return self.but(patch_base64=base64.b64encode(patch).decode(), receipt=receipt)


class Rerun(Model):
    """What came of considering a rerun of the failure's jobs. They are started again once an episode."""

    considered: tuple[int, ...] = ()
    """The latest runs that were looked at."""
    started: tuple[int, ...] = ()
    awaited_since: Moment | None = None
    """Set while the rerun may still settle the failure, whose first notice waits for that."""
    refusal: str = ""


class Work(Model):
    """A finding's work in this episode."""

    due: bool = False
    """Ordered, with no result yet."""
    round: int = 0
    """New evidence starts a round, and each round has the lane's caps afresh."""
    evidence: str = ""
    result: LaneResult | None = None
    """What the lane shows. Its patch is kept only until it is on a branch."""
    deferred: bool = False
    not_before: Moment | None = None
    transient_failures: int = Field(default=0, alias="setbacks")
    idle_attempts: int = 0
    go: dict[int, str] | None = None
    """A maintainer's go-ahead, with the digest of each issue's text as it then stood."""
    requested: bool = False
    """A maintainer asked for a retry."""
    files_changed: bool = False
    revision: Revision | None = None
    revised_for: tuple[str, ...] = ()
    reply: str = ""
    """What to tell the reviewer about the last revision."""
    fixing_pull: FixingPull | None = None
    flaky_test: str = ""
    """The test that its last lane experimented on. Empty for an ordinary lane."""
    rerun: Rerun = Rerun()

    def next_round(self) -> "Work":
        return self.but(round=self.round + 1, transient_failures=0, idle_attempts=0)


class LaneGrant(Model):
    """What one lane may spend on its agent in this run."""

    attempts: int = 0
    dollars: float = 0
    is_set_aside: bool = False
    """The dollars are this lane's alone, and not shared with the others."""
    refusal: str = ""
    is_final: bool = False
    """The lane's own caps are used up, so another day will not help."""


class Spend(Model):
    """A reservation, and then what was really spent. One that is never settled counts as spent."""

    id: str
    finding: str
    round: str
    at: Moment
    until: Moment
    attempts: int
    dollars: float
    at_most: float = 0
    """The dollars that it was allowed, whether or not they were set aside."""
    settled: bool = False
    overshoot: float = 0
