"""A routine's `github` sources. They are read as its run starts, so none of its commands is near the token."""

from routines.runner.context import RoutineContext
from routines.runner.inputs import RunInput
from state.config.routine import Routine


def with_github_items(context: RoutineContext, routine: Routine, run_input: RunInput) -> RunInput:
    # A subject's job has its item already.
    if run_input.item is not None or not any(source.github for source in routine.sources.values()):
        return run_input
    from routines.runner.github_sources.read import read_github_sources  # slow to import, and many have no use for it

    return run_input.but(from_github=read_github_sources(context, routine, run_input))
