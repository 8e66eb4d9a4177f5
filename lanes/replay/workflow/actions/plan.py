"""What stands for an action in a replay."""

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.job import ReadFile


@dataclass(frozen=True)
class ActionPlan:
    tools: tuple[ToolRequest, ...] = ()
    script: str = ""
    """Bash, run with `-e` once the tools are on PATH. It may write to `GITHUB_PATH` and `GITHUB_ENV`."""
    working_directory: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    """Set for the script and for all later steps."""
    outputs: Mapping[str, str] = field(default_factory=dict)
    submodules: bool = False
    install: str = ""
    """Bash that puts a check's program on PATH. It runs before `script`, as set-up, and so with the network."""
    needs: tuple[str, ...] = ()
    """What these inputs ask for that a replay cannot have."""


@dataclass(frozen=True)
class Call:
    """One use of an action."""

    ref: str
    """What follows the `@`."""
    inputs: Mapping[str, str]
    """With names in lower case."""
    read_file: ReadFile

    @property
    def version(self) -> str:
        """The release that `ref` names in full, for an action that lives in its program's repository."""
        return self.ref if re.fullmatch(r"v?\d+\.\d+\.\d+", self.ref) else ""

    def get(self, name: str, default: str = "") -> str:
        return self.inputs.get(name, "").strip() or default

    def is_on(self, name: str, default: bool = False) -> bool:
        return self.get(name, str(default)).lower() == "true"

    def words(self, name: str, default: str = "") -> list[str]:
        """Split an input that holds arguments, as a shell would, but with nothing expanded."""
        try:
            return shlex.split(self.get(name, default))
        except ValueError:
            return self.get(name, default).split()

    def options(self, **flags: str) -> list[str]:
        """Turn each named input that is set into its flag and its value."""
        return [word for name, flag in flags.items() if self.get(name) for word in (flag, self.get(name))]

    def read(self, *parts: str) -> str | None:
        path = posixpath.normpath(posixpath.join(*parts))
        text = None if path.startswith(("/", "../")) else self.read_file(path)
        return text and text.removeprefix("\ufeff")


Planner = Callable[[Call], ActionPlan]
