"""The programs that work for a lane or a routine: Claude Code, Codex, or any command."""

from lanes.agents.claude import ClaudeCode
from lanes.agents.codex import Codex
from lanes.agents.command import CommandAgent
from lanes.agents.environment import environment_for
from lanes.agents.extras import AgentExtras, Connector
from lanes.agents.protocol import Agent, AgentRun
from state.config.project import AgentSettings

__all__ = ["AgentExtras", "AgentRun", "Connector", "agent_for", "environment_for"]


def agent_for(settings: AgentSettings, extras: AgentExtras | None = None) -> Agent:
    if settings.command is not None:
        return CommandAgent(settings.command, settings.env)
    return ClaudeCode(settings, extras) if settings.name == "claude" else Codex(settings, extras)
