"""Reduce the trace in an issue to a key that is equal for two reports of one crash."""

import re

from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining.boilerplate import written_lines
from triage.issues.joining.by_error_text import COMPARISON, VOLATILE, is_distinctive
from triage.issues.joining.traces import FailureTrace
from triage.issues.joining.vocabulary import FILLER, concepts
from triage.issues.words import tokens

_TOP_FRAMES = 3
_LONGEST_LINE = 400
_ERROR_MARKS = ("Error", "Exception", "panic: ")
_FRAME_MARKS = ('File "', "\tat ", " at ", "\nat ", "goroutine ")
_ERROR = re.compile(
    r'(?:E +|Caused by: |Uncaught |Exception in thread "[^"]*" )?(?:[\w$]++\.)*+([\w$]*(?:Error|Exception)|panic)'
    r"(?:: (.*))?$"
)
_PANIC = re.compile(r"panicked at (?:'(?P<old>.{1,300})', )?(?P<file>\S{1,300}\.rs):\d+(?::\d+:\s+(?P<new>.{1,300}))?")
_STANDARD_LIBRARY = re.compile(r"(?:lib|library/)(?:core|std|alloc|collections)/")
# These come from the same place whatever their cause.
_MANY_CAUSES = re.compile(
    r"Assert|Comparison|Time[dD]?[oO]ut|timed out|OutOfMemory|MemoryError|Connect(?:ion\w*)?E[rx]|Socket\w*Ex"
    r"|Interrupted|CalledProcess"
)
_CRASH_WORDS = re.compile(
    r"crash|panic|error|exception|fail|throw|rais|traceback|break|blow|\b(?:ice|npe|dies?|not|cannot|unable)\b|n.t\b",
    re.IGNORECASE,
)
_INSTALLED = re.compile(r"(?:site|dist)-packages|node_modules")
_FOLDERS = re.compile(r"(?<![^\s'\"(])[^\s'\"(]*[/\\]")
_ENTRY_POINTS = frozenset(["main", "run", "wrapper", "<anonymous>", "<module>"])

CrashKey = tuple[str, ...]


def crash_of(issue: Issue) -> CrashKey | None:
    """Return the key of a distinctive trace, unless the title is about something else."""
    crash = _panic(issue.body) if "panicked at " in issue.body else _exception(issue.body)
    if crash and (_CRASH_WORDS.search(issue.title) or concepts(issue.title) & concepts(" ".join(crash)) - FILLER):
        return crash
    return None


def _exception(body: str) -> CrashKey | None:
    if not (any(mark in body for mark in _ERROR_MARKS) and any(mark in body for mark in _FRAME_MARKS)):
        return None
    lines = [line[:_LONGEST_LINE] for line in written_lines(body)]
    errors = list(dict.fromkeys((found[1], found[2] or "") for found in map(_ERROR.match, lines) if found))
    if not errors or any(
        _MANY_CAUSES.search(f"{kind} {message}") or COMPARISON.search(message) for kind, message in errors
    ):
        return None
    frames = _frames(lines)
    # The less the message tells, the more of the stack must agree.
    messages = [message for _, message in errors]
    needed = 1 if any(map(is_distinctive, messages)) else 2 if any(messages) else _TOP_FRAMES
    return (*(f"{kind}: {_stable(message)}" for kind, message in errors), *frames) if len(frames) >= needed else None


def _frames(lines: list[str]) -> list[str]:
    installed = [line for line in lines if _INSTALLED.search(line)]
    # A user's trace has the project among its libraries, with nothing to tell them apart: all must agree.
    shown = [_FOLDERS.sub("", line) for line in installed] or lines
    frames = FailureTrace(Failure(message="", detail="\n".join(shown))).frames()
    named = [f"{owner}.{function}" for owner, function in frames if function not in _ENTRY_POINTS]
    return named if installed else named[:_TOP_FRAMES]


def _panic(body: str) -> CrashKey | None:
    found = _PANIC.search("\n".join(written_lines(body)))
    if not found or _STANDARD_LIBRARY.search(found["file"]):
        return None
    message = found["old"] or found["new"] or ""
    if not is_distinctive(message) or "unwrap()" in message or message.startswith("assertion"):
        return None
    return _stable(message), *re.split(r"[/\\]", found["file"])[-2:]


def _stable(message: str) -> str:
    # A file's name and short numbers stay: they are often all that tells two faults apart.
    message = _FOLDERS.sub(" ", message)
    return " ".join(tokens(VOLATILE.sub(lambda found: found[0] if len(found[0]) <= 3 else " ", message)))
