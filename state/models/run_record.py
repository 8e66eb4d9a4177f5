"""The record of one run, of triage or of any other routine: how it ended, what it spent and what it must still send."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from state.models.approval import Approval, ApprovalRequest, Rejection
from state.models.base import Model, Moment
from state.models.delivery import Delivery, DeliveryStatus
from state.models.message_field import MessageText
from state.models.routine_patch import RoutinePatch

TRIAGE = "triage"
"""The built-in routine."""
ON_ACTIONS = "actions"
"""The `home` of a run whose output is an artifact."""
SHARED = "@"
"""Starts the name of a checkpoint, or the digest of an id, that routines share."""

EndStatus = Literal["done", "silent", "skipped", "failed", "timed-out", "interrupted", "locked"]
RunStatus = EndStatus | Literal["running", "awaiting-approval"]
TriageStatus = Literal[
    "running", "interrupted", "locked", "paused", "failed", "degraded", "empty", "worked", "unchanged"
]
"""Triage's finer status. `STATUS_OF_TRIAGE` gives the one that it shares with all routines."""
STATUS_OF_TRIAGE: dict[TriageStatus, RunStatus] = {
    "running": "running",
    "interrupted": "interrupted",
    "locked": "locked",
    "paused": "skipped",
    "failed": "failed",
    "degraded": "failed",
    "empty": "silent",
    "worked": "done",
    "unchanged": "silent",
}


class SourceStatus(Model):
    name: str
    status: Literal["ok", "failed", "skipped"]
    detail: MessageText = ""


class Usage(Model):
    """What a triage used."""

    passes: int = 0
    seconds: float = 0
    api_requests: int = 0
    api_writes: int = 0
    lanes_opened: int = 0
    lanes_reaped: int = 0
    attempts: int = 0
    """By agents."""
    cost: float | None = None
    """US dollars; None where no attempt reported one."""
    overshoot: float = 0
    stopped_by: str | None = None
    """The limit that ended the run early."""


class UpstreamRef(Model):
    """The upstream output that a run was built on."""

    routine: str
    run_id: str
    digest: str
    approval: str | None = None
    """A digest of the approval that it had."""


class PendingArtifact(Model):
    """What a routine's job on Actions says that it uploaded, kept when that could not be fetched at once."""

    artifact: int
    result_digest: str = Field(alias="product")
    base: str = ""
    """The commit that its job was given."""
    receipt_digest: str | None = None
    """Of the list of receipts, from the job that verified the patches."""
    collector: int
    """The last workflow run that tried to fetch it. That one sends it too."""


class Progress(Model):
    """How far one routine has read."""

    checkpoints: dict[str, str] = {}
    handled: tuple[str, ...] = ()
    """Digests of items' ids, oldest first."""
    upstream: UpstreamRef | None = Field(default=None, alias="basis")

    @property
    def own_part(self) -> "Progress":
        return self._part(is_shared=False)

    @property
    def shared_part(self) -> "Progress":
        return self._part(is_shared=True).but(upstream=None)

    def to_rewind(self, moved: Iterable[str], taken: tuple[str, ...]) -> "Progress":
        """Return what undoes a run that starts from here. Of the shared checkpoints, it has only those `moved`."""
        shared = {name: self.checkpoints.get(name, "") for name in moved if name.startswith(SHARED)}
        return Progress(checkpoints=self.own_part.checkpoints | shared, handled=taken)

    def _part(self, *, is_shared: bool) -> "Progress":
        return self.but(
            checkpoints={name: at for name, at in self.checkpoints.items() if name.startswith(SHARED) == is_shared},
            handled=tuple(key for key in self.handled if key.startswith(SHARED) == is_shared),
        )


class RunEnding(Model):
    """The part of a record that the run's own work fills in."""

    run_id: str
    status: RunStatus = "running"
    triage_status: TriageStatus | None = None
    reason: MessageText = ""
    errors: tuple[MessageText, ...] = ()
    sources: tuple[SourceStatus, ...] = ()
    items: int = 0
    attempts: int = 0
    cost: float | None = None
    digest: str | None = None
    """Of its output, if it saved one."""
    patch: RoutinePatch | None = None
    """Its edits, if it ends in a draft."""
    text: str | None = None
    """Triage's output only, which says nothing that the ledger beside it does not."""

    def with_ending(self, ending: "RunEnding") -> Self:
        return self.but(**{name: getattr(ending, name) for name in RunEnding.model_fields})


class RunRecord(RunEnding):
    routine: str
    trigger: str = "request"
    due_at: Moment | None = None
    missed: int = 0
    """Earlier scheduled times that this run stands in for."""
    home: str = ""
    """The clone that ran it, and has its output."""
    started_at: Moment
    deadline: Moment | None = None
    ended_at: Moment | None = None
    subject: str = ""
    job: str | None = None
    """The id of the subject's job that it is a stage of."""
    mode: str = ""
    """Its item's, which replaces the routine's."""
    lists_items: bool = False
    """It read the sources of a `for_each` routine. What it saved is the new items, which are sent to nobody."""
    revises: str | None = None
    """The rejected run whose reason it got as feedback."""
    revision: int = 0
    """How many such runs in a row it makes."""
    agent: str | None = None
    granted: float = 0
    """US dollars. If the run is abandoned, they count as spent."""
    usage: Usage = Usage()
    artifact: int | None = None
    workflow_run: int | None = None
    pending_artifact: PendingArtifact | None = Field(default=None, alias="vouched")
    upstream: UpstreamRef | None = Field(default=None, alias="basis")
    rewind: Progress | None = None
    """The checkpoints before it and the ids that it took, to be given back if it is withdrawn."""
    approval_request: ApprovalRequest | None = Field(default=None, alias="hold")
    rejection: Rejection | None = None
    withdrawn: str = ""
    """Why its output may no longer be sent or built on."""
    deliveries: tuple[Delivery, ...] = Field(default=(), alias="parcels")

    @property
    def has_output(self) -> bool:
        """Whether it has an output that is meant for someone. What a failed body printed is not."""
        if self.lists_items:
            return False
        # A triage that could not do everything may still have news, which the next one would not repeat.
        return self.digest is not None and (self.status in ("done", "awaiting-approval") or self.text is not None)

    @property
    def approval(self) -> Approval | None:
        return self.approval_request.approval if self.approval_request else None

    @property
    def awaits_approval(self) -> bool:
        return self.approval_request is not None and self.approval is None and not self.withdrawn

    @property
    def awaits_revision(self) -> bool:
        return self.rejection is not None and self.rejection.awaits_revision

    @property
    def pending(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.state == "pending"]

    @property
    def delivery_status(self) -> DeliveryStatus:
        outputs = [delivery for delivery in self.deliveries if delivery.carries == "output"]
        if outputs and all(delivery.state == "delivered" for delivery in outputs):
            return "delivered"
        return "delivery-failed" if any(delivery.error for delivery in outputs) else "local-only"

    @property
    def missing(self) -> tuple[str, ...]:
        """The sources that could not be read."""
        return tuple(source.name for source in self.sources if source.status == "failed")

    def with_triage_status(self, status: TriageStatus, reason: str) -> Self:
        return self.but(status=STATUS_OF_TRIAGE[status], triage_status=status, reason=reason)

    def with_usage(self, usage: Usage) -> Self:
        return self.but(usage=usage, attempts=usage.attempts, cost=usage.cost)


def new_run_id(now: datetime) -> str:
    return f"{now:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
