"""Which variables each job of a workflow is given. A job can read every secret that it names, and no other."""

import re

from lanes.agents.environment import CREDENTIALS, ENDPOINT, KEY_VARIABLE
from state.config.catalog import Catalog
from state.config.delivery_target import DeliveryTarget
from state.config.project import Config
from state.config.routine import Routine
from state.models.run_record import TRIAGE

READ_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
"""In a routine's `env`, these stand for its job's read-only token."""
_WRITE_TOKEN = "DAWNPATROL_TOKEN"
_SET_BY_RUNNER = re.compile(r"(?i)PATH|HOME|CI|LANG|LANGUAGE|USER|SHELL|(GITHUB|RUNNER|ACTIONS)_\w*")


def for_triage(catalog: Catalog, config: Config) -> list[str]:
    triage = catalog.routines.get(TRIAGE)
    return _variables_of([*config.report_to, *(triage.deliver if triage and triage.is_builtin else ())])


def for_delivery(catalog: Catalog, config: Config) -> list[str]:
    """List the delivery variables of every routine and of triage, which share one queue."""
    return _variables_of([*config.report_to, *(t for routine in catalog.routines.values() for t in routine.deliver)])


def for_body(routine: Routine, delivery: list[str]) -> tuple[list[str], list[str]]:
    """Split a routine's variables into those its job gets, and those withheld because they could write or send."""
    agent = routine.agent
    key = [KEY_VARIABLE[agent.name], *other_logins(agent.name)] if agent and agent.name else []
    named = _settable([*key, *routine.env, *(agent.env if agent else ())])
    # A secret's name ignores case.
    forbidden = {_WRITE_TOKEN, *map(str.upper, delivery)}
    wanted = [name for name in named if name.upper() not in READ_TOKENS]
    return [n for n in wanted if n.upper() not in forbidden], [n for n in wanted if n.upper() in forbidden]


def other_logins(agent: str) -> list[str]:
    """List what an agent can use in place of its usual key, and its gateway's address. None of them has to be set."""
    return [*(name for name in CREDENTIALS[agent] if name != KEY_VARIABLE[agent]), ENDPOINT[agent]]


def step_to_add(name: str, user: str) -> str:
    return (
        f"Add the repository secret {name} for {user}: `gh secret set {name}` (`gh variable set` if it is no secret)."
    )


def _variables_of(targets: list[DeliveryTarget]) -> list[str]:
    return _settable([name for target in targets for name in target.variables])


def _settable(names: list[str]) -> list[str]:
    is_name = re.compile(r"[A-Za-z_]\w*", re.ASCII).fullmatch
    return list({n.upper(): n for n in names if is_name(n) and not _SET_BY_RUNNER.fullmatch(n)}.values())
