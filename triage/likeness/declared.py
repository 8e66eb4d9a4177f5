"""An author's own statement that their issue is a duplicate."""

import re
from collections.abc import Iterator

from state.issue import Issue
from triage.joining.boilerplate import written_lines

_MENTION = re.compile(r"dup\w*+(?: of)?:? #\d", re.IGNORECASE)
# The statement must be a whole clause, so that no doubt, denial or other subject can stand beside it.
_STATEMENT = re.compile(
    r"(?:^|[.!] |[(\[])[*_ ]*+(?:(?:edit|update|note|sorry|oops|never ?mind)[*_]*+[:,][*_]*+ )?"
    r"(?:(?:this(?: issue| one| bug| report)?|it)(?: is|['\u2019]s) |(?:clos(?:ed|ing)|marked|marking)(?: this)? as )?"
    r"(?:an? )?(?:exact )?(?:duplicate|dupe?) of:? #(\d{1,18})\b[*_]*+"
    r"(?: ?[)\]](?! ?\?)|[.!]++(?: |$)|$|, (?:sorry|closing|please close)\b|: )",
    re.IGNORECASE,
)
_FENCES = ("```", "~~~")


def declared_originals(issue: Issue) -> list[int]:
    """The issues that its title or body plainly says it duplicates."""
    if not _MENTION.search(issue.title) and not _MENTION.search(issue.body):
        return []
    return [int(number) for line in (issue.title, *_prose(issue.body)) for number in _STATEMENT.findall(line)]


def _prose(body: str) -> Iterator[str]:
    fenced = False
    for line in written_lines(re.sub(r"(?m)^(?: {4}|\t).*", "", body)):
        if line.startswith(_FENCES):
            fenced = not fenced
        elif not fenced and not line.startswith((">", "- [ ]", "* [ ]")):
            yield re.sub(r'`[^`]*`|"[^"]*"|<!--.*?(?:-->|$)', " x ", line)
