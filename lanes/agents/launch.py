"""Start an agent's program, the same way for each."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lanes.agents.environment import certificate_paths
from lanes.agents.protocol import Workdir
from lanes.checkout import CommandResult


def launch(
    workdir: Workdir,
    command: str | Sequence[str],
    brief: str,
    env: Mapping[str, str],
    needs: list[Path],
    seconds: float,
) -> CommandResult:
    visible = [*needs, *certificate_paths(env)]
    stdin = brief.encode(errors="replace")
    return workdir.run(command, network=True, stdin=stdin, env=env, visible=visible, timeout=seconds)


def out_of_time(title: str, seconds: float) -> str:
    return f"{title} was stopped after {seconds:.0f} s."
