"""Claude Code, in print mode."""

import json
import math
import re
from typing import Any

from gateways.message import quoting, with_output
from lanes.agents.check_tool import SERVER, TOOL, CheckTool
from lanes.agents.environment import CLOUDS, CREDENTIALS, ENDPOINT, KEY_VARIABLE, credential_in, environment_for, no_key
from lanes.agents.extras import AgentExtras, Connector
from lanes.agents.installs import find_program, install_of, install_remedy, not_installed
from lanes.agents.outages import api_outage
from lanes.agents.output import as_cost, as_list, json_lines, output_tail
from lanes.agents.protocol import AgentRun, AgentStop, Workdir, launch, timed_out
from lanes.checkout import CommandResult
from state.config.project import AgentSettings

_NAME, _TITLE = "claude", "Claude Code"
_READ_TOOLS = ("Read", "Glob", "Grep")
_FILE_TOOLS = (*_READ_TOOLS, "Edit", "Write")
_CAPS: dict[str, AgentStop] = {"error_max_turns": "turn-cap", "error_max_budget_usd": "cost-cap"}
_FLAGS = (
    *("--print", "--no-session-persistence"),
    # Without these it runs the repository's hooks and MCP servers.
    *("--restricted", "--strict-mcp-config", "--disable-slash-commands"),
    # Not acceptEdits, which also lets Bash run `rm`, `mv` and the like unnamed.
    *("--permission-mode", "dontAsk", "--permission-prompts", "none"),
)
_DEFAULTS = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # Otherwise `@path` anywhere in the brief, in a stranger's text too, sends that file to the model.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


class ClaudeCode:
    def __init__(self, settings: AgentSettings, extras: AgentExtras | None, check: CheckTool | None) -> None:
        self._settings, self._extras, self._check = settings, extras, check

    def why_not_ready(self) -> str | None:
        if find_program(_NAME) is None:
            return not_installed(_NAME)
        env = self._environment()
        return None if credential_in(env, _NAME) or any(map(env.get, CLOUDS)) else no_key(_NAME, _TITLE)

    def run(self, workdir: Workdir, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        if (problem := self.why_not_ready()) or not (program := find_program(_NAME)):
            return AgentRun("unavailable", problem or not_installed(_NAME))
        if dollars <= 0:
            return AgentRun("cost-cap", f"{_TITLE} had nothing left to spend.", 0.0)
        rules = _READ_TOOLS if read_only else self._settings.tools or _FILE_TOOLS
        output = _extras_flags(self._extras) if self._extras else ["--output-format=json"]
        command = [str(program), *_FLAGS, *_permissions(rules), *output, f"--max-turns={self._settings.max_turns}"]
        command += [f"--max-budget-usd={max(dollars, 1e-6):.6f}"] if math.isfinite(dollars) else []
        command += [f"--model={self._settings.model}"] if self._settings.model else []
        needs = [install_of(program), *(self._extras.needs if self._extras else ())]
        if self._check:
            servers = {"mcpServers": {SERVER: _server_config(self._check.connector)}}
            command += [f"--mcp-config={json.dumps(servers)}", f"--allowedTools=mcp__{SERVER}__{TOOL}"]
            needs += self._check.needs
        # A prompt whose first character is `/` would be taken for a command.
        finished = launch(workdir, command, f"\n{brief}", self._environment(), needs, seconds)
        events = json_lines(finished.stdout)
        results = [event for event in events if event.get("type") == "result"]
        run = self._from_result(results[-1]) if results else _without_result(finished, seconds)
        missing = _missing_tool(events, rules) if run.stop == "done" else None
        return AgentRun("unavailable", missing, run.cost) if missing else run

    def _environment(self) -> dict[str, str]:
        return _DEFAULTS | environment_for([_NAME], self._settings.env)

    def _from_result(self, result: dict[str, Any]) -> AgentRun:
        cost = as_cost(result.get("total_cost_usd"))
        message = str(result.get("result") or "\n".join(map(str, as_list(result.get("errors")))))
        if cap := _CAPS.get(str(result.get("subtype"))):
            return AgentRun(cap, message, cost)
        # A refused request also has the subtype `success`.
        if not result.get("is_error"):
            return AgentRun("done", message, cost)
        status = result.get("api_error_status")
        if outage := api_outage(message, status if isinstance(status, int) else None):
            key = credential_in(self._environment(), _NAME) or KEY_VARIABLE[_NAME]
            return AgentRun("unavailable", outage.explain(_TITLE, message, key=key, endpoint=ENDPOINT[_NAME]), cost)
        return AgentRun("crashed", output_tail(message), cost)


def _permissions(rules: tuple[str, ...]) -> list[str]:
    tools = dict.fromkeys(rule.partition("(")[0] for rule in rules if not rule.startswith("mcp__"))
    # Nobody is there to ask, so a tool that config names, such as `Bash(pytest *)`, must also be allowed.
    allowed = dict.fromkeys(_allow_rule(rule) for rule in rules if rule not in _READ_TOOLS)
    return [f"--tools={','.join(tools)}", *(f"--allowedTools={rule}" for rule in allowed)]


def _allow_rule(rule: str) -> str:
    """Turn a writing tool into an `Edit` rule, the only kind that can say where to write."""
    name, _, where = rule.partition("(")
    return f"Edit({where or './**)'}" if name in ("Edit", "Write", "NotebookEdit") else rule


def _extras_flags(extras: AgentExtras) -> list[str]:
    file = extras.folder / "mcp.json"
    file.write_text(json.dumps({"mcpServers": {server.name: _server_config(server) for server in extras.connectors}}))
    barred = [*(("Read", path) for path in extras.unreadable), *(("Edit", path) for path in extras.unwritable)]
    denials = [f"--disallowedTools={tool}(./{path}{below})" for tool, path in barred for below in ("", "/**")]
    # Only the stream says which tools it really had.
    return ["--output-format=stream-json", "--verbose", f"--mcp-config={file}", *denials]


def _server_config(server: Connector) -> dict[str, object]:
    if server.url:
        return {"type": server.transport, "url": server.url, "headers": server.headers}
    # A server inherits Claude Code's environment, the model's key included.
    env = dict.fromkeys(CREDENTIALS[_NAME], "") | dict(server.env)
    return {"type": server.transport, "command": server.command, "args": server.args, "env": env}


def _missing_tool(events: list[dict[str, Any]], rules: tuple[str, ...]) -> str | None:
    """Name a missing tool or server. It carries on without one, and would seem to have nothing to report."""
    start = next((event for event in events if event.get("subtype") == "init"), None)
    if start is None:
        return None
    for server in as_list(start.get("mcp_servers")):
        if isinstance(server, dict) and server.get("status") != "connected":
            cause = f"{_TITLE} could not use the MCP server `{server.get('name')}` ({server.get('status')})"
            return f"{cause}. Check its entry in the `mcp` file, and try it by hand."
    offered = [str(tool) for tool in as_list(start.get("tools"))]
    for name in (re.sub(r"(?s)\(.*|__\*$", "", rule) for rule in rules):
        if not any(tool == name or tool.startswith(f"{name}__") for tool in offered):
            return quoting(f"{_TITLE} has no tool `{name}`. Check `tools`. It had", f"{', '.join(offered) or 'none'}.")
    return None


def _without_result(finished: CommandResult, seconds: float) -> AgentRun:
    if finished.timed_out:
        return timed_out(_TITLE, seconds)
    message = output_tail(f"{finished.stdout}\n{finished.stderr}")
    if not 0 <= finished.code <= 128:  # A signal, as Python or as a shell reports it.
        return AgentRun("crashed", f"{_TITLE} was killed (exit {finished.code}). {message}".strip())
    # Once it has started, it reports every ending as a result.
    return AgentRun("unavailable", with_output(f"{_TITLE} could not start. {install_remedy(_NAME)}", message))
