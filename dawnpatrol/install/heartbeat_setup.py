"""What it takes to install a heartbeat: files, steps for a person, and warnings."""

from dataclasses import dataclass, field

from dawnpatrol.install.generated import GeneratedFile
from state.config.cron import Cron


@dataclass(frozen=True)
class HeartbeatSetup:
    files: list[GeneratedFile]
    steps: list[str]
    warnings: list[str]
    schedule: Cron | None = None
    """When triage will run."""
    last_steps: list[str] = field(default_factory=list)
    """Listed after the `steps` of both workflows."""
