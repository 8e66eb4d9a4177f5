"""What installing a heartbeat comes to: files, what a person must still do, and warnings."""

from dataclasses import dataclass, field

from dawnpatrol.install.generated import Generated
from state.config.cron import Cron


@dataclass(frozen=True)
class Heartbeat:
    files: list[Generated]
    steps: list[str]
    warnings: list[str]
    schedule: Cron | None = None
    """Triage's, as it will be."""
    last_steps: list[str] = field(default_factory=list)
    """Where heartbeats are joined, these follow the `steps` of all."""
