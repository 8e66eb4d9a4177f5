"""Define a log rule, and match a table of them without trying each on every line."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from state.models.reading import FailureClass


class RuleKind(Enum):
    ERROR = auto()
    """A tool's own statement of what is wrong."""
    VERDICT = auto()
    """That a tool or a wrapper failed. It counts where no error says why."""
    CONDITION = auto()
    """Trouble with the machine or the network. Programs often survive it, so it counts only near a failure."""
    KILL = auto()
    """The CI system ended the job."""


_ESCAPE_OR_SET = re.compile(r"\\.|\[(?:\\.|[^\]\\])++\]")
_GROUP = re.compile(r"\([^()]*+\)")
_NOT_LITERAL = re.compile(r".(?:[?*]|\{[\d,]*+\})[?+]?|[\0.^$+]")
_PRIVATE_USE = 0xE000


@dataclass(frozen=True)
class LogRule:
    failure_class: FailureClass
    kind: RuleKind
    tool: str
    pattern: str
    """Searched for in a line without its indent. Plain text outside any group makes an alternative fast."""
    example: str
    """A line that it matches, as the tool prints it, and any other that `needs` asks for. A test reads each one."""
    needs: str = ""
    """For a format that tools share: an expression that the step's command or output must also hold."""

    @cached_property
    def expression(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    @cached_property
    def keywords(self) -> set[str]:
        """The longest plain text of each alternative, in lower case. A line with none of them cannot match."""
        masked, groups = _ESCAPE_OR_SET.sub(_masked, self.pattern), 1
        while groups:
            masked, groups = _GROUP.subn("\0", masked)
        longest = (max(_NOT_LITERAL.split(alternative), key=len) for alternative in masked.split("|"))
        return {"".join(map(_unmasked, keyword)).lower() for keyword in longest}


def rules_in(table: str, failure_class: FailureClass, kind: RuleKind) -> Iterator[LogRule]:
    """Read rules written as `tool = pattern`, with indented lines below: more of the pattern, `needs =`, `example =`.

    Nothing is quoted, so a space at a pattern's end is written `[ ]`. A line that starts with `#` is a comment.
    """
    for entry in re.split(r"\n(?=\S)", table.strip()):
        if not entry.startswith("#"):
            rule, *example = entry.split("\n    example = ")
            rule, _, needs = rule.partition("\n    needs = ")
            tool, pattern = rule.replace("\n    ", "").split(" = ", 1)
            yield LogRule(failure_class, kind, tool, pattern, "\n".join(example), needs)


@dataclass(frozen=True)
class RuleHit:
    at: int
    rule: LogRule


def hits_in(lines: Mapping[int, str], rules: Sequence[LogRule], command: str) -> list[RuleHit]:
    """Give the hits in order of line. The first rule to match takes a line, but a condition can share it."""
    numbers, lowered = list(lines), [line.lower() for line in lines.values()]
    text, ends = "\n".join(lowered), list(accumulate(len(line) + 1 for line in lowered))
    context = f"{command.lower()}\n{text}"
    taken: dict[tuple[int, bool], RuleHit] = {}
    for rule in rules:
        candidates = {numbers[index] for keyword in rule.keywords for index in _lines_with(keyword, text, ends)}
        matched = [at for at in candidates if rule.expression.search(lines[at])]
        if matched and re.search(rule.needs, context):
            for at in matched:
                taken.setdefault((at, rule.kind is RuleKind.CONDITION), RuleHit(at, rule))
    return [taken[key] for key in sorted(taken)]


def _lines_with(keyword: str, text: str, ends: Sequence[int]) -> Iterator[int]:
    at = text.find(keyword)
    while 0 <= at < len(text):
        yield (index := bisect_right(ends, at))
        at = text.find(keyword, ends[index])


def _masked(found: re.Match[str]) -> str:
    text = found[0]
    return chr(_PRIVATE_USE + ord(text[1])) if text[0] == "\\" and not text[1].isalnum() else "\0"


def _unmasked(character: str) -> str:
    return chr(ord(character) - _PRIVATE_USE) if ord(character) >= _PRIVATE_USE else character
