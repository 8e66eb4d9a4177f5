"""The ways to make a patch, cheapest first. Each takes a FixTask and yields Proposals."""

from lanes.fixers.agent import agent_proposals
from lanes.fixers.command import command_proposals
from lanes.fixers.revert import revert_proposals

FIXERS = (command_proposals, agent_proposals, revert_proposals)
