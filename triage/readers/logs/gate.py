"""Recognise a job that is red only because jobs that it needs are."""

import re

from state.models.reading import Failure
from triage.readers.logs.error_classes import class_of_error, says_rule_broken
from triage.readers.preprocessing.steps import LogStep, ParsedLog

_GATE_ACTION = re.compile(r"(?i)[\w.-]+/[\w.-]*(?:alls?-green|workflow-conclusion|wait-for-status|check-required-jobs)")
_PREPARES = re.compile(r"actions/checkout@|step-security/harden-runner@")
_RED = r"(?:failure|cancelled)"
# The runner has put each `needs.*.result` into the script or its environment.
_JOB_RESULT = re.compile(
    rf"""["']?\b{_RED}["']? +(?:[!=]=?|-ne|-eq) +["']?(?:success|{_RED})|"result": *"{_RED}"|\bneeds\.\S+\.result"""
    rf"""|^\s*+\w++[:=] ?["']?(?:(?:success|skipped)[ ,]+)*+{_RED}\b|\bin (?:"?(?:success|skipped)"? )*+"?{_RED}\b"""
)
_IDLE = re.compile(
    r"\s*+(?:#.*|(?:echo|printf)\b(?:(?!\$\(|&&|\|).)*|exit \d+|false|true|set -\w+|else|fi"
    r"""|if (?:true|false|[\s\[\]"'=!|])++; *then)?$"""
)
_PLAIN_TEXT = re.compile(r"""(?:(?<=echo )|(?<=echo -e )|(?<=printf ))(?:"(?:(?!\$\()[^"])*+"|'[^']*+')|^\s*+#.*""")
_NEXT_COMMAND = re.compile(r" && |; (?! *+then)")
_ABOUT_JOBS = re.compile(r"(?i)\b(?:jobs?|workflows?|checks? (?:ha\w+ )?failed)\b")


def gate_failure(job: ParsedLog) -> Failure | None:
    work = [step for step in job.steps if step.command and not _PREPARES.match(step.command)]
    failed = [step for step in work if step.failed]
    if not failed:
        return None
    only_checks = all(_reads_results(step) or (_is_idle(step) and not _gives_own_reason(step)) for step in work)
    # A composite action fails in a step of its own, just after the one that names it.
    at = work.index(failed[0])
    if not (only_checks or any(_GATE_ACTION.match(step.command) for step in work[max(at - 1, 0) : at + 1])):
        return None
    detail = "\n".join(line for line in failed[0].lines[-20:] if line)
    return Failure(message="A job that this one needs failed", detail=detail, failure_class="build", runner="gate")


def _is_idle(step: LogStep) -> bool:
    parts = (part for line in step.script for part in _NEXT_COMMAND.split(_PLAIN_TEXT.sub("", line)))
    return bool(step.script) and all(map(_IDLE.match, parts))


def _gives_own_reason(step: LogStep) -> bool:
    """Say whether a step fails with a reason of its own, as one does whose `if` found a broken rule or no secret."""
    said = [line[:400] for line in step.lines[-20:]] if step.failed else []
    return not any(map(_ABOUT_JOBS.search, said)) and any(class_of_error(s) or says_rule_broken(s) for s in said)


def _reads_results(step: LogStep) -> bool:
    return any(_JOB_RESULT.search(line[:400]) for line in (*step.script, *step.settings))
