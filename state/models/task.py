"""A loop's task. It is stored on one machine, and never pushed."""

from datetime import datetime, timedelta
from typing import Literal

from state.models.base import Model, Moment

LIFETIME = timedelta(days=7)
TRIGGER = "loop "
"""With a task's id, the `trigger` of its runs."""
NAME_PREFIX = "loop-"
"""With a task's id, the name of its temporary routine."""
Kind = Literal["routine", "skill", "prompt", "loop.md", "command", "reminder"]


class TaskAction(Model):
    kind: Kind
    text: str = ""
    agent: str | None = None
    tools: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    timeout: float | None = None
    repo: str | None = None
    local: bool = False

    @property
    def is_for_an_agent(self) -> bool:
        return self.kind in ("skill", "prompt", "loop.md")


class LoopTask(Model):
    id: str
    job: TaskAction
    folder: str
    """Where it was typed."""
    created_at: Moment

    pace: Literal["fixed", "self-paced", "once", "watch"]
    seconds: int = 0
    """Between fixed runs; the last self-paced delay; before the only run; the least between a watcher's runs."""
    watch: str | None = None
    until: str | None = None
    max_runs: int | None = None
    max_cost: float | None = None

    next_at: Moment | None = None
    """None while a watcher has printed nothing new."""
    fires: int = 0
    last_digest: str | None = None
    spent: float | None = None
    """US dollars; None where no run has reported a cost."""
    counted: tuple[str, ...] = ()
    """The stored runs that `spent` includes."""

    @property
    def expires_at(self) -> datetime:
        return self.created_at + LIFETIME

    @property
    def trigger(self) -> str:
        return TRIGGER + self.id

    @property
    def dollars_left(self) -> float | None:
        return None if self.max_cost is None else round(self.max_cost - (self.spent or 0), 6)
