"""The variables that the routines and the config name, and who needs each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lanes.agents.environment import CREDENTIALS, KEY_VARIABLE
from state.config.catalog import Catalog
from state.config.project import AgentSettings, Config
from state.models.run_record import TRIAGE


@dataclass(frozen=True)
class NeededVariable:
    name: str
    users: tuple[str, ...]

    def is_met_by(self, variables: Mapping[str, str]) -> bool:
        """Check that it is set. For an agent's key, any one of that agent's credentials will do."""
        names = next((CREDENTIALS[agent] for agent, key in KEY_VARIABLE.items() if key == self.name), (self.name,))
        return any(variables.get(name, "").strip() for name in names)


def needed_variables(config: Config, catalog: Catalog, *, for_lanes: bool = True) -> list[NeededVariable]:
    named = [(name, "report_to") for target in config.report_to for name in target.variables]
    named += [(name, TRIAGE) for name in _of_agent(config.agent) if for_lanes]
    for routine in catalog.routines.values():
        delivering = (name for target in routine.deliver for name in target.variables)
        named += [(name, routine.name) for name in (*routine.env, *_of_agent(routine.agent), *delivering)]
    users: dict[str, dict[str, None]] = {}
    for name, user in named:
        users.setdefault(name, {})[user] = None
    return [NeededVariable(name, tuple(users[name])) for name in sorted(users)]


def _of_agent(agent: AgentSettings | None) -> Iterator[str]:
    if agent:
        yield from agent.env
        if agent.name:
            yield KEY_VARIABLE[agent.name]
