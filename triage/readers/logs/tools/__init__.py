"""Read the output of everything but test runners, by tables of rules."""

import re
from collections.abc import Sequence
from functools import cache

from state.models.reading import Failure
from triage.readers.logs.tools.rules import LogRule, RuleHit, hits_in
from triage.readers.preprocessing.steps import LogStep
from triage.readers.text import MESSAGE_CHARS, clip_line, clip_middle

MOST_FAILURES = 20
_LINES_SEARCHED = 3000
_LINE_CHARS = 600
_WHERE = re.compile(r"\s*+(?:--> |╭▸ )(\S+)")
_POSITION_ONLY = re.compile(r"\d+(?::\d+ | \| )")
# BuildKit repeats a failed command's last lines behind their times.
_LEAD = re.compile(r"^(?:##\[error\]|\d+\.\d{1,3} )?\s*+")
_WARNING = re.compile(r"##\[warning\]|\s*+\d+:\d+ +(?:warning|⚠) |\S+:\d+:? warning\b")
_FRAME = re.compile(r"\s++at \S")


@cache
def all_rules() -> tuple[LogRule, ...]:
    from triage.readers.logs.tools import compilers, linters, outages, packages

    # Linters and package managers use the compilers' formats, so their rules come first.
    return (*outages.RULES, *packages.RULES, *linters.RULES, *compilers.RULES)


def scan(step: LogStep) -> list[RuleHit]:
    """Match the step's end, and the first errors before that."""
    lines = step.lines
    tail = max(len(lines) - _LINES_SEARCHED, 0)
    earlier = [at for at in range(tail) if "rror" in lines[at] or "ERR" in lines[at]][:_LINES_SEARCHED]
    bare = {at: _both_ends(_bare(lines[at])) for at in (*earlier, *range(tail, len(lines))) if lines[at]}
    return hits_in(bare, all_rules(), "\n".join((step.command, *step.script)))


def is_machine_error(line: str) -> bool:
    """Say whether a line shows a disk, memory or permission error. Unlike a network error, no retry cures it."""
    hits = hits_in({0: _both_ends(_bare(line))}, all_rules(), "")
    return any(hit.rule.tool in ("disk", "memory", "permission") for hit in hits)


def failures_of(hits: Sequence[RuleHit], lines: Sequence[str]) -> list[Failure]:
    """Make one failure for each distinct error."""
    failures: dict[str, Failure] = {}
    for hit, following in zip(hits, [*(hit.at for hit in hits[1:]), len(lines)], strict=False):
        message = _message(hit.at, lines)
        if message not in failures:
            start = max(hit.at - (1 if failures else 3), hit.at if failures and lines[hit.at - 1] else 0)
            own = [line for line in lines[start : min(following, hit.at + 60)] if not _FRAME.match(line)]
            if hit.rule.failure_class == "lint":
                own = [line for line in own if line == lines[hit.at] or not _WARNING.match(line)]
            detail = clip_middle("\n".join(clip_line(line, _LINE_CHARS) for line in own[:20]))
            if heading := _heading(hit.at, lines):
                message = f"{heading}:{message}"
                below = lines[hit.at + 1 : min(following, hit.at + 4)]
                detail = "\n".join([message, *(line for line in below if not _WARNING.match(line))])
            failures[message] = Failure(
                message=clip_line(message, MESSAGE_CHARS),
                detail=detail,
                failure_class=hit.rule.failure_class,
                runner=hit.rule.tool,
            )
        if len(failures) == MOST_FAILURES:
            break
    return list(failures.values())


def _bare(line: str) -> str:
    return _LEAD.sub("", line, count=1).rstrip()


def _both_ends(line: str) -> str:
    """Shorten a line but keep its end, where a chain of causes names the root."""
    return line if len(line) <= _LINE_CHARS else f"{line[: _LINE_CHARS // 2]} {line[-_LINE_CHARS // 2 :]}"


def _message(at: int, lines: Sequence[str]) -> str:
    message = _bare(lines[at])
    following = next((_bare(line) for line in lines[at + 1 : at + 3] if line.strip()), "")
    if message.endswith(":") or message.startswith(("Execution failed for task", "ERROR in ")):
        return f"{message} {following}".strip()
    if where := _WHERE.match(following):
        return f"{message} ({where[1]})"
    return message


def _heading(at: int, lines: Sequence[str]) -> str:
    """Find the file, for a tool that names it once above all its errors."""
    if not _POSITION_ONLY.match(_bare(lines[at])):
        return ""
    above = (line.removeprefix("##[group]").removeprefix("FILE: ") for line in reversed(lines[max(at - 200, 0) : at]))
    return next((clip_line(line, 300) for line in above if "." in line and " " not in line), "")
