"""What a routine's file lets it read, run and send. A command's own text is left out, since it may hold a secret."""

from collections.abc import Iterator

from dawnpatrol.report.facts import PermissionFacts
from state.config.routine import Routine
from state.config.routine_tools import Tools


def permissions_of(routine: Routine) -> PermissionFacts:
    return PermissionFacts(read=tuple(_reads(routine)), run=tuple(_runs(routine)), send=tuple(_sends(routine)))


def _reads(routine: Routine) -> Iterator[str]:
    if routine.is_builtin:
        yield "CI and issues"
    elif routine.agent:
        yield "The repository's files"
    for name, source in routine.sources.items():
        yield f"The source `{name}`: " + (f"GitHub's {source.github}" if source.github else "a command")
    if routine.after:
        yield f"The output of `{routine.after}`"
    if routine.events:
        yield "Its event's payload"
    if variables := (*routine.env, *(routine.agent.env if routine.agent else ())):
        yield f"The variables {_listed(variables)}"


def _runs(routine: Routine) -> Iterator[str]:
    if routine.is_builtin:
        yield "The config's checks and fixers, in lanes"
    if routine.agent:
        yield f"The agent {routine.agent.name or 'that is a command'}, with {_tools(routine)}"
        yield f"Up to ${routine.max_cost:.2f} a run and ${routine.max_cost_per_day:.2f} a day"
    if routine.mcp:
        yield f"The servers in `{routine.mcp}`, whose tools act without approval"
    in_body = [key for key in ("run", "check") if getattr(routine, key)]
    has_source = any(source.run for source in routine.sources.values())
    unconfined = [*["when"] * bool(routine.when), *["sources"] * has_source, *([] if routine.opens_draft else in_body)]
    if routine.opens_draft:
        yield "Its body works in a throw-away checkout"
    if unconfined:
        yield f"Shell commands, which can read and do all that their user can: {_listed(tuple(unconfined))}"


def _tools(routine: Routine) -> str:
    assert routine.agent is not None
    try:
        return _listed(Tools.named(routine.tools or routine.agent.tools).rules)
    except ValueError:
        return "`tools` that are not valid"


def _sends(routine: Routine) -> Iterator[str]:
    if routine.is_builtin:
        yield "Drafts, and the inbox issue"
    how = "once a person approves" if routine.needs_approval else "without approval"
    for target in routine.deliver:
        yield f"{'A draft pull request' if target.pull_request else f'To {target.label}'}, {how}"
    if not (routine.deliver or routine.is_builtin):
        yield "Nothing: it has no target"


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))
