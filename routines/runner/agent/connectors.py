"""A routine's `mcp` file, in the form of Claude Code's `.mcp.json`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from lanes.agents import Connector
from routines.runner.agent.files import read_named, wrong_value
from state.config.routine import Routine
from state.config.routine_tools import Tools
from state.models.base import Model

_VARIABLE = re.compile(r"\$\{([^{}:]++)(?::-([^}]*+))?\}")


class _McpServer(Model):
    type: Literal["stdio", "http", "streamable-http", "sse"] | None = None
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        return self

    @property
    def transport(self) -> str:
        return "stdio" if self.command else "sse" if self.type == "sse" else "http"


class _McpFile(Model):
    servers: dict[str, _McpServer] = Field(alias="mcpServers")


def connectors_for(routine: Routine, tools: Tools, root: Path, variables: Mapping[str, str]) -> list[Connector]:
    """Read the MCP servers that `tools` names. No other is even started."""
    servers = _read(routine, routine.mcp, root) if routine.mcp else {}
    granted = {name: rules for name in servers if (rules := tools.of_server(name))}
    if unmet := [rule for rule in tools.connected if not any(rule in rules for rules in granted.values())]:
        remedy = f"{routine.mcp} has: {', '.join(servers) or 'none'}." if routine.mcp else "Add `mcp: FILE`."
        raise wrong_value(routine, "tools", f"No server offers `{unmet[0]}`. {remedy}")
    if servers and not granted:
        remedy = f"Name those that it may call, such as `mcp__{next(iter(servers))}__TOOL`."
        raise wrong_value(routine, "tools", f"It names no tool from {routine.mcp}. {remedy}")

    def value_of(found: re.Match[str]) -> str:
        value = variables.get(found[1]) or found[2]
        if value is None:
            remedy = "Set it, and list it in `env`. A GitHub token or a delivery's variable is never passed on."
            raise wrong_value(routine, "mcp", f"{routine.mcp} uses ${{{found[1]}}}, which the agent lacks. {remedy}")
        return value

    def filled(text: str) -> str:
        return _VARIABLE.sub(value_of, text)

    return [
        Connector(
            name,
            server.transport,
            None if "*" in granted[name].values() else tuple(granted[name].values()),
            filled(server.command),
            tuple(map(filled, server.args)),
            {key: filled(value) for key, value in server.env.items()},
            filled(server.url),
            {key: filled(value) for key, value in server.headers.items()},
        )
        for name, server in servers.items()
        if name in granted
    ]


def _read(routine: Routine, name: str, root: Path) -> dict[str, _McpServer]:
    try:
        # A port in `args` or `env` is often written as a number.
        content = json.loads(read_named(routine, "mcp", name, root), parse_int=str, parse_float=str)
        return _McpFile.model_validate(content).servers
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"at `{'.'.join(map(str, first['loc'])) or 'the top'}`: {first['msg'].removeprefix('Value error, ')}"
    except (ValueError, RecursionError) as error:
        problem = f"as JSON: {error}"
    example = '{"mcpServers": {"NAME": {"command": "PROGRAM", "args": []}}}'
    raise wrong_value(routine, "mcp", f"{name} is wrong {problem}. Write it as {example}.")
