"""How a run ended, and what it spent."""

import secrets
from datetime import datetime
from typing import Literal

from state.models.base import Model, Moment

TRIAGE = "triage"
"""The built-in routine."""
TriageStatus = Literal["locked", "paused", "failed", "degraded", "empty", "worked", "unchanged"]


class SourceStatus(Model):
    name: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""


class Usage(Model):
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


class RunRecord(Model):
    run_id: str
    status: TriageStatus | Literal["running", "interrupted"]
    started_at: Moment
    ended_at: Moment | None = None
    summary: str = ""
    sources: tuple[SourceStatus, ...] = ()
    errors: tuple[str, ...] = ()
    usage: Usage = Usage()

    def interrupted(self) -> "RunRecord":
        return self.but(status="interrupted", summary=f"run {self.run_id} was interrupted")


def new_run_id(now: datetime) -> str:
    return f"{now:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
