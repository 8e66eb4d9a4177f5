"""The options that several commands share, and opening the repository that they name."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gateways.clock import Deadline
from gateways.errors import UsageError
from state.config.durations import parse_duration
from state.config.project import Config, load_config
from state.config.routine_files import routine_files

if TYPE_CHECKING:
    from gateways.git import Repository
    from routines.core.workspace import Workspace

_SECONDS_TO_START = 60
FILE_OR_STDIN = click.Path(path_type=Path, allow_dash=True)
FOLDER = click.Path(path_type=Path, file_okay=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object; progress goes to stderr.")
repo_option = click.option("--repo", metavar="OWNER/NAME", help="The GitHub repository, if origin does not say.")
_local_option = click.option("--local", is_flag=True, help="Do not use GitHub, even if a repository is known.")
issues_option = click.option(
    "--issues", "issues_file", type=FILE_OR_STDIN, help="Read issues from a JSON or JSON Lines file."
)
out_option = click.option("--out", type=FOLDER, required=True, help="The folder to upload.")


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --repo, --local and --json."""
    return repo_option(_local_option(json_option(command)))


class DurationType(click.ParamType[float]):
    name = "duration"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return parse_duration(value)
        except ValueError as error:
            self.fail(f"{value!r}. {error}.", param, ctx)


class DollarsType(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(dollars := float(super().convert(value, param, ctx))):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return dollars


def open_workspace(
    repo: str | None, *, local: bool, token_needed: bool = True, clone_needed: bool = True, **overrides: Any
) -> "Workspace":
    """Open the workspace here. `overrides` are flags that stand for config keys; None means not given.

    A command that needs no clone, run in a folder with neither a clone nor a config, takes the config from GitHub.
    """
    from routines.core.workspace import Workspace, find_repository  # slow to import, and `explain` has no use for it

    deadline = Deadline(_SECONDS_TO_START)
    repository = find_repository(deadline)
    flags = {key: value for key, value in overrides.items() if value is not None}
    config = load_config(repository.root if repository else Path.cwd()).but(**flags)
    workspace = Workspace.open(
        repository, config.but(github=False) if local else config, deadline, repo, token_needed=token_needed
    )
    if workspace.github and not repository and not clone_needed:
        from routines.core.without_clone import CONFIG_PATHS, read_config

        if not any(path.exists() for path in CONFIG_PATHS):
            workspace = replace(workspace, config=read_config(workspace.github).but(**flags))
    return workspace.within(workspace.config.max_duration)


def repository_here() -> "Repository":
    """Find the repository around the current folder, without reading the config, which may be broken."""
    from gateways.git import Repository  # slow to import, and `explain` has no use for it

    if repository := Repository.find(Path.cwd(), Deadline(_SECONDS_TO_START)):
        return repository
    raise UsageError(f"{Path.cwd()} is not in a git repository", "Run it in a checkout of your project.")


def config_here() -> Config:
    """Load the config without git, for commands that need no repository."""
    return load_config(_root_here())


def routine_named(typed: str) -> str:
    """Take a routine's name, or the path of its file as a shell completes it."""
    return typed.rpartition("/")[2].removesuffix(".md")


def routine_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Complete a routine's name in the shell. It parses no file, since it must be quick and cannot show an error."""
    from state.models.run_record import TRIAGE  # slow to import, and `explain` has no use for it

    names = {TRIAGE, *(file.stem for file in routine_files(_root_here()))}
    return sorted(name for name in names if name.startswith(typed))


def _root_here() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
