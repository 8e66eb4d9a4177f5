"""Read a job's steps, and those of the local actions that they use."""

import posixpath
from collections.abc import Mapping

from gateways.errors import UsageError
from lanes.replay.workflow.document import Table, items, leaves, load_document, table, texts
from lanes.replay.workflow.expressions import as_template, references
from lanes.replay.workflow.expressions.values import to_text
from lanes.replay.workflow.job import Composite, ReadFile, Step
from lanes.replay.workflow.names import first_line
from state.config.yaml_file import MAX_CHARACTERS

MAX_NESTING = 10
MAX_STEPS = 1_000
"""In one job, with those of its local actions."""
_LEAST_CHARACTERS = 200
"""What a step counts as before its text, since even an empty one takes time to look at."""


def local_path(uses: str) -> str | None:
    """Return the path that a `uses` names in this repository, if it names one."""
    return posixpath.normpath(uses[2:].lstrip("/")) if uses.startswith(("./", "$/")) else None


class StepReader:
    """Reads the steps of one job."""

    def __init__(self, read_file: ReadFile, place: str) -> None:
        self._read_file = read_file
        self._place = place
        self._count = 0
        self.characters = 0
        self._actions: dict[str, Table] = {}

    def read(self, steps: object, defaults: Mapping[str, str], depth: int = 0) -> tuple[Step, ...]:
        """Read a list of steps. Those of a `parallel` group come one after the other."""
        found: list[Step] = []
        for step in map(table, items(steps)):
            if "parallel" in step:
                found += self.read(step["parallel"], defaults, depth)
            elif "run" in step or not step.keys() & {"wait", "wait-all", "cancel"}:
                found.append(self._step(step, defaults, depth))
        return tuple(found)

    def _step(self, step: Table, defaults: Mapping[str, str], depth: int) -> Step:
        self._count += 1
        if self._count > MAX_STEPS or depth > MAX_NESTING:
            limits = f"over {MAX_STEPS:,} steps, or actions that nest over {MAX_NESTING} deep"
            raise UsageError(f"{self._place} has {limits}", "Check that no action uses itself.")
        if ("run" in step) == ("uses" in step):
            raise UsageError(f"{self._place} has a step without exactly one of `run` and `uses`", "Give it one.")
        self._take_in([as_template(to_text(step.get("if"))), *leaves(step), *defaults.values()])
        text = texts(step)
        run, uses = text.get("run"), text.get("uses", "").strip()
        shell, directory = (text.get(key) or defaults.get(key, "") for key in ("shell", "working-directory"))
        name = text.get("name") or "Run " + (uses or run or "").lstrip()
        return Step(
            name=first_line(name),
            written_name=name,
            id=text.get("id", ""),
            condition=text.get("if", ""),
            run=run,
            shell="" if uses else shell,
            working_directory="" if uses else directory,
            uses=uses,
            inputs=texts(step.get("with")),
            env=texts(step.get("env")),
            continue_on_error=text.get("continue-on-error") or "false",
            composite=self._composite(folder, depth) if (folder := local_path(uses)) else None,
            in_background=step.get("background") is True,
        )

    def _take_in(self, written: list[str]) -> None:
        """Count the text, and refuse a malformed expression now, as GitHub does."""
        self.characters += _LEAST_CHARACTERS + sum(map(len, written))
        if self.characters > MAX_CHARACTERS:
            raise UsageError(f"{self._place} has over {MAX_CHARACTERS:,} characters in its steps", "Split it.")
        for text in written:
            references(text)

    def _composite(self, folder: str, depth: int) -> Composite | None:
        if folder not in self._actions:
            self._actions[folder] = self._load(folder)
        action = self._actions[folder]
        runs = table(action.get("runs"))
        if to_text(runs.get("using")).lower() != "composite":
            return None
        self._take_in(leaves([action.get("outputs"), _each("default", action.get("inputs"))]))
        return Composite(
            path=folder,
            default_inputs=_each("default", action.get("inputs")),
            steps=self.read(runs.get("steps"), {}, depth + 1),
            outputs=_each("value", action.get("outputs")),
        )

    def _load(self, folder: str) -> Table:
        for name in ("action.yml", "action.yaml"):
            path = posixpath.normpath(f"{folder}/{name}")
            if not path.startswith("../") and (text := self._read_file(path)) is not None:
                return load_document(text, path)
        return {}


def _each(key: str, declared: object) -> dict[str, str]:
    return {name: to_text(table(spec).get(key)) for name, spec in table(declared).items()}
