"""Tell a job's checks from the uploads and reports that follow them."""

import re

from lanes.replay.workflow.actions import action_name, is_check_or_unknown
from lanes.replay.workflow.job import Job
from lanes.replay.workflow.running_steps import RunningStep, running_steps
from lanes.replay.workflow.scripts.commands import commands_in

REPORT_SERVICES = r"codecov|coveralls|goveralls|codacy|codeclimate|cc-test-reporter|sonar|deepsource|qlty"
_REPORTING_ACTION = re.compile(
    rf"{REPORT_SERVICES}|coverage|report|upload|slack|discord|notif|comment|summary|badge|annotat"
)
_REPORTING_NAME = re.compile(r"(upload|report|send|submit|publish|post|notify)\b.*(cover|result|report|codecov)", re.I)
_NEUTRAL_PROGRAMS = ("echo", "printf", "cat", "ls", "chmod", "}")


def last_check(job: Job) -> int:
    """Return the index of the last step that is neither set-up by an action nor a report, or -1."""
    return max((each.index for each in running_steps(job, len(job.steps)) if _is_check(each)), default=-1)


def _is_check(each: RunningStep) -> bool:
    if each.step.uses:
        name = action_name(each.step.uses)
        return is_check_or_unknown(name) and not _REPORTING_ACTION.search(name)
    if _REPORTING_NAME.match(each.step.name[:200]):
        return False
    # A bare `bash` runs what is piped to it, and that command decides.
    commands = [
        command
        for command in commands_in(each.script)
        if command.program not in _NEUTRAL_PROGRAMS and (command.arguments or command.program not in ("bash", "sh"))
    ]
    if not commands:
        return "GITHUB_STEP_SUMMARY" not in each.script and not re.search(REPORT_SERVICES, each.script)
    lines = (" ".join([command.path, *command.operands]) for command in commands)
    return not all(
        re.search(REPORT_SERVICES, line) and not re.search(r" (test|verify|build|check)\b", line) for line in lines
    )
