"""The programs that work for a lane or a routine: Claude Code, Codex, or any command."""

from lanes.agents.claude import ClaudeCode
from lanes.agents.codex import Codex
from lanes.agents.command import CommandAgent
from lanes.agents.environment import environment_for
from lanes.agents.outfit import Connector, Outfit
from lanes.agents.protocol import Agent, AgentRun, Place, Stop
from state.config.project import AgentSettings

__all__ = [
    "Agent",
    "AgentRun",
    "Connector",
    "Outfit",
    "Place",
    "Stop",
    "agent_for",
    "environment_for",
]


def agent_for(settings: AgentSettings, outfit: Outfit | None = None) -> Agent:
    if settings.command is not None:
        return CommandAgent(settings.command, settings.env)
    return ClaudeCode(settings, outfit) if settings.name == "claude" else Codex(settings, outfit)
