"""Claude Code, in print mode."""

import math
from typing import Any

from lanes.agents.environment import ENDPOINT, KEY_VARIABLE, credential_in, environment_for, no_key
from lanes.agents.installs import find_program, install_of, install_remedy, not_installed
from lanes.agents.launch import launch, out_of_time
from lanes.agents.outages import api_outage
from lanes.agents.output import as_cost, json_lines, last_words
from lanes.agents.protocol import AgentRun, Place, Ran
from state.config import AgentSettings

_NAME, _TITLE = "claude", "Claude Code"
_READ_TOOLS = ("Read", "Glob", "Grep")
_FILE_TOOLS = (*_READ_TOOLS, "Edit", "Write")
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_FLAGS = (
    *("--print", "--output-format", "json", "--no-session-persistence"),
    # Without these it runs the repository's hooks and MCP servers.
    *("--restricted", "--strict-mcp-config", "--disable-slash-commands"),
    *("--permission-prompts", "none"),
)
_DEFAULTS = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


class ClaudeCode:
    reports_cost = True

    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings

    def why_not_ready(self) -> str | None:
        if find_program(_NAME) is None:
            return not_installed(_NAME)
        env = self._environment()
        # A cloud provider has credentials of its own, which `agent.env` names.
        return None if credential_in(env, _NAME) or any(map(env.get, _CLOUDS)) else no_key(_NAME, _TITLE)

    def run(self, place: Place, brief: str, *, dollars: float, seconds: float, read_only: bool = False) -> AgentRun:
        program = find_program(_NAME)
        if program is None:
            return AgentRun("unavailable", not_installed(_NAME))
        if problem := self.why_not_ready():
            return AgentRun("unavailable", problem)
        if dollars <= 0:
            return AgentRun("cost-cap", f"{_TITLE} had nothing left to spend.", 0.0)
        command = [str(program), *_FLAGS, *self._permissions(read_only), *self._limits(dollars)]
        # A prompt whose first character is `/` would be taken for a command.
        ran = launch(place, command, f"\n{brief}", self._environment(), [install_of(program)], seconds)
        results = [line for line in json_lines(ran.stdout) if line.get("type") == "result"]
        return self._from_result(results[-1]) if results else _without_result(ran, seconds)

    def _environment(self) -> dict[str, str]:
        return _DEFAULTS | environment_for([_NAME], self._settings.env)

    def _permissions(self, read_only: bool) -> list[str]:
        if read_only:
            return ["--permission-mode", "dontAsk", "--tools", ",".join(_READ_TOOLS)]
        rules = self._settings.tools or _FILE_TOOLS
        tools = dict.fromkeys(rule.partition("(")[0] for rule in rules)
        # Nobody is there to ask, so a tool that config names, such as `Bash(pytest *)`, must also be allowed.
        allowed = [f"--allowedTools={rule}" for rule in rules if rule not in _FILE_TOOLS]
        mode = "acceptEdits" if {"Edit", "Write"} & set(rules) else "dontAsk"
        return ["--permission-mode", mode, f"--tools={','.join(tools)}", *allowed]

    def _limits(self, dollars: float) -> list[str]:
        flags = [f"--max-turns={self._settings.max_turns}"]
        if math.isfinite(dollars):
            flags.append(f"--max-budget-usd={max(dollars, 1e-6):.6f}")
        return [*flags, f"--model={self._settings.model}"] if self._settings.model else flags

    def _from_result(self, result: dict[str, Any]) -> AgentRun:
        cost = as_cost(result.get("total_cost_usd"))
        said = str(result.get("result") or "\n".join(map(str, result.get("errors") or ())))
        if result.get("subtype") == "error_max_turns":
            return AgentRun("turn-cap", said, cost)
        if result.get("subtype") == "error_max_budget_usd":
            return AgentRun("cost-cap", said, cost)
        # A refused request also has the subtype `success`.
        if not result.get("is_error"):
            return AgentRun("done", said, cost)
        status = result.get("api_error_status")
        if outage := api_outage(said, status if isinstance(status, int) else None):
            key = credential_in(self._environment(), _NAME) or KEY_VARIABLE[_NAME]
            return AgentRun("unavailable", outage.explain(_TITLE, said, key=key, endpoint=ENDPOINT[_NAME]), cost)
        return AgentRun("crashed", last_words(said), cost)


def _without_result(ran: Ran, seconds: float) -> AgentRun:
    if ran.timed_out:
        return AgentRun("timed-out", out_of_time(_TITLE, seconds))
    said = last_words(f"{ran.stdout}\n{ran.stderr}")
    if not 0 <= ran.code <= 128:  # A signal, as Python or as a shell reports it.
        return AgentRun("crashed", f"{_TITLE} was killed (exit {ran.code}). {said}".strip())
    # Once it has started, it reports every ending as a result.
    return AgentRun("unavailable", f"{_TITLE} could not start. {install_remedy(_NAME)} It said: {said}")
