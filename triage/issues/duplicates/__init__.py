"""Find issues that read alike, and issues that are provably the same."""

from triage.issues.duplicates.same import Duplicate, same_issues
from triage.issues.duplicates.similar import SimilarIssue, similar_issues

__all__ = ["Duplicate", "SimilarIssue", "same_issues", "similar_issues"]
