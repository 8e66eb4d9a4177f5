"""Start an agent's program, the same way for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lanes.agents.environment import certificate_paths
from lanes.agents.output import as_text
from lanes.agents.protocol import Place


@dataclass(frozen=True)
class Ended:
    code: int
    stdout: str
    stderr: str
    timed_out: bool

    @property
    def killed(self) -> bool:
        """By a signal, as Python or as a shell reports it."""
        return self.code < 0 or self.code > 128


def launch(
    place: Place, command: str | Sequence[str], brief: str, env: Mapping[str, str], needs: list[Path], seconds: float
) -> Ended:
    ran = place.run(
        command,
        network=True,
        stdin=brief.encode(errors="replace"),
        env=env,
        visible=[*needs, *certificate_paths(env)],
        timeout=seconds,
    )
    return Ended(ran.code, as_text(ran.stdout), as_text(ran.stderr), ran.timed_out)


def out_of_time(title: str, seconds: float) -> str:
    return f"{title} was stopped after {seconds:.0f} s."
