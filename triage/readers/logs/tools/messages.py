"""Word a failure's message from the line that a rule matched. A finding takes its title from it."""

import re
from collections.abc import Sequence

from triage.readers.logs.paths import TITLE_CHARS, with_relative_paths
from triage.readers.logs.tools.rules import RuleHit
from triage.readers.text import clip_line

# BuildKit repeats a failed command's last lines behind their times.
_LEAD = re.compile(r"^(?:##\[error\]|\d+\.\d{1,3} )?\s*+")
_WHERE = re.compile(r"\s*+(?:--> |╭▸ )(\S+)")
_POSITION_ONLY = re.compile(r"\d+(?::\d+ | \| )")
_MAVEN_GOAL = re.compile(
    r"Failed to execute goal (?:[^\s:]++:(?P<plugin>[^\s:]++):(?:[^\s:]++:)?(?P<goal>[^\s:]++) (?:\([^)]*+\) )?)?"
    r"on project (?P<project>[^\s:]++): ?(?:Execution \S+ of goal \S+ failed[.:] ?)?(?P<reason>.*)"
)
_GRADLE_TASK = re.compile(
    r"(?:Execution failed for task|A problem occurred (?:evaluating|configuring) [\w ]+) '(?P<task>[^']*+)'\.$"
)
_HOOK_FAILED = re.compile(r"(.*?)(?<!\.)\.{3,}+Failed$")
_HOOK_RESULT = re.compile(r"\.{3}(?:\(.*\))?(?:Passed|Failed|Skipped)$|^pre-commit hook\(s\)|^Process completed")
_HOOK_NOTE = re.compile(r"- (?:hook id|exit code|duration): ")
_RULE_AT_END = re.compile(r"(?:  ([\w@/-]++)| \[([\w@/.-]++)(?:,[\w@/.,-]++)?\]| \(([\w@/-]++)\))$")


def bare(line: str) -> str:
    """Remove a line's indent, and what the runner put before it."""
    return _LEAD.sub("", line, count=1).rstrip()


def message_of(hit: RuleHit, lines: Sequence[str]) -> str:
    line = bare(lines[hit.at])
    below = [text for row in lines[hit.at + 1 : hit.at + 9] if (text := bare(row))]
    message = _maven_reason(line, below) or _gradle_reason(line, below) or _hook_output(line, below)
    if not message:
        following = next(filter(None, map(bare, lines[hit.at + 1 : hit.at + 3])), "")
        if line.endswith(":") or line.startswith("ERROR in "):
            message = f"{line} {following}".strip()
        else:
            message = f"{line} ({where[1]})" if (where := _WHERE.match(following)) else line.rstrip("━ ")
    if heading := heading_of(hit.at, lines):
        message = f"{heading}:{message}"
    message = with_relative_paths(message)
    return _with_rule_in_title(message) if hit.rule.failure_class == "lint" else message


def heading_of(at: int, lines: Sequence[str]) -> str:
    """Find the file, for a tool that names it once above all its errors."""
    if not _POSITION_ONLY.match(bare(lines[at])):
        return ""
    above = (line.removeprefix("##[group]").removeprefix("FILE: ") for line in reversed(lines[max(at - 200, 0) : at]))
    return next((clip_line(line, 300) for line in above if "." in line and " " not in line), "")


def _maven_reason(line: str, below: Sequence[str]) -> str:
    if not (found := _MAVEN_GOAL.search(line)):
        return ""
    reason = found["reason"].partition("-> [Help")[0].strip()
    if below and (not reason or reason.endswith(":")):
        reason = f"{reason} {below[0].removeprefix('[ERROR]').strip()}".strip()
    goal = f"{found['plugin']}:{found['goal']} in " if found["goal"] else ""
    return f"{reason} ({goal}{found['project']})" if reason else ""


def _gradle_reason(line: str, below: Sequence[str]) -> str:
    """Give the innermost of the causes that Gradle lists under a task."""
    if not (found := _GRADLE_TASK.match(line)):
        return ""
    reason = ""
    for text in below:
        if not text.startswith("> "):
            reason += f" {text}" if reason.endswith(":") else ""
            break
        reason = text.removeprefix("> ")
    return f"{reason} ({found['task']})" if reason else ""


def _hook_output(line: str, below: Sequence[str]) -> str:
    """Name a pre-commit hook, with the first thing that it printed."""
    if not (found := _HOOK_FAILED.match(line)):
        return ""
    hook, said = found[1], "failed"
    for text in below:
        if _HOOK_RESULT.search(text):
            break
        if text.startswith("- hook id: "):
            hook = text.removeprefix("- hook id: ")
        elif text.startswith("- files were modified"):
            said = "files were modified"
        elif not _HOOK_NOTE.match(text):
            return f"{hook}: {text}"
    return f"{hook}: {said}"


def _with_rule_in_title(message: str) -> str:
    """Repeat a linter's rule at the start, where a title would be cut before it."""
    if len(" ".join(message.split())) <= TITLE_CHARS or not (rule := _RULE_AT_END.search(message[-200:])):
        return message
    return f"{rule[1] or rule[2] or rule[3]}: {message}"
