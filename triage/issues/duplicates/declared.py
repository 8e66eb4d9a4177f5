"""Read an author's own statement that their issue is a duplicate."""

import re
from collections.abc import Iterator

from state.models.issue import Issue
from triage.issues.joining.boilerplate import written_lines

_MENTION = re.compile(r"dup\w*+(?: of)?:? #\d", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
# It must open a clause, so that it has no other subject and no word such as "not" or "possible" before it.
_STATEMENT = re.compile(
    r"(?:^(?:[-*] (?:\[x\] )?)?|[(\[]|[,:;\u2014-] )"
    r"(?:(?:this(?: issue| one| bug| report)?|it)(?: is|['\u2019]s) |(?:closing|marking)(?: this)? as )?"
    r"(?:an? )?(?:exact )?(?:duplicate|dupe?) of:? #(\d{1,18})\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\?|n['\u2019]t\b|\b(?:not|no|if|unless|but|though|although|except|maybe|perhaps|possibl[ey]|probably|likely"
    r"|might|may|could|think|guess|believe|suspect|seems?|partly|partially|example|e\.g|says?|said|writes?)\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'`[^`]*`|"[^"]*"|\u201c[^\u201c\u201d]*\u201d|<!--.*?(?:-->|$)|~~[^~]*~~')
_INDENTED_CODE = re.compile(r"^(?: {4}|\t).*", re.MULTILINE)
_FENCES = ("```", "~~~")


def declared_originals(issue: Issue) -> list[int]:
    """List the issues that its title or body plainly says it duplicates."""
    if not _MENTION.search(issue.title) and not _MENTION.search(issue.body):
        return []
    lines = (_QUOTATION.sub("x", line).replace("**", "") for line in (issue.title, *_prose(issue.body)))
    sentences = (sentence for line in lines for sentence in _SENTENCE_END.split(line))
    return [
        int(number) for sentence in sentences if not _DOUBT.search(sentence) for number in _STATEMENT.findall(sentence)
    ]


def _prose(body: str) -> Iterator[str]:
    fenced = False
    for line in written_lines(_INDENTED_CODE.sub("", body)):
        if line.startswith(_FENCES):
            fenced = not fenced
        elif not fenced and not line.startswith((">", "- [ ]", "* [ ]")):
            yield line
