"""Tell apart, by their output, failures whose message says only that something failed."""

import re

from state.models.finding import Finding
from state.models.reading import Failure
from triage.findings.fingerprint import digest, without_volatile_parts

_GENERIC = re.compile(
    r"(?i)^\W*(?:error\W+)?(?:step failed\b|(?:the )?(?:(?:job|build|command|script|task|process|checks?|tests?) )?"
    r"(?:fail(?:ed|ure)?|error|aborted)\W*$|the job failed\b)|exit(?:ed with)?[ -](?:code|status)|\*\*\* .* Error \d"
)
_LINES_COMPARED = 5


def output_key(failure: Failure) -> str:
    """Digest the last lines before a generic message. Empty for a failure that has an error of its own."""
    return digest(*sorted(set(own_lines(failure)))) if is_generic(failure) else ""


def may_continue(finding: Finding, new: Failure) -> bool:
    """Say whether the output allows a failure to be this finding's."""
    problem = finding.problem
    assert problem is not None
    old = problem.failures[0] if problem.failures else None
    old_key, new_key = output_key(old) if old else problem.output_key, output_key(new)
    if not old_key or not new_key or old_key == new_key:
        return True
    if old is None or finding.flaky or not problem.red:
        return False
    # While a job stays red its output varies a little, and a new finding each morning would get round a veto.
    before, now = (set(" ".join(own_lines(failure)).split()) for failure in (old, new))
    return 2 * len(before & now) >= len(before | now)


def is_generic(failure: Failure) -> bool:
    return not failure.test and failure.runner is None and _GENERIC.search(failure.message[:300]) is not None


def own_lines(failure: Failure) -> list[str]:
    lines = (line for line in failure.detail.splitlines() if any(map(str.isalpha, line)))
    return [without_volatile_parts(line) for line in lines if not _GENERIC.search(line[:300])][-_LINES_COMPARED:]
