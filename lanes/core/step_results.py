"""What the steps of a lane return. `lanes/work/lane_result.py` joins them into a LaneResult."""

from dataclasses import dataclass, field
from typing import Literal

from state.models.cause import RootCause
from state.models.receipt import Receipt
from state.models.work import Attempt, Culprit, PatchOrigin, PatchSummary, Reproduced


@dataclass(frozen=True)
class LaneReproduction:
    reproduced: Reproduced | None = None
    detail: str = ""
    command: str | None = None
    excerpt: str = ""
    output: str = ""
    hash_seed: int | None = None
    """The PYTHONHASHSEED that the failure needs, if it depends on the order of a set."""


@dataclass(frozen=True)
class Bisection:
    culprit: Culprit | None = None
    detail: str = ""
    """How far the search got, if it found no culprit."""
    may_be_drift: bool = False
    """Old commits failed in a way that a new release of a dependency could explain."""
    cause: RootCause | None = None


@dataclass(frozen=True)
class Proposal:
    """A fixer's attempt and its patch. The verifier adds the receipt, and its verdict becomes the outcome."""

    attempt: Attempt
    patch: bytes = b""
    receipt: Receipt | None = None
    summary: PatchSummary | None = None
    origin: PatchOrigin | None = None


@dataclass(frozen=True)
class LaneStatus:
    """Whether the lane had to stop, and why. The fields mean what they do in LaneResult."""

    stop: Literal["done", "stalled", "deferred"] = "done"
    note: str = ""
    error: str = ""
    ran_out_of_time: bool = False
    is_transient_failure: bool = False
    idle_attempts: int | None = None
    other_cost: float = 0


@dataclass
class LaneProgress:
    """The status and the attempts, kept as they come so that an error loses none."""

    status: LaneStatus = field(default_factory=LaneStatus)
    tried: list[Proposal] = field(default_factory=list)

    @property
    def has_patch(self) -> bool:
        return any(each.attempt.outcome in ("proven", "unverified") for each in self.tried)
