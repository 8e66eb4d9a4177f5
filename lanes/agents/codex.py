"""Codex, through `codex exec`.

It has no cap on turns or cost, so only time limits it. It reads files only through its shell tool, which therefore
stays on, inside Codex's own sandbox.
"""

import json
from typing import Any

from gateways.clock import Deadline
from lanes.agents.environment import ENDPOINT, credential_in, environment_for, no_key
from lanes.agents.installs import find_program, install_of, install_remedy, not_installed
from lanes.agents.launch import launch, out_of_time
from lanes.agents.outages import api_outage
from lanes.agents.output import json_lines, last_words
from lanes.agents.protocol import AgentRun, Place, Ran
from state.config import AgentSettings

_NAME, _TITLE = "codex", "Codex"
_DEFAULT_ENDPOINT = "https://api.openai.com/v1"
_RETRIES = 2
_SANDBOX_REMEDY = (
    "It needs user namespaces, also inside ours: on Ubuntu, "
    "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; in a container, a profile that permits them."
)
_FLAGS = ("exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check")
_FEATURES_OFF = ("hooks", "plugins", "apps", "sleep_tool", "shell_snapshot", "unbounded_connection_retries")
_CONFIG: dict[str, object] = {
    "approval_policy": "never",
    "web_search": "disabled",
    # Without this, the commands that it runs see the key.
    "shell_environment_policy.inherit": "core",
    "allow_login_shell": False,
    "sandbox_workspace_write.exclude_slash_tmp": True,
    "sandbox_workspace_write.exclude_tmpdir_env_var": True,
    # Sub-agents would multiply a cost that nothing measures.
    "agents.enabled": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "check_for_update_on_startup": False,
    **{f"features.{feature}": False for feature in _FEATURES_OFF},
}


class Codex:
    reports_cost = False

    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings

    def why_not_ready(self) -> str | None:
        if find_program(_NAME) is None:
            return not_installed(_NAME)
        return None if credential_in(self._environment(), _NAME) else no_key(_NAME, _TITLE)

    def run(self, place: Place, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        program, env = find_program(_NAME), self._environment()
        key = credential_in(env, _NAME)
        if program is None:
            return AgentRun("unavailable", not_installed(_NAME))
        if key is None:
            return AgentRun("unavailable", no_key(_NAME, _TITLE))
        config = _CONFIG | _provider(env.get(ENDPOINT[_NAME], _DEFAULT_ENDPOINT), key)
        config["sandbox_mode"] = "read-only" if read_only else "workspace-write"
        options = [f"--config={name}={json.dumps(value)}" for name, value in config.items()]
        deadline, needs = Deadline(seconds), [install_of(program)]
        # Where its sandbox cannot start, it pays for a whole conversation, changes nothing and reports success.
        trial = launch(place, [str(program), "sandbox", *options, "--", "true"], "", env, needs, seconds)
        if trial.code and not trial.timed_out:
            return AgentRun("unavailable", _cannot_start(trial))
        model = [f"--model={self._settings.model}"] if self._settings.model else []
        ran = launch(place, [str(program), *_FLAGS, *model, *options, "-"], brief, env, needs, deadline.remaining)
        return _outcome(ran, key, seconds)

    def _environment(self) -> dict[str, str]:
        return environment_for([_NAME], self._settings.env)


def _provider(endpoint: str, key: str) -> dict[str, object]:
    """A provider of our own, since the built-in one's retries cannot be set."""
    fields = {
        "name": "dawnpatrol",
        "base_url": endpoint,
        "env_key": key,
        "request_max_retries": _RETRIES,
        "stream_max_retries": _RETRIES,
    }
    return {"model_provider": "dawnpatrol"} | {f"model_providers.dawnpatrol.{name}": fields[name] for name in fields}


def _outcome(ran: Ran, key: str, seconds: float) -> AgentRun:
    events = json_lines(ran.stdout)
    kinds = {event.get("type") for event in events}
    if "turn.completed" in kinds:
        messages = [item for item in _parts(events, "item.completed", "item") if item.get("type") == "agent_message"]
        return AgentRun("done", str(messages[-1].get("text", "")) if messages else "")
    if failures := _parts(events, "turn.failed", "error"):
        said = str(failures[-1].get("message", ""))
        if outage := api_outage(said):
            return AgentRun("unavailable", outage.explain(_TITLE, said, key=key, endpoint=ENDPOINT[_NAME]))
        return AgentRun("crashed", last_words(said))
    if ran.timed_out:
        return AgentRun("timed-out", out_of_time(_TITLE, seconds))
    if "turn.started" in kinds:
        return AgentRun("crashed", f"{_TITLE} ended early (exit {ran.code}). {_complaint(ran)}".strip())
    return AgentRun("unavailable", _cannot_start(ran))


def _cannot_start(ran: Ran) -> str:
    said = _complaint(ran)
    if "bwrap" in said or "bubblewrap" in said:
        return f"{_TITLE} could not start its own sandbox. {_SANDBOX_REMEDY} It said: {said}"
    return f"{_TITLE} could not start. {install_remedy(_NAME)} It said: {said}"


def _complaint(ran: Ran) -> str:
    return last_words("\n".join(line for line in ran.stderr.splitlines() if not line.startswith("WARNING: proceeding")))


def _parts(events: list[dict[str, Any]], kind: str, field: str) -> list[dict[str, Any]]:
    return [event[field] for event in events if event.get("type") == kind and isinstance(event.get(field), dict)]
