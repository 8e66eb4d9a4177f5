"""Which issues read alike, and which are provably the same."""

from triage.likeness.same import Same, same_issues
from triage.likeness.similar import Similar, similar_issues

__all__ = ["Same", "Similar", "same_issues", "similar_issues"]
