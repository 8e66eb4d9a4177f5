"""Split an issue's body into its author's prose and its template's text."""

import re

_LONGEST_PART = 1000
_COMMENT = re.compile(r"<!--((?:[^-]++|-(?!->))*+)(?:-->)?")
# A heading, a line in bold, or an item of a checklist.
_HEADING = re.compile(r"\n((?:#{1,6} |[-*] \[[ x]\] |\*\*(?=[^\n]{1,120}\*\*:?[ \r]*+\n))[^\n]*+)")
_LINK = re.compile(r"https?://\S++")


def prose_and_template(body: str) -> tuple[str, str]:
    """Return the start of each. Code blocks and links are in neither. The body must be in lower case."""
    visible, comments = _separate(_COMMENT.split("\n" + body))
    outside_code, _ = _separate(visible.split("```"))
    prose, headings = _separate(_HEADING.split(outside_code))
    return _LINK.sub("", prose)[:_LONGEST_PART], f"{headings} {comments}"[:_LONGEST_PART]


def _separate(pieces: list[str]) -> tuple[str, str]:
    """Join the pieces outside the delimiters, and those inside. They alternate."""
    return "".join(pieces[::2]), " ".join(pieces[1::2])
