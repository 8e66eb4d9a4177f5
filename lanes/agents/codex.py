"""Codex, through `codex exec`. It has no cap on turns or cost, so only time limits it."""

import json
from typing import Any

from lanes.agents.environment import ENDPOINT, credential_in, environment_for, no_key
from lanes.agents.installs import find_program, install_of, install_remedy, not_installed
from lanes.agents.launch import Ended, launch, out_of_time
from lanes.agents.outages import api_outage
from lanes.agents.output import json_lines, last_words
from lanes.agents.protocol import AgentRun, Place
from state.config import AgentSettings

_NAME, _TITLE = "codex", "Codex"
_DEFAULT_ENDPOINT = "https://api.openai.com/v1"
_RETRIES = 2
_FLAGS = ("exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check")
_FEATURES_OFF = ("hooks", "plugins", "apps", "multi_agent", "shell_snapshot", "unbounded_connection_retries")
_CONFIG: dict[str, object] = {
    "approval_policy": "never",
    "web_search": "disabled",
    # Without this, the commands that it runs see the key.
    "shell_environment_policy.inherit": "core",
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
        if program is None or key is None:
            return AgentRun("unavailable", self.why_not_ready() or "")
        config = _CONFIG | _provider(env.get(ENDPOINT[_NAME], _DEFAULT_ENDPOINT), key)
        command = [
            str(program),
            *_FLAGS,
            f"--sandbox={'read-only' if read_only else 'workspace-write'}",
            *([f"--model={self._settings.model}"] if self._settings.model else []),
            *(f"--config={name}={json.dumps(value)}" for name, value in config.items()),
            "-",
        ]
        return _outcome(launch(place, command, brief, env, [install_of(program)], seconds), key, seconds)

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


def _outcome(ended: Ended, key: str, seconds: float) -> AgentRun:
    events = json_lines(ended.stdout)
    kinds = {event.get("type") for event in events}
    if "turn.completed" in kinds:
        messages = [item for item in _parts(events, "item.completed", "item") if item.get("type") == "agent_message"]
        return AgentRun("done", str(messages[-1].get("text", "")) if messages else "")
    if failures := _parts(events, "turn.failed", "error"):
        said = str(failures[-1].get("message", ""))
        if outage := api_outage(said):
            return AgentRun("unavailable", outage.explain(_TITLE, said, key=key, endpoint=ENDPOINT[_NAME]))
        return AgentRun("crashed", last_words(said))
    if ended.timed_out:
        return AgentRun("timed-out", out_of_time(_TITLE, seconds))
    said = last_words(ended.stderr)
    if "turn.started" in kinds:
        return AgentRun("crashed", f"{_TITLE} ended early (exit {ended.code}). {said}".strip())
    return AgentRun("unavailable", f"{_TITLE} could not start. {install_remedy(_NAME)} It said: {said}")


def _parts(events: list[dict[str, Any]], kind: str, field: str) -> list[dict[str, Any]]:
    return [event[field] for event in events if event.get("type") == kind and isinstance(event.get(field), dict)]
