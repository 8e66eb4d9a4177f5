"""How the tool that runs the check is offered to an agent."""

from dataclasses import dataclass
from pathlib import Path

from gateways.check_server import PYTHON
from lanes.agents.extras import Connector
from lanes.checkout.toolchains import installation_of

SERVER, TOOL = "dawnpatrol", "run_check"
VARIABLE = "DAWNPATROL_CHECK"
"""Names the program for a `command` agent."""


@dataclass(frozen=True)
class CheckTool:
    program: Path

    @property
    def connector(self) -> Connector:
        return Connector(SERVER, "stdio", (TOOL,), command=str(self.program), args=("--mcp", TOOL))

    @property
    def needs(self) -> list[Path]:
        """What a sandbox must show for the program to start."""
        return [self.program.parent, *installation_of(PYTHON)]
