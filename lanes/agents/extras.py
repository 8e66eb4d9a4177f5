"""What a routine gives its agent beyond the settings: connectors, and paths to stay away from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lanes.agents.installs import files_named_by
from lanes.checkout.toolchains import installation_of


@dataclass(frozen=True)
class Connector:
    """An MCP server: a `command`, or else a `url`. Its variables are filled in."""

    name: str
    transport: str
    tools: tuple[str, ...] | None
    """The ones that may be called. None for all."""
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class AgentExtras:
    folder: Path
    """Private, and open to the agent. Connectors go in a file there, since the process list would show their keys."""
    connectors: Sequence[Connector] = ()
    unreadable: Sequence[str] = ()
    """Relative to the working directory. For agents whose own tools can keep to this without a sandbox."""
    unwritable: Sequence[str] = ()

    @property
    def needs(self) -> list[Path]:
        """What a sandbox must show for the connectors to start."""
        named = files_named_by((word for server in self.connectors for word in (server.command, *server.args)), {})
        programs = [Path(server.command) for server in self.connectors if server.command.startswith("/")]
        return [*named, *(path for program in programs for path in installation_of(program))]
