"""Evidence of the second kind: the issue quotes a distinctive error."""

import re

from triage.issues.joining.clues import Clues
from triage.issues.joining.tracker import Report, Tracker, flatten, word_key
from triage.issues.joining.vocabulary import STOCK_ERROR_WORDS, concepts
from triage.issues.words import tokens

_MOST_QUOTERS = 3  # An error that more issues quote has many causes.
_PREFIX = re.compile(
    r"(?:E +|Caused by: |\S+:\d+:? |\S+\(\d+,\d+\): |[\w.$]*(?:Error|Exception): |panic: |error\S*: )*+"
)
COMPARISON = re.compile(r"^assert |\bexpect\(|\bexpected\b.*\b(?:but|to)\b|\bwant\b| != |DID NOT RAISE", re.IGNORECASE)
VOLATILE = re.compile(r"\b0x[0-9a-f]+|\b[0-9a-f]{8,}\b|(?<![\w.])/[\w./-]+|\b\d+\b")
_PARTICULAR = re.compile(r"""['"`]\w|\w[_.]\w|[a-z][A-Z]""")
_FRAME = re.compile(r'^(?:at [\w.$/<>]+ ?\(|File ")', re.MULTILINE)


def quoting(clues: Clues, tracker: Tracker) -> dict[int, str]:
    """The issues that quote one of the problem's errors, each with that error."""
    found: dict[int, str] = {}
    for error in clues.errors:
        message = _PREFIX.sub("", error, count=1)
        if not is_distinctive(message):
            continue
        pieces = [piece for piece in VOLATILE.split(message) if tokens(piece)]
        quotation = [flatten(piece) for piece in pieces]
        candidates = tracker.having(word_key(token) for piece in pieces for token in tokens(piece))
        quoters = [report for report in candidates if all(piece in report.flat for piece in quotation)]
        if len(quoters) <= _MOST_QUOTERS:
            found |= {r.issue.number: message for r in quoters if not _raised_elsewhere(r, clues)}
    return found


def is_distinctive(message: str) -> bool:
    stable = VOLATILE.sub(" ", message)
    if COMPARISON.search(message) or len(tokens(stable)) < 4:
        return False
    return len(concepts(stable) - STOCK_ERROR_WORDS) >= (1 if _PARTICULAR.search(stable) else 3)


def _raised_elsewhere(report: Report, clues: Clues) -> bool:
    """Whether the issue shows a stack, and it is not ours."""
    if not clues.crash_site or not _FRAME.search(report.text):
        return False
    return not any(symbol.label in report.text for symbol in clues.crash_site)
