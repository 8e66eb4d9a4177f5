"""Read the subject and the cause from an agent's last message."""

import re

from state.markup import one_line
from state.models.work import PatchSummary

SUMMARY_REQUEST = (
    "## Your last message\n\n"
    "It becomes the commit message, and the title of the pull request. On its first line, say what the whole patch "
    "does, in the imperative and in at most 65 characters, with no prefix or ticket number. After a blank line, give "
    "the cause of the failure in two or three plain sentences. Write nothing else."
)
_LONGEST_SUBJECT = 120
_LONGEST_CAUSE = 800
_MOST_CHARACTERS_READ = 20_000
_DECORATION = re.compile(
    r"(?i)^(?:#+ |[-*>] |(?:fixup|squash|amend)! |\**(?:subject|title|(?:root )?cause)\**:\**\s*)+"
)
_WRAPPED = re.compile(r"""(\*\*|["`])((?:(?!\1).)+)\1""")
_CONVERSATION = re.compile(
    r"(?i)(?:I|we|the|this|that|here|there|it|all|done|ok|okay|sure|perfect|great|now|let me|based on)"
    r"(?:[ ,.!'\u2019]|$)"
)


def read_summary(message: str) -> PatchSummary | None:
    """Split a message. If its first line is no subject, all of it is the cause, and the subject is left empty."""
    lines = [line.strip() for line in message[:_MOST_CHARACTERS_READ].splitlines()]
    lines = [text for line in lines if not line.startswith("```") and (text := _DECORATION.sub("", line))]
    # A command may print events as JSON, which is no message.
    if not lines or lines[0].startswith("{"):
        return None
    first = wrapped[2] if (wrapped := _WRAPPED.fullmatch(lines[0])) else lines[0]
    is_subject = " " in first and len(first) <= _LONGEST_SUBJECT and not first.endswith(":")
    if is_subject and not _CONVERSATION.match(first):
        return PatchSummary(
            subject=one_line(first, _LONGEST_SUBJECT), cause=one_line(" ".join(lines[1:]), _LONGEST_CAUSE)
        )
    return PatchSummary(subject="", cause=one_line(" ".join(lines), _LONGEST_CAUSE))
