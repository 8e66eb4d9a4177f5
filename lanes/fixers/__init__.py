"""Ways to make a patch, cheapest first."""

from lanes.fixers.agent import agent_proposals
from lanes.fixers.command import command_proposals
from lanes.fixers.protocol import Fixer
from lanes.fixers.revert import revert_proposals

FIXERS: tuple[Fixer, ...] = (command_proposals, agent_proposals, revert_proposals)
