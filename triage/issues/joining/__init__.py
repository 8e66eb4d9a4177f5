"""Join failures with the issues that describe them, on evidence and with no model."""

from triage.issues.joining.join import match_issues
from triage.issues.joining.match import Link, Match

__all__ = ["Link", "Match", "match_issues"]
