"""A routine's body, when it is a prompt for an agent."""

from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.git import Repository
from lanes.agents import AgentRun, agent_for
from routines.prompting.brief import brief_for
from routines.prompting.place import open_place
from routines.prompting.tools import Tools
from routines.runner.inputs import Inputs
from state.catalog import path_of
from state.config import AgentSettings
from state.routine import Routine


def ask_agent(
    routine: Routine, inputs: Inputs, repository: Repository, deadline: Deadline, *, dollars: float
) -> AgentRun:
    """The text of a run that is `done` is the agent's whole answer."""
    if routine.agent is None:
        raise ValueError(f"The body of {routine.name} is not a prompt")
    tools = Tools.named(routine.tools or routine.agent.tools)
    settings = routine.agent.but(tools=tools.rules, env=(*routine.env, *routine.agent.env))
    brief = brief_for(routine, inputs, repository.root)
    confined = _is_confined(routine, settings, tools)
    read_only = settings.name == "codex" and not tools.edit_files
    seconds = deadline.remaining
    try:
        with open_place(
            routine, inputs.run_id, repository, deadline, confined=confined, edits=tools.edit_files
        ) as place:
            return agent_for(settings).run(place, brief, dollars=dollars, seconds=seconds, read_only=read_only)
    except OutOfTimeError:
        if deadline.remaining:  # It was interrupted.
            raise
        return AgentRun("timed-out", f"The agent was stopped after {seconds:.0f} s.")


def _is_confined(routine: Routine, settings: AgentSettings, tools: Tools) -> bool:
    if not settings.sandbox:
        return False
    why_not = sandbox.why_unavailable()
    if why_not and (settings.command is not None or not tools.only_read):
        remedy = f"Or set `sandbox: false` under `agent` in {path_of(routine.name)}, to run it unconfined."
        raise DawnpatrolError("No agent was run", f"{why_not} {remedy}")
    return why_not is None
