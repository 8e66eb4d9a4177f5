"""Split a cleaned log into its steps, and see which of them failed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from triage.readers.logs.error_lines import states_an_error
from triage.readers.preprocessing.cleaning import NEW_STEP
from triage.readers.preprocessing.prefixes import without_prefixes
from triage.readers.text import GAP

_RUN = "##[group]Run "
_CLEAN_UP = ("Post job cleanup.", "Cleaning up orphan processes", "Stop and remove container: ")
_OPENINGS = (_RUN, "##[section]Starting: ", *_CLEAN_UP)
# The runner masks a short secret even inside its own words.
_FAILED = re.compile(
    r"##\[error\](?:Process \S+ with exit code|The operation was canceled|The runner has received a shutdown"
    r"|The (?:action|job|process) .{0,300}(?:timed out|exceeded the maximum|failed with exit code)"
    r"|\S++ exited with code|Unable to process file command)"
    r"|No output has been received in the last|The job exceeded the maximum (?:time limit|log length)"
    r"|Too long with no output|The log length has exceeded the limit"
)
_TRAVIS_RESULT = re.compile(r'" (?:failed and )?exited with (\d+)(?: during .{0,30})?\.$')
_JOB_FAILED = re.compile(r"Done\. Your build exited with [1-9]|ERROR: Job failed|Finished: FAILURE$")
_JOB_PASSED = re.compile(r"Done\. Your build exited with 0|Job succeeded$|Finished: SUCCESS$")
_STARTS_CONTAINER = re.compile(r"##\[command\]\S*/docker run --name ")
_CLOSING_LINES = 5
_LAYOUT = ("##[endgroup]", "##[debug]", "##[section]", "##[start-action", "##[end-action")


@dataclass(frozen=True)
class LogStep:
    lines: Sequence[str]
    """Its output, without the echo of its script."""
    command: str = ""
    failed: bool = False
    clean_up: bool = False
    script: Sequence[str] = ()
    settings: Sequence[str] = ()
    """The shell, inputs and environment that the runner listed."""
    labels: Sequence[str] = ()
    """For each line, the package that its label named, or ""."""


@dataclass(frozen=True)
class ParsedLog:
    steps: Sequence[LogStep]
    red: bool
    green: bool
    """The CI system's own verdict. A log that is cut off, or that is only a tool's output, has neither."""
    steps_to_check: Sequence[LogStep]
    """The steps that failed or may have. Only their errors count."""


def parse_log(lines: Iterable[str]) -> ParsedLog:
    steps = [_step(part) for part in _split(lines)]
    work = [step for step in steps if not step.clean_up]
    failed = [step for step in work if step.failed] or [step for step in steps if step.failed]
    ending = [line for step in steps[-3:] for line in step.lines[-20:]]
    red = bool(failed) or any(map(_JOB_FAILED.match, ending))
    if any(map(_JOB_PASSED.match, [line for line in ending if line][-3:])):
        return ParsedLog(steps, red=False, green=True, steps_to_check=work)
    # Actions runs its clean-up steps last, and marks each failure before them.
    ended = bool(steps) and steps[-1].clean_up and not any(map(_has_error_mark, work[-1:]))
    ended = ended or "Cleaning up orphan processes" in ending
    if ended and not red and (containers := [step for step in work if _is_docker_action(step)]):
        # Only a Docker action fails with no mark, and the steps after it are then skipped.
        if containers[-1] is work[-1] and _closes_on_error(work[-1]):
            return ParsedLog(steps, red=True, green=False, steps_to_check=work[-1:])
        return ParsedLog(steps, red=False, green=True, steps_to_check=containers)
    # A step that gave way to another with no mark of failure has passed, unless the log has no such marks.
    cut_short = not red and not ended and bool(work) and bool(work[-1].command)
    unsettled = [step for step in (work[-1:] if cut_short else work) if red or not _passed_on_travis(step)]
    return ParsedLog(steps, red=red, green=ended and not red, steps_to_check=failed or unsettled)


def _has_error_mark(step: LogStep) -> bool:
    return any(line.startswith("##[error]") for line in step.lines)


def _is_docker_action(step: LogStep) -> bool:
    return any(map(_STARTS_CONTAINER.match, step.lines))


def _closes_on_error(step: LogStep) -> bool:
    return any(map(states_an_error, [line for line in step.lines[-40:] if line][-_CLOSING_LINES:]))


def _passed_on_travis(step: LogStep) -> bool:
    return any(line.endswith('" exited with 0.') for line in step.lines[-5:])


def _split(lines: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for line in lines:
        if line == NEW_STEP or line.startswith(_OPENINGS):
            if part:
                yield part
            part = []
        if line != NEW_STEP and (part or line):
            part.append(line)
    if part:
        yield part


def _step(lines: list[str]) -> LogStep:
    command, is_script, clean_up = "", False, lines[0].startswith(_CLEAN_UP)
    script: list[str] = []
    settings: list[str] = []
    if lines[0].startswith("$ "):
        command = lines[0].removeprefix("$ ")
    elif lines[0].startswith(_RUN):
        command = lines[0].removeprefix(_RUN)
        end = next((at for at, line in enumerate(lines) if line in ("##[endgroup]", GAP)), 0)
        shell = next((at for at, line in enumerate(lines[:end]) if line.startswith("shell: ")), 0)
        is_script, script, settings = bool(shell), lines[1:shell], lines[shell or 1 : end]
        lines = lines[end + 1 :]
    lines, travis_failed = _without_travis_echo(lines)
    output = [line for line in lines if not line.startswith(_LAYOUT)]
    labels, lines = [], []
    for label, line in without_prefixes(output, "\n".join([command, *script])):
        labels.append(label)
        lines.append(line)
    # Any step can print an error annotation and pass. An action that fails has no exit line, but ends on one.
    last_lines = [line for line in lines[-40:] if line]
    ends_on_error = not is_script and any(line.startswith("##[error]") for line in last_lines)
    failed = travis_failed or ends_on_error or any(map(_FAILED.match, lines))
    return LogStep(lines, command, failed, clean_up, script, settings, labels)


def _without_travis_echo(lines: list[str]) -> tuple[list[str], bool]:
    """Remove the command that Travis prints before its output and with its exit code, and say if it failed."""
    opened = None
    for at, line in enumerate(lines):
        if line.startswith('The command "'):
            opened = at
        if opened is not None and (result := _TRAVIS_RESULT.search(line)) and result[1] != "0":
            echoed = at - opened + 1 if lines[0].startswith("$ ") else 0
            verdict = line if at == opened else f"{lines[opened]} ...{result[0]}"
            return [*lines[echoed:opened], verdict], True
    return lines, False
