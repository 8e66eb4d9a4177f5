"""Codex, through `codex exec`.

It has no cap on turns or cost, so only time limits it. It reads files only through its shell tool, which therefore
stays on, inside Codex's own sandbox.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

from gateways.clock import Deadline
from gateways.message import Message, with_output
from lanes.agents.check_tool import SERVER, CheckTool
from lanes.agents.environment import ENDPOINT, credential_in, environment_for, no_key
from lanes.agents.extras import AgentExtras, Connector
from lanes.agents.installs import find_program, install_of, install_remedy, not_installed
from lanes.agents.outages import api_outage
from lanes.agents.output import json_lines, output_tail
from lanes.agents.protocol import AgentRun, Workdir, launch, timed_out
from lanes.checkout import CommandResult
from state.config.project import AgentSettings

_NAME, _TITLE = "codex", "Codex"
_DEFAULT_ENDPOINT = "https://api.openai.com/v1"
_RETRIES = 2
_SANDBOX_REMEDY = (
    "It needs user namespaces, also inside ours: on Ubuntu, "
    "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`, and since 25.04 also "
    "`sudo apparmor_parser --remove /etc/apparmor.d/bwrap-userns-restrict`; in a container, a profile that allows them."
)
_FLAGS = ("exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check")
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
    def __init__(self, settings: AgentSettings, extras: AgentExtras | None, check: CheckTool | None) -> None:
        self._settings, self._extras, self._check = settings, extras, check

    def why_not_ready(self) -> str | None:
        if find_program(_NAME) is None:
            return not_installed(_NAME)
        return None if credential_in(environment_for([_NAME], self._settings.env), _NAME) else no_key(_NAME, _TITLE)

    def run(self, workdir: Workdir, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        program, env = find_program(_NAME), environment_for([_NAME], self._settings.env)
        key = credential_in(env, _NAME)
        if program is None or key is None:
            return AgentRun("unavailable", no_key(_NAME, _TITLE) if program else not_installed(_NAME))
        config = _CONFIG | _provider(env.get(ENDPOINT[_NAME], _DEFAULT_ENDPOINT), key)
        config["sandbox_mode"] = "read-only" if read_only else "workspace-write"
        options = [f"--config={name}={json.dumps(value)}" for name, value in config.items()]
        deadline, needs = Deadline(seconds), [install_of(program)]
        own_config = ["--ignore-user-config"]
        if self._extras and self._extras.connectors:
            if old := next((server.name for server in self._extras.connectors if server.transport == "sse"), None):
                problem = f"{_TITLE} cannot use `sse`, as the MCP server `{old}` does. Use `http`."
                return AgentRun("unavailable", problem)
            env["CODEX_HOME"] = _home_with_connectors(self._extras, self._settings.env)
            own_config, needs = [], [*needs, *self._extras.needs]
        if self._check:
            # It would give up on a tool after a minute.
            patience = dict.fromkeys(("startup_timeout_sec", "tool_timeout_sec"), math.ceil(seconds))
            options += [f"--config=mcp_servers.{SERVER}={_toml(_server_config(self._check.connector, ()) | patience)}"]
            needs += self._check.needs
        # Where its sandbox cannot start, it pays for a whole conversation, changes nothing and reports success.
        probe = launch(workdir, [str(program), "sandbox", *options, "--", "true"], "", env, needs, seconds)
        if probe.code and not probe.timed_out:
            return AgentRun("unavailable", _cannot_start(probe))
        model = [f"--model={self._settings.model}"] if self._settings.model else []
        command = [str(program), *_FLAGS, *own_config, *model, *options, "-"]
        finished = launch(workdir, command, brief, env, needs, deadline.remaining)
        return _outcome(finished, key, seconds)


def _provider(endpoint: str, key: str) -> dict[str, object]:
    """Configure a provider of our own, since the built-in one's retries cannot be set."""
    retries = {"request_max_retries": _RETRIES, "stream_max_retries": _RETRIES}
    fields = {"name": "dawnpatrol", "base_url": endpoint, "env_key": key, **retries}
    return {"model_provider": "dawnpatrol"} | {f"model_providers.dawnpatrol.{name}": fields[name] for name in fields}


def _home_with_connectors(extras: AgentExtras, variables: tuple[str, ...]) -> str:
    home = extras.folder / "codex"
    home.mkdir(exist_ok=True)
    servers = {server.name: _server_config(server, variables) for server in extras.connectors}
    (home / "config.toml").write_text(f"mcp_servers = {_toml(servers)}\n", encoding="utf-8", errors="replace")
    return str(home)


def _server_config(server: Connector, variables: tuple[str, ...]) -> dict[str, object]:
    entry: dict[str, object] = {"required": True, "default_tools_approval_mode": "approve"}
    if server.tools is not None:
        entry["enabled_tools"] = server.tools
    if server.url:
        return entry | {"url": server.url, "http_headers": server.headers}
    passed_on = [*variables, "DAWNPATROL_RUN_ID", "DAWNPATROL_ROUTINE"]
    return entry | {"command": server.command, "args": server.args, "env": server.env, "env_vars": passed_on}


def _toml(value: object) -> str:
    """Write a TOML value. Apart from tables, these are spelled as in JSON."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _outcome(finished: CommandResult, key: str, seconds: float) -> AgentRun:
    events = json_lines(finished.stdout)
    kinds = [event.get("type") for event in events]
    if "turn.completed" in kinds:
        items = _event_fields(events, "item.completed", "item")
        messages = [item for item in items if item.get("type") == "agent_message"]
        return AgentRun("done", str(messages[-1].get("text", "")) if messages else "")
    if failures := _event_fields(events, "turn.failed", "error"):
        message = str(failures[-1].get("message", ""))
        if outage := api_outage(message):
            return AgentRun("unavailable", outage.explain(_TITLE, message, key=key, endpoint=ENDPOINT[_NAME]))
        return AgentRun("crashed", output_tail(message))
    if finished.timed_out:
        return timed_out(_TITLE, seconds)
    if "turn.started" in kinds:
        return AgentRun("crashed", f"{_TITLE} ended early (exit {finished.code}). {_stderr_tail(finished)}".strip())
    return AgentRun("unavailable", _cannot_start(finished))


def _cannot_start(finished: CommandResult) -> Message:
    message = _stderr_tail(finished)
    if "MCP server" in message:
        return with_output(f"{_TITLE} could not use an MCP server. Check the `mcp` file, and try it by hand.", message)
    if "bwrap" in message or "bubblewrap" in message:
        return with_output(f"{_TITLE} could not start its own sandbox. {_SANDBOX_REMEDY}", message)
    return with_output(f"{_TITLE} could not start. {install_remedy(_NAME)}", message)


def _stderr_tail(finished: CommandResult) -> str:
    lines = (line for line in finished.stderr.splitlines() if not line.startswith("WARNING: proceeding"))
    return output_tail("\n".join(lines))


def _event_fields(events: list[dict[str, Any]], kind: str, field: str) -> list[dict[str, Any]]:
    return [event[field] for event in events if event.get("type") == kind and isinstance(event.get(field), dict)]
