"""What routines hand from one run to the next. It holds no routine's output, only digests."""

from datetime import datetime, timedelta
from typing import Literal

from state.models.base import Model, Moment
from state.models.run_record import SourceStatus

FORMAT_VERSION = 1
ON_ACTIONS = "actions"
"""The `home` of a run whose output is an artifact."""
RunStatus = Literal["done", "silent", "skipped", "failed", "timed-out", "interrupted", "locked", "awaiting-approval"]
DeliveryStatus = Literal["local-only", "delivered", "delivery-failed"]
_MOST_RUNS_EACH, _MOST_RUNS = 100, 2000


class UpstreamRef(Model):
    """The upstream output that a run was built on."""

    routine: str
    run_id: str
    digest: str
    approval: str | None = None
    """A digest of the approval that it had."""


class Recipient(Model):
    label: str
    fingerprint: str
    """Of the target as written."""
    value: str | None = None
    """A digest of the address with its variables filled in, where they were set."""


class ApprovalScope(Model):
    """Everything that an approval is bound to."""

    routine: str
    stage: str
    """The chain from its first routine to this one."""
    mode: str
    subject: str
    digest: str
    recipients: tuple[Recipient, ...]


class Approval(Model):
    terms: ApprovalScope
    by: str
    at: Moment


class ApprovalRequest(Model):
    """An output that needs a person's approval."""

    offer: ApprovalScope
    offered_at: Moment
    approval: Approval | None = None
    voided: str = ""
    """Why the last approval no longer holds."""
    is_announced: bool = False


class DeliveryClaim(Model):
    """Someone is sending this parcel right now."""

    holder: str
    until: Moment


class Delivery(Model):
    """One message for one target, until it has arrived."""

    key: str
    carries: Literal["output", "event"]
    label: str
    fingerprint: str
    home: str
    """Where it is sent from without being asked."""
    state: Literal["pending", "delivered", "void"] = "pending"
    attempts: int = 0
    tried_at: Moment | None = None
    error: str = ""
    claim: DeliveryClaim | None = None


class PendingArtifact(Model):
    """What a routine's job on Actions says that it left, kept when that could not be fetched at once."""

    artifact: int
    product: str
    """A digest."""
    collector: int
    """The last workflow run that tried to fetch it. That one sends it too."""


class Progress(Model):
    """How far one routine has read."""

    checkpoints: dict[str, str] = {}
    handled: tuple[str, ...] = ()
    """Digests of items' ids, oldest first."""
    basis: UpstreamRef | None = None


class RoutineRun(Model):
    run_id: str
    routine: str
    status: RunStatus | Literal["running"] = "running"
    trigger: str = "request"
    due_at: Moment | None = None
    missed: int = 0
    """Earlier fires that this run stands in for."""
    home: str = ""
    """The clone that ran it, and has its output."""
    started_at: Moment
    deadline: Moment | None = None
    ended_at: Moment | None = None
    reason: str = ""
    subject: str = ""
    agent: str | None = None
    attempts: int = 0
    granted: float = 0
    """US dollars. If the run is abandoned, they count as spent."""
    cost: float | None = None
    sources: tuple[SourceStatus, ...] = ()
    items: int = 0
    errors: tuple[str, ...] = ()
    triage_status: str | None = None

    digest: str | None = None
    """Of its output, if it saved one."""
    text: str | None = None
    """Triage's digest only, which says nothing that the ledger beside it does not."""
    artifact: int | None = None
    workflow_run: int | None = None
    vouched: PendingArtifact | None = None
    basis: UpstreamRef | None = None
    rewind: Progress | None = None
    """The checkpoints before it and the ids that it took, to be given back if it is withdrawn."""
    hold: ApprovalRequest | None = None
    withdrawn: str = ""
    """Why its output may no longer be sent or built on."""
    parcels: tuple[Delivery, ...] = ()

    @property
    def has_output(self) -> bool:
        """One that is meant for someone, unlike what a failed body had printed."""
        # A triage that could not do everything may still have news, which the next one would not repeat.
        return self.digest is not None and (self.status in ("done", "awaiting-approval") or self.text is not None)

    @property
    def awaits_approval(self) -> bool:
        return self.hold is not None and self.hold.approval is None and not self.withdrawn

    @property
    def pending(self) -> list[Delivery]:
        return [parcel for parcel in self.parcels if parcel.state == "pending"]

    @property
    def delivery(self) -> DeliveryStatus:
        own = [parcel for parcel in self.parcels if parcel.carries == "output"]
        if own and all(parcel.state == "delivered" for parcel in own):
            return "delivered"
        return "delivery-failed" if any(parcel.error for parcel in own) else "local-only"

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(source.name for source in self.sources if source.status == "failed")


class ScheduleCursor(Model):
    """Every fire of this timetable up to `at` is accounted for."""

    timetable: str
    at: Moment


class RoutineState(Model):
    version: int = FORMAT_VERSION
    cursors: dict[str, ScheduleCursor] = {}
    progress: dict[str, Progress] = {}
    runs: tuple[RoutineRun, ...] = ()
    """Oldest first."""
    approvals_issue: int | None = None
    """Where offers are announced."""

    def find(self, run_id: str) -> RoutineRun | None:
        return next((run for run in reversed(self.runs) if run.run_id == run_id), None)

    def runs_of(self, routine: str) -> list[RoutineRun]:
        return [run for run in self.runs if run.routine == routine]

    def newest_output(self, routine: str) -> RoutineRun | None:
        return next((run for run in reversed(self.runs_of(routine)) if run.has_output), None)

    def progress_of(self, routine: str) -> Progress:
        return self.progress.get(routine, Progress())

    def recording(self, run: RoutineRun) -> "RoutineState":
        if self.find(run.run_id) is None:
            return self.but(runs=(*self.runs, run))
        return self.but(runs=tuple(run if old.run_id == run.run_id else old for old in self.runs))

    def pruned(self, now: datetime) -> "RoutineState":
        """Old runs go, unless something still hangs on them."""
        newest = {run.routine: run for run in self.runs if run.has_output}
        needed = {run.run_id for run in newest.values()}
        kept: list[RoutineRun] = []
        counts: dict[str, int] = {}
        for run in reversed(self.runs):
            counts[run.routine] = counts.get(run.routine, 0) + 1
            is_recent = counts[run.routine] <= _MOST_RUNS_EACH and len(kept) < _MOST_RUNS
            is_in_budget = run.attempts > 0 and now - run.started_at < timedelta(days=1)
            is_open = run.status == "running" or run.awaits_approval or bool(run.pending) or run.run_id in needed
            if is_open and run.basis:
                needed.add(run.basis.run_id)
            if is_recent or is_in_budget or is_open:
                kept.append(run)
        return self.but(runs=tuple(reversed(kept)))
