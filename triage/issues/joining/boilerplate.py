"""Tell what an issue's author wrote from what its template supplied."""

import re

from triage.readers.text import GAP

TEMPLATE_COPIES = 6  # Fewer copies of a line may be duplicates that quote one error.
_LONGEST_BODY = 65_536  # GitHub's own limit.
# A comment's end may have been in the part of a long body that was cut.
_COMMENT = re.compile(rf"^[ \t]*+<!--.*?(?:-->|^{re.escape(GAP)}$|\Z)", re.DOTALL | re.MULTILINE)
# A heading, or an item of a checklist.
TEMPLATE_LINE = re.compile(r"(?:#{1,6} |\*\*)[A-Za-z ,'()/?:]{1,60}\**:?$|[-*] \[[ xX]\] (?:I|My|This|The)\b")


def written_lines(body: str) -> list[str]:
    """Return the lines that a reader sees, stripped."""
    return list(filter(None, map(str.strip, _COMMENT.sub("", body[:_LONGEST_BODY]).splitlines())))
