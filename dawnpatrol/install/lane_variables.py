"""Which of the config's variables the work and verify jobs are given, and why the others are not."""

import re
from dataclasses import dataclass

from dawnpatrol.install.job_variables import other_logins, step_to_add
from gateways.secrets import may_be_secret
from lanes.agents.environment import CLOUDS, KEY_VARIABLE, names_github_token
from lanes.checkout.variables import is_kept_from_tests
from state.config.project import Config
from state.markup import printable

# These reach a job by themselves, and naming one in the workflow would blank it.
_SET_BY_RUNNER = re.compile(
    r"PATH|HOME|CI|LANG|USER|SHELL|(GITHUB|RUNNER|ACTIONS)_\w*|JAVA_HOME\w*|GOROOT\w*|ANDROID_(HOME|SDK_ROOT|NDK\w*)"
    r"|CHROME_BIN|\w+WEBDRIVER"
)


@dataclass(frozen=True)
class LaneVariables:
    work: list[str]
    verify: list[str]
    steps: list[str]
    warnings: list[str]


def lane_variables(config: Config, agent: str | None, delivery: list[str]) -> LaneVariables:
    named_by_agent = config.agent.env if config.agent else ()
    agents_secrets = {name.upper() for name in named_by_agent if may_be_secret(name)}
    passed: dict[str, list[str]] = {"agent.env": [], "test_env": []}
    warnings = []
    for key, names in (("agent.env", named_by_agent), ("test_env", config.test_env)):
        for name in names:
            reason = _why_withheld(name, delivery)
            if not reason and key == "test_env":
                reason = _why_kept_from_tests(name, agents_secrets)
            if reason:
                warnings.append(f"`{key}` names {printable(name)}, but the workflow does not pass it on: {reason}.")
            elif not _SET_BY_RUNNER.fullmatch(name):
                passed[key].append(name)
    logins = [KEY_VARIABLE[agent], *other_logins(agent)] if agent else []
    steps = [_step_for_key(agent)] if agent and not set(CLOUDS) & set(named_by_agent) else []
    steps += [step_to_add(name, f"`{key}`") for key, names in passed.items() for name in names if name not in logins]
    work = _once_each([*logins, *passed["agent.env"], *passed["test_env"]])
    return LaneVariables(work, _once_each(passed["test_env"]), steps, warnings)


def _why_withheld(name: str, delivery: list[str]) -> str | None:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return "a workflow must name each variable, so write out the names in place of a pattern"
    if names_github_token(name) or name.upper() in map(str.upper, delivery):
        return "with it, a lane could write or send"
    if name.upper() == "LANE" or name.upper().startswith("DAWNPATROL_"):
        return "the workflow keeps that name for itself, so choose another"
    return None


def _why_kept_from_tests(name: str, agents_secrets: set[str]) -> str | None:
    if is_kept_from_tests(name.upper()):
        return "tests never see GitHub's variables, or a model's"
    if name.upper() in agents_secrets:
        return (
            "`agent.env` names it too, and the verify job holds no secret of the agent's. Give tests one of their own"
        )
    return None


def _step_for_key(agent: str) -> str:
    key = KEY_VARIABLE[agent]
    other = " For a subscription, set CLAUDE_CODE_OAUTH_TOKEN in its place." if agent == "claude" else ""
    return f"Add the repository secret {key}: `gh secret set {key}`.{other}"


def _once_each(names: list[str]) -> list[str]:
    """Drop repeats. GitHub ignores the case of a name."""
    return list({name.upper(): name for name in names}.values())
