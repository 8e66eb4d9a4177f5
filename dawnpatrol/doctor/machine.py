"""The agent and the sandbox, on this machine."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, explained, ok, problem, unknown
from gateways import sandbox
from lanes.agents import agent_for


def check_agent(context: DoctorContext) -> CheckResult:
    settings = context.config.need().agent
    if settings is None:
        return ok("None is configured, so none is needed.")
    if why_not := agent_for(settings).why_not_ready():
        return explained("problem", f"On this machine: {why_not}")
    if settings.command is not None:
        return unknown("Its program may come from `setup` or the checkout, so only a lane can tell whether it starts.")
    return ok(f"{settings.name} is on PATH here, and its credentials are set. It was not started, nor were they tried.")


def check_sandbox(context: DoctorContext) -> CheckResult:
    config = context.config.or_none()
    if config and config.agent and not config.agent.sandbox:
        return ok("`agent.sandbox` is false, so none is needed: the agent and its lane run unconfined.")
    why_not = sandbox.why_unavailable()
    if why_not is None:
        return ok("bubblewrap starts a sandbox on this machine.")
    found = explained("problem", why_not)
    effect = "No agent will run here." if config and config.agent else "Lanes here run your code unconfined."
    return problem(f"{found.detail} {effect}", found.remedy)
