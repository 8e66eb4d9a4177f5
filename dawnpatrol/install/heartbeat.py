"""What installing a heartbeat comes to: files, what a person must still do, and warnings."""

from dataclasses import dataclass

from dawnpatrol.install.generated import Generated
from state.cron import Cron


@dataclass(frozen=True)
class Heartbeat:
    files: list[Generated]
    steps: list[str]
    warnings: list[str]
    schedule: Cron | None = None
    """Triage's, as it will be."""
