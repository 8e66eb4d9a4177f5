"""A stateful GitHub on loopback, backed by a bare git repository."""

from .errors import ApiError
from .hub import FakeGitHub
from .records import BOT, Issue, Job, Protection, Pull, Ruleset

__all__ = ["BOT", "ApiError", "FakeGitHub", "Issue", "Job", "Protection", "Pull", "Ruleset"]
