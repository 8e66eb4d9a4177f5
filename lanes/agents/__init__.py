"""The programs that edit files for a lane: Claude Code, Codex, or any command."""

from lanes.agents.claude import ClaudeCode
from lanes.agents.codex import Codex
from lanes.agents.command import CommandAgent
from lanes.agents.environment import KEY_VARIABLE
from lanes.agents.installs import PACKAGES
from lanes.agents.protocol import Agent, AgentRun, Place, Stop
from state.config import AgentSettings

__all__ = ["KEY_VARIABLE", "PACKAGES", "Agent", "AgentRun", "Place", "Stop", "agent_for"]


def agent_for(settings: AgentSettings) -> Agent:
    if settings.command is not None:
        return CommandAgent(settings.command, settings.env)
    return ClaudeCode(settings) if settings.name == "claude" else Codex(settings)
