"""Remove template text and setup details, such as versions, from issues' bodies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from state.models.issue import Issue
from triage.issues.joining.boilerplate import TEMPLATE_COPIES, TEMPLATE_LINE, written_lines

_MOST_LINES = 300
_LONGEST_LINE = 2000
_SETUP = (
    r"(?:versions?|os|operating system|platform|browsers?|environment|system info(?:rmation)?|distribution|device"
    r"|arch(?:itecture)?|cpus?|gpus?|commit(?:-hash|-date)?|host|release|binary|desktop|smartphone)"
)
_SETUP_FIELD = re.compile(rf"[-*|_ ]*+(?:[\w./-]++ ){{0,3}}{_SETUP}\b[^:|]{{0,80}}[:|].{{0,80}}$", re.IGNORECASE)
_SETUP_HEADING = re.compile(rf"\b{_SETUP}\b", re.IGNORECASE)
_LONGEST_SETUP_ANSWER = 6  # In words. A longer line under such a heading is the report going on.
_HEADING = re.compile(r"#{2,6} |h[1-6]\. |\*\*[^*]++\*\*:?$|<summary>|<details>")
_FIELD_NAME = re.compile(r"[-* ]*+[A-Za-z][A-Za-z '/()?-]{2,60}+\**+:\**+(?= )")
_MACHINE_OUTPUT = re.compile(r"(?:Error|Exception|error|fatal|panic)(?:\[\w+\])?:|panicked at|^at \S+ ?\(|^File \"")


def bodies_without_templates(issues: Sequence[Issue]) -> list[str]:
    bodies = [list(_answers(issue.body)) for issue in issues]
    # An issue that was posted twice is no sign of a template.
    distinct = set(map(frozenset, bodies))
    copies = Counter(line for lines in distinct for line in lines)
    fields = Counter(name for lines in distinct for name in set(map(_field_name, lines)))
    # In a small tracker, two copies are all that a template may have.
    too_many = min(max(len(distinct) // 10, 2), TEMPLATE_COPIES)
    return [
        "\n".join(
            line.removeprefix(name) if fields[name := _field_name(line)] >= too_many else line
            for line in lines
            if copies[line] < too_many or _MACHINE_OUTPUT.search(line)
        )
        for lines in bodies
    ]


def _field_name(line: str) -> str:
    found = _FIELD_NAME.match(line)
    return found[0] if found and not _MACHINE_OUTPUT.search(found[0]) else ""


def _answers(body: str) -> Iterator[str]:
    in_setup = False
    for whole in written_lines(body)[:_MOST_LINES]:
        line = whole[:_LONGEST_LINE]
        if TEMPLATE_LINE.match(line) or _HEADING.match(line):
            in_setup = bool(_SETUP_HEADING.search(line))
            continue
        is_setup = _SETUP_FIELD.match(line) or (in_setup and line.count(" ") < _LONGEST_SETUP_ANSWER)
        if not is_setup or _MACHINE_OUTPUT.search(line):
            yield line
