"""Read the output of everything but test runners, by tables of rules."""

import re
from collections.abc import Sequence
from functools import cache

from state.models.reading import Failure
from triage.readers.logs.paths import with_relative_paths
from triage.readers.logs.tools.messages import bare, heading_of, message_of
from triage.readers.logs.tools.rules import LogRule, RuleHit, hits_in
from triage.readers.preprocessing.steps import LogStep
from triage.readers.text import MESSAGE_CHARS, clip_line, clip_middle

MOST_FAILURES = 20
_LINES_SEARCHED = 3000
_LINE_CHARS = 600
_WARNING = re.compile(r"##\[warning\]|\s*+\d+:\d+ +(?:warning|⚠) |\S+:\d+:? warning\b")
_FRAME = re.compile(r"\s++at \S")


@cache
def all_rules() -> tuple[LogRule, ...]:
    from triage.readers.logs.tools import compilers, linters, outages, packages, toolchains

    # Linters and package managers use the compilers' formats, so their rules come first.
    return (*outages.RULES, *packages.RULES, *toolchains.RULES, *linters.RULES, *compilers.RULES)


def scan(step: LogStep) -> list[RuleHit]:
    """Match the step's end, and the first errors before that."""
    lines = step.lines
    tail = max(len(lines) - _LINES_SEARCHED, 0)
    earlier = [at for at in range(tail) if "rror" in lines[at] or "ERR" in lines[at]][:_LINES_SEARCHED]
    searched = {at: _both_ends(bare(lines[at])) for at in (*earlier, *range(tail, len(lines))) if lines[at]}
    return hits_in(searched, all_rules(), "\n".join((step.command, *step.script)))


def is_machine_error(line: str) -> bool:
    """Say whether a line shows a disk, memory, secret or permission error, which no retry cures."""
    hits = hits_in({0: _both_ends(bare(line))}, all_rules(), "")
    return any(hit.rule.tool in ("disk", "memory", "secret", "permission") for hit in hits)


def failures_of(hits: Sequence[RuleHit], lines: Sequence[str]) -> list[Failure]:
    """Make one failure for each distinct error."""
    failures: dict[str, Failure] = {}
    for hit, following in zip(hits, [*(hit.at for hit in hits[1:]), len(lines)], strict=False):
        message = message_of(hit, lines)
        if message not in failures:
            detail = _detail(hit, message, lines, following, is_first=not failures)
            failures[message] = Failure(
                message=clip_line(message, MESSAGE_CHARS),
                detail=detail,
                failure_class=hit.rule.failure_class,
                runner=hit.rule.tool,
            )
        if len(failures) == MOST_FAILURES:
            break
    return list(failures.values())


def _detail(hit: RuleHit, message: str, lines: Sequence[str], following: int, *, is_first: bool) -> str:
    """Quote an error's own lines. The message takes the place of a line that it holds whole."""
    if heading_of(hit.at, lines):
        below = lines[hit.at + 1 : min(following, hit.at + 4)]
        return "\n".join([message, *(with_relative_paths(line) for line in below if not _WARNING.match(line))])
    start = max(hit.at - (3 if is_first else 1), hit.at if not is_first and lines[hit.at - 1] else 0)
    own = [line for line in lines[start : min(following, hit.at + 60)] if not _FRAME.match(line)]
    if hit.rule.failure_class == "lint":
        own = [line for line in own if line == lines[hit.at] or not _WARNING.match(line)]
    stated = message if message.endswith(f": {with_relative_paths(bare(lines[hit.at]))}") else lines[hit.at]
    shown = [with_relative_paths(stated if line == lines[hit.at] else line) for line in own[:20]]
    return clip_middle("\n".join(clip_line(line, _LINE_CHARS) for line in shown))


def _both_ends(line: str) -> str:
    """Shorten a line but keep its end, where a chain of causes names the root."""
    return line if len(line) <= _LINE_CHARS else f"{line[: _LINE_CHARS // 2]} {line[-_LINE_CHARS // 2 :]}"
