"""Find issues that quote a failure's distinctive error."""

import re

from triage.issues.joining.failure_terms import FailureTerms
from triage.issues.joining.issue_index import IssueIndex, IssueText, flatten
from triage.issues.joining.vocabulary import STOCK_ERROR_WORDS, concepts
from triage.issues.words import tokens

_MOST_QUOTERS = 3  # An error that more issues quote has many causes.
_PREFIX = re.compile(
    r"(?:E +|Caused by: |\S+:\d+:? |\S+\(\d+,\d+\): |[\w.$]*(?:Error|Exception):(?: |$)|panic: |error\S*: )*+"
)
COMPARISON = re.compile(r"^assert |\bexpect\(|\bexpected\b.*\b(?:but|to)\b|\bwant\b| != |DID NOT RAISE", re.IGNORECASE)
VOLATILE = re.compile(r"\b0x[0-9a-f]+|\b[0-9a-f]{8,}\b|(?<![\w.])/[\w./-]+|\b\d+\b")
_PARTICULAR = re.compile(r"""['"`]\w|\w[_.]\w|[a-z][A-Z]""")
_FRAME = re.compile(r'^(?:at [\w.$/<>]+ ?\(|File ")', re.MULTILINE)


def issues_quoting(terms: FailureTerms, index: IssueIndex) -> dict[int, str]:
    """Map each issue that quotes one of the problem's errors to that error."""
    found: dict[int, str] = {}
    for error in terms.errors:
        message = _PREFIX.sub("", error, count=1)
        if not is_distinctive(message):
            continue
        pieces = [piece for piece in VOLATILE.split(message) if tokens(piece)]
        quotation = [flatten(piece) for piece in pieces]
        candidates = index.having(" ".join(pieces))
        quoters = [issue_text for issue_text in candidates if all(piece in issue_text.flat for piece in quotation)]
        if len(quoters) <= _MOST_QUOTERS:
            found |= {r.issue.number: message for r in quoters if not _raised_elsewhere(r, terms)}
    return found


def is_distinctive(message: str) -> bool:
    stable = VOLATILE.sub(" ", message)
    if COMPARISON.search(message) or len(tokens(stable)) < 4:
        return False
    return len(concepts(stable) - STOCK_ERROR_WORDS) >= (1 if _PARTICULAR.search(stable) else 3)


def _raised_elsewhere(issue_text: IssueText, terms: FailureTerms) -> bool:
    """Tell whether the issue shows a stack other than the failure's."""
    if not terms.crash_site or not _FRAME.search(issue_text.text):
        return False
    return not any(symbol.label in issue_text.text for symbol in terms.crash_site)
