"""The variables that the routines and the config name, and who needs each."""

from collections.abc import Mapping

from lanes.agents.environment import CREDENTIALS, KEY_VARIABLE
from state.config.catalog import Catalog
from state.config.project import AgentSettings, Config
from state.models.run_record import TRIAGE


def needed_variables(config: Config, catalog: Catalog, *, for_lanes: bool = True) -> dict[str, list[str]]:
    named = [(name, "report_to") for target in config.report_to for name in target.variables]
    named += [(name, TRIAGE) for name in _of_agent(config.agent) if for_lanes]
    for routine in catalog.routines.values():
        delivering = (name for target in routine.deliver for name in target.variables)
        named += [(name, routine.name) for name in (*routine.env, *_of_agent(routine.agent), *delivering)]
    return {name: list(dict.fromkeys(user for n, user in named if n == name)) for name in sorted(dict(named))}


def is_set(name: str, variables: Mapping[str, str]) -> bool:
    """Check that a variable is set. For an agent's key, any one of that agent's credentials will do."""
    accepted = next((CREDENTIALS[agent] for agent, key in KEY_VARIABLE.items() if key == name), (name,))
    return any(variables.get(each, "").strip() for each in accepted)


def _of_agent(agent: AgentSettings | None) -> list[str]:
    return [*agent.env, *([KEY_VARIABLE[agent.name]] if agent.name else [])] if agent else []
