"""Which issues read alike, and which are provably the same."""

from triage.issues.duplicates.same import Same, same_issues
from triage.issues.duplicates.similar import Similar, similar_issues

__all__ = ["Same", "Similar", "same_issues", "similar_issues"]
