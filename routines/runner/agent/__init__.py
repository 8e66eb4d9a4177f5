"""Run a routine whose body is a prompt for an agent."""

import os

from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.git import Repository
from gateways.secrets import SHORTEST_SECRET
from lanes.agents import AgentExtras, AgentRun, agent_for, environment_for
from lanes.checkout.plain import PlainCheckout
from routines.runner.agent.brief import brief_for
from routines.runner.agent.connectors import connectors_for
from routines.runner.agent.files import wrong_value
from routines.runner.agent.place import open_place
from routines.runner.inputs import BodyInput
from routines.runner.working_copy import WorkingCopy
from state.config.project import AgentSettings
from state.config.routine import Routine
from state.config.routine_files import path_of
from state.config.routine_tools import Tools


def ask_agent(
    routine: Routine,
    inputs: BodyInput,
    repository: Repository,
    deadline: Deadline,
    *,
    dollars: float,
    checkout: PlainCheckout | None,
    copy: WorkingCopy | None,
) -> AgentRun:
    """Run the agent on the routine's prompt. If the run is `done`, its text is the agent's whole answer."""
    tools = tools_for(routine)
    assert routine.agent is not None
    settings = routine.agent.but(tools=tools.rules, env=_variables_for(routine, routine.agent))
    named = {name: value for name, value in environment_for((), settings.env).items() if name in settings.env}
    connectors = connectors_for(routine, tools, repository.root, named)
    brief = brief_for(routine, inputs, repository.root)
    confined, edits = _is_confined(routine, settings, tools), tools.has_editing_tool
    seconds = deadline.remaining
    try:
        with open_place(
            routine, inputs.run_id, repository, deadline, checkout, copy, confined=confined, edits=edits
        ) as place:
            agent = agent_for(settings, AgentExtras(place.scratch, connectors, place.unreadable, place.unwritable))
            # Claude Code is held to its list of tools, which `read_only` would replace.
            read_only = settings.name != "claude" and not edits
            return agent.run(place, brief, dollars=dollars, seconds=seconds, read_only=read_only)
    except OutOfTimeError:
        if deadline.remaining:  # It was interrupted.
            raise
        return AgentRun("timed-out", f"The agent was stopped after {seconds:.0f} s.")


def tools_for(routine: Routine) -> Tools:
    """Return the tools of a routine's agent, or raise if that agent cannot be given them."""
    if (agent := routine.agent) is None:
        raise ValueError(f"The body of {routine.name} is not a prompt")
    try:
        tools = Tools.named(routine.tools or agent.tools)
    except ValueError as error:
        raise wrong_value(routine, "tools", str(error)) from error
    if agent.command is not None and (routine.mcp or tools.connected):
        raise wrong_value(routine, "mcp", "A `command` agent takes no connectors. Pass the file in its own command.")
    if agent.name == "codex" and tools.beyond_codex:
        problem = f"Codex cannot be given `{tools.beyond_codex[0]}`. Remove it, or use `agent: claude`."
        raise wrong_value(routine, "tools", problem)
    return tools


def _variables_for(routine: Routine, agent: AgentSettings) -> tuple[str, ...]:
    """List the agent's variables, without a delivery's address or token under any name: it could send unapproved."""
    withheld = {name for target in routine.deliver for name in target.variables}
    secrets = [value for name in withheld if len(value := os.environ.get(name, "").strip()) >= SHORTEST_SECRET]
    named = (name for name in (*routine.env, *agent.env) if name not in withheld)
    return tuple(name for name in named if not any(secret in os.environ.get(name, "") for secret in secrets))


def _is_confined(routine: Routine, settings: AgentSettings, tools: Tools) -> bool:
    if not settings.sandbox:
        return False
    why_not = sandbox.why_unavailable()
    if why_not and (settings.command is not None or not tools.is_read_only):
        remedy = f"Or set `sandbox: false` under `agent` in {path_of(routine.name)}, to run it unconfined."
        raise DawnpatrolError("No agent was run", f"{why_not} {remedy}")
    return why_not is None
