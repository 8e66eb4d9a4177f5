"""Join failures with the issues that describe them, on evidence and with no model."""

from triage.issues.joining.join import match_issues
from triage.issues.joining.result import JoinResult, Link

__all__ = ["JoinResult", "Link", "match_issues"]
