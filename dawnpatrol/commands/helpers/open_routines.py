"""How the commands about routines begin."""

from pathlib import Path

from dawnpatrol.commands.helpers.options import open_workspace
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.git import Repository
from routines.runner.context import RoutineContext
from routines.runner.recover import recover

_SECONDS_TO_FIND = 60


def open_routines(repo: str | None, *, local: bool) -> RoutineContext:
    workspace = open_workspace(repo, local=local)
    context = RoutineContext.open(workspace)
    recover(context)
    return context


def repository_here() -> Repository:
    """For the commands about tasks, which must work also while the config is broken."""
    if repository := Repository.find(Path.cwd(), Deadline(_SECONDS_TO_FIND)):
        return repository
    raise UsageError(f"{Path.cwd()} is not in a git repository, where tasks and runs are kept", "Run it in a checkout.")
