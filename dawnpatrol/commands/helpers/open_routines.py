from dawnpatrol.commands.helpers.options import open_workspace
from routines.runner.context import RoutineContext
from routines.runner.recover import recover


def open_routines(repo: str | None, *, local: bool) -> RoutineContext:
    """Open the routines' state, and end the runs that a crash left open."""
    context = RoutineContext.open(open_workspace(repo, local=local))
    recover(context)
    return context
