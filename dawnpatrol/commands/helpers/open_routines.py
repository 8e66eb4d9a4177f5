"""How the commands about routines begin."""

from pathlib import Path

from dawnpatrol.commands.helpers.options import open_workspace
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.git import Repository
from routines.runner.context import RoutineContext
from routines.runner.recovery import recover

_SECONDS_TO_FIND = 60


def open_desk(repo: str | None, *, local: bool) -> RoutineContext:
    workspace, _ = open_workspace(repo, local=local)
    desk = RoutineContext.open(workspace)
    recover(desk)
    return desk


def repository_here() -> Repository:
    """For the commands about tasks, which must work also while the config is broken."""
    if repository := Repository.find(Path.cwd(), Deadline(_SECONDS_TO_FIND)):
        return repository
    raise UsageError(f"{Path.cwd()} is not in a git repository, where tasks and runs are kept", "Run it in a checkout.")
