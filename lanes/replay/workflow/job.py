"""A workflow's job, in one cell of its matrix. Text in a step still holds its expressions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lanes.replay.workflow.document import Table, table

ReadFile = Callable[[str], str | None]
"""Returns the text of a file at one commit, by its path from the repository's root, or None."""


@dataclass(frozen=True)
class Step:
    name: str
    """As GitHub lists it, such as `Run pytest` for a step that has no name."""
    id: str = ""
    condition: str = ""
    run: str | None = None
    shell: str = ""
    """This and `working_directory` include the job's and the workflow's `defaults`."""
    working_directory: str = ""
    uses: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    continue_on_error: str = "false"
    composite: "Composite | None" = None
    """The local action that `uses` names."""
    written_name: str = ""
    """`name` before its expressions were filled in, and before it was cut to one line."""
    in_background: bool = False


@dataclass(frozen=True)
class Composite:
    path: str
    """Its folder, from the repository's root."""
    default_inputs: Mapping[str, str]
    steps: tuple[Step, ...]
    outputs: Mapping[str, str]


@dataclass(frozen=True)
class Job:
    workflow: str
    """The file's name, such as `ci.yml`. For a job of a reusable workflow, this and `id` are the caller's."""
    id: str
    name: str
    """As GitHub lists it, such as `test (3.12)` or `caller / test`."""
    runs_on: tuple[str, ...]
    contexts: Mapping[str, object]
    """What expressions see before any step has run: `matrix`, `strategy`, `inputs`, `github`, `runner` and so on."""
    env: Mapping[str, str]
    """The workflow's and the job's, with expressions filled in."""
    steps: tuple[Step, ...]
    needs: tuple[str, ...] = ()
    """What the job as a whole needs and a replay cannot have, such as `the service postgres`."""
    withheld: Mapping[str, str] = field(default_factory=dict)
    """The values that a replay leaves empty, such as `env.TOKEN` or `inputs.version`, each with what it would need."""
    other_names: tuple[str, ...] = ()
    """Patterns for what else GitHub may list it as. An expression in one stands for any text."""
    events: tuple[str, ...] = ()
    """Every event of its workflow that can start a run on the default branch."""
    has_outputs: bool = False

    @property
    def github(self) -> Table:
        return table(self.contexts.get("github"))

    @property
    def workflow_title(self) -> str:
        return str(self.github["workflow"])
