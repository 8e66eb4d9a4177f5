"""Plan what a replay does in place of each action that it knows."""

from collections.abc import Mapping

from lanes.replay.workflow.actions.checks import CHECKS
from lanes.replay.workflow.actions.installers import INSTALLERS
from lanes.replay.workflow.actions.passed_over import is_passed_over
from lanes.replay.workflow.actions.plan import ActionPlan, Call
from lanes.replay.workflow.actions.setup import SETUPS
from lanes.replay.workflow.job import ReadFile

__all__ = ["ActionPlan", "action_name", "is_check_or_unknown", "plan_action"]


def action_name(uses: str) -> str:
    return uses.partition("@")[0].lower().rstrip("/")


def is_check_or_unknown(name: str) -> bool:
    return name not in SETUPS and name not in INSTALLERS and not is_passed_over(name)


def plan_action(uses: str, inputs: Mapping[str, str], read_file: ReadFile) -> ActionPlan | None:
    """Plan an action whose inputs are already expanded. An unknown one gives None."""
    name = action_name(uses)
    if planner := SETUPS.get(name) or INSTALLERS.get(name) or CHECKS.get(name):
        return planner(Call(uses.partition("@")[2], {key.lower(): value for key, value in inputs.items()}, read_file))
    return ActionPlan(outputs={"cache-hit": "false"}) if is_passed_over(name) else None
