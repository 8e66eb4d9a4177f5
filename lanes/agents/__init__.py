"""The programs that work for a lane or a routine: Claude Code, Codex, or any command."""

from lanes.agents.check_tool import CheckTool
from lanes.agents.claude import ClaudeCode
from lanes.agents.codex import Codex
from lanes.agents.command import CommandAgent
from lanes.agents.environment import environment_for
from lanes.agents.extras import AgentExtras, Connector
from lanes.agents.protocol import Agent, AgentRun
from state.config.project import AgentSettings

__all__ = ["AgentExtras", "AgentRun", "CheckTool", "Connector", "agent_for", "environment_for"]


def agent_for(settings: AgentSettings, extras: AgentExtras | None = None, check: CheckTool | None = None) -> Agent:
    if settings.command is not None:
        return CommandAgent(settings.command, settings.env, check)
    return ClaudeCode(settings, extras, check) if settings.name == "claude" else Codex(settings, extras, check)
