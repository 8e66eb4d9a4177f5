"""Check the config, the repository, the stored state, and this machine's agent and sandbox."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, from_error, ok, problem, unknown
from gateways import sandbox
from lanes.agents import agent_for
from state.config.project import CONFIG_PATH


def check_config(context: DoctorContext) -> CheckResult:
    context.config.get()
    found = [path for path in (CONFIG_PATH, CONFIG_PATH.with_suffix(".yaml")) if (context.root / path).exists()]
    if len(found) > 1:
        return problem(f"{found[1]} is ignored, because {found[0]} exists.", "Keep one of them.")
    return ok(f"{found[0]} is valid." if found else f"There is no {CONFIG_PATH}, so the defaults apply.")


def check_repository(context: DoctorContext) -> CheckResult:
    repository = context.repository.get()
    if repository.git.commit_of("HEAD") is None and not repository.git.branches():
        return problem("This repository has no commits, so there is nothing to cut lanes from.", "Commit first.")
    return ok(f"{repository.root} is a git checkout.")


def check_origin(context: DoctorContext) -> CheckResult:
    if context.is_local:
        cause, remedy = context.why_local()
        return unknown(f"GitHub is not in use, because {cause}. Triage runs your tests here instead.", remedy)
    context.origin.get()
    return ok("git can read from origin.")


def check_state(context: DoctorContext) -> CheckResult:
    stored = context.state.get()
    if stored.commit.id is None:
        return ok("There is none yet. The first run makes it.")
    context.routine_state.get()
    state = stored.state
    return ok(f"It is readable. Live findings: {len(state.ledger.live)}; runs: {len(state.runs)}.")


def check_agent(context: DoctorContext) -> CheckResult:
    settings = context.config.need().agent
    if settings is None:
        return ok("None is configured, so none is needed.")
    if why_not := agent_for(settings).why_not_ready():
        return from_error("problem", f"On this machine: {why_not}")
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
    found = from_error("problem", why_not)
    effect = "No agent will run here." if config and config.agent else "Lanes here run your code unconfined."
    return problem(f"{found.detail} {effect}", found.remedy)
