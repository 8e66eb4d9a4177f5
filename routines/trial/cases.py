"""The cases saved beside a routine: `NAME.cases/CASE.yml` says what must hold, and `CASE.json` is the input."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict

from gateways.errors import UsageError
from gateways.files import read_text, write_atomically
from routines.runner.inputs import BodyInput
from routines.trial.input_file import read_input
from routines.trial.run_trial import Trial
from state.config.base import Names, Settings
from state.config.project import MAX_CONFIG_BYTES
from state.config.routine import checked_name
from state.config.routine_files import cases_folder
from state.config.yaml_file import load_yaml

_NEW_CASE = """\
# The input is in {name}.json. Say what must hold:
status: done
# output:
#   has: [words that it must hold]
#   lacks: [words that it must not]
# patch:
#   has: ["+an added line"]
#   lacks: [a/path/to/leave/alone]
"""


def _patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise ValueError(f"Give regular expressions ({error})") from error
    return patterns


def _project_path(name: str) -> str:
    path = PurePosixPath(name)
    if "\0" in name or path.is_absolute() or not path.parts or {"..", ".git"} & {part.lower() for part in path.parts}:
        raise ValueError("Give a path from the repository's root, outside .git")
    return path.as_posix()


class TextRules(Settings):
    model_config = ConfigDict(str_strip_whitespace=False)

    has: Names = ()
    lacks: Names = ()
    matches: Annotated[Names, AfterValidator(_patterns)] = ()
    empty: bool | None = None

    def faults(self, what: str, text: str) -> Iterator[str]:
        if self.empty is not None and self.empty == bool(text.strip()):
            yield f"The {what} is {'not ' if self.empty else ''}empty."
        yield from (f"The {what} lacks {wanted!r}." for wanted in self.has if wanted not in text)
        yield from (f"The {what} has {unwanted!r}." for unwanted in self.lacks if unwanted in text)
        yield from (f"The {what} does not match {each!r}." for each in self.matches if not re.search(each, text, re.M))


class CaseFile(Settings):
    model_config = ConfigDict(str_strip_whitespace=False)

    files: dict[Annotated[str, AfterValidator(_project_path)], str] = {}
    """Laid over the project first."""
    status: Literal["done", "silent", "failed"] = "done"
    output: TextRules = TextRules()
    patch: TextRules = TextRules()

    def faults(self, trial: Trial) -> list[str]:
        if trial.run.status != self.status:
            why = " ".join(trial.run.errors) or trial.run.reason
            return [f"It ended as {trial.run.status}, not {self.status}. {why}".rstrip()]
        # A line that the patch only shows as context is not one that it holds.
        changes = "\n".join(line for line in trial.patch.split("\n") if not line.startswith((" ", "@@", "index ")))
        return [*self.output.faults("output", trial.output or ""), *self.patch.faults("patch", changes)]


@dataclass(frozen=True)
class Case:
    name: str
    input: BodyInput
    expected: CaseFile


def load_cases(root: Path, routine: str, chosen: Collection[str] = ()) -> list[Case]:
    """Load all of a routine's cases, or the chosen ones."""
    folder = cases_folder(routine)
    listed = [file for file in sorted((root / folder).glob("*")) if not file.name.startswith(".")]
    files = {file.stem: file for file in listed if file.suffix.lower() in (".yml", ".yaml")}
    for file in listed:
        if file.suffix == ".json" and file.stem not in files:
            raise UsageError(f"{folder / file.name} has no {file.stem}.yml", "Write there what must hold.")
        if file.suffix.lower() in (".yml", ".yaml") and files[file.stem] != file:
            raise UsageError(f"{folder} has two files for the case `{file.stem}`", "Keep one.")
    if not files:
        remedy = f"Write {folder}/CASE.yml, or save a run's input with `dawnpatrol eval {routine} --save last`."
        raise UsageError(f"`{routine}` has no cases", remedy)
    if unknown := [name for name in chosen if name not in files]:
        raise UsageError(f"`{routine}` has no case `{unknown[0]}`", f"Its cases are: {', '.join(files)}.")
    return [_load(file, root) for name, file in files.items() if not chosen or name in chosen]


def _load(file: Path, root: Path) -> Case:
    expected = load_yaml(read_text(file, "case", MAX_CONFIG_BYTES), CaseFile, file.relative_to(root).as_posix())
    has_input = file.with_suffix(".json").exists()
    given = read_input(file.with_suffix(".json")) if has_input else BodyInput(routine="", run_id="")
    return Case(file.stem, given, expected)


def save_case(root: Path, routine: str, name: str, given: BodyInput) -> list[Path]:
    """Write a new case, and return its files."""
    try:
        checked_name(name)
    except ValueError as error:
        raise UsageError(f"A case cannot be called {name!r}", f"{error}.") from error
    paths = [cases_folder(routine) / f"{name}{suffix}" for suffix in (".json", ".yml", ".yaml")]
    if taken := [path for path in paths if (root / path).exists()]:
        raise UsageError(f"{taken[0]} is there already", "Give the new case another name, with --case.")
    content = given.model_dump(exclude={"routine", "run_id"}, exclude_defaults=True)
    (root / paths[0]).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(root / paths[1], _NEW_CASE.format(name=name))
    write_atomically(root / paths[0], json.dumps(content, indent=2, ensure_ascii=False) + "\n")
    return paths[:2]
