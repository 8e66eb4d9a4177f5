"""Join failures with the issues that describe them, on evidence and with no model."""

from triage.issues.joining.join import JoinResult, Link, match_issues

__all__ = ["JoinResult", "Link", "match_issues"]
