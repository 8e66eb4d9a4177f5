"""What every agent offers, and how its program is started in a working directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from gateways.message import edit_keeping_positions
from gateways.secrets import redact
from lanes.agents.environment import files_in, with_login_file
from lanes.checkout import CommandResult

AgentStop = Literal["done", "turn-cap", "cost-cap", "timed-out", "crashed", "unavailable"]


class Workdir(Protocol):
    """A folder, and a way to run a program there with a clean environment."""

    @property
    def path(self) -> Path: ...

    def run(
        self,
        command: str | Sequence[str],
        *,
        network: bool = ...,
        stdin: bytes = ...,
        env: Mapping[str, str] | None = ...,
        visible: Sequence[Path] = ...,
        timeout: float | None = ...,
    ) -> CommandResult: ...


@dataclass(frozen=True)
class AgentRun:
    stop: AgentStop
    """`unavailable` is no fault of the finding's, so it is a failed run and not an attempt."""
    text: str = ""
    """Its answer, or the error."""
    cost: float | None = None
    """US dollars, only where the agent measured them."""

    def __post_init__(self) -> None:
        # JSON can hold half a surrogate pair, which no encoder accepts.
        object.__setattr__(
            self, "text", edit_keeping_positions(self.text, lambda text: redact(text.encode(errors="replace").decode()))
        )


class Agent(Protocol):
    def why_not_ready(self) -> str | None:
        """Return the cause and the remedy, without starting anything."""

    def run(
        self, workdir: Workdir, brief: str, *, dollars: float, seconds: float, read_only: bool = False
    ) -> AgentRun: ...


def launch(
    workdir: Workdir, command: str | list[str], brief: str, env: Mapping[str, str], needs: list[Path], seconds: float
) -> CommandResult:
    stdin = brief.encode(errors="replace")
    with with_login_file(env) as env:
        visible = [*needs, *files_in(env)]
        return workdir.run(command, network=True, stdin=stdin, env=env, visible=visible, timeout=seconds)


def timed_out(title: str, seconds: float, cost: float | None = None) -> AgentRun:
    return AgentRun("timed-out", f"{title} was stopped after {seconds:.0f} s.", cost)
