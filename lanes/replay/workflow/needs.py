"""Decide what a job's steps need: what a replay cannot have, the apt packages and the toolchains."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions import ActionPlan, action_name, plan_action
from lanes.replay.workflow.actions.passed_over import is_passed_over
from lanes.replay.workflow.contexts import INPUT, OTHER_JOB, SECRET, TOKEN, withheld_in
from lanes.replay.workflow.folders import checkout_folder
from lanes.replay.workflow.job import Job, ReadFile
from lanes.replay.workflow.publishing import (
    PUBLISHING,
    is_publishing_action,
    is_publishing_secret,
    never_replayed,
    publishing_among,
)
from lanes.replay.workflow.reports import last_check
from lanes.replay.workflow.running_steps import RunningStep, running_steps, steps_in_any_run
from lanes.replay.workflow.scripts.called import commands_reached
from lanes.replay.workflow.scripts.commands import Command, commands_in, leaves_process_running
from lanes.replay.workflow.scripts.nvm import is_choosing_node, node_asked_for
from lanes.replay.workflow.scripts.system import apt_packages_in, system_needs

__all__ = ["apt_packages", "commands_of", "last_check", "needs_of", "publishing_sign_of", "tools_of"]

# Without these, a check only loses a remote cache or a report.
_OPTIONAL_VARIABLE = re.compile(
    r"CODECOV|COVERALLS|CC_TEST_REPORTER|TURBO_|NX_CLOUD|DEVELOCITY|GRADLE_ENTERPRISE|GE_ACCESS|CACHE|SLACK|DISCORD"
)
_OWN_SCRIPT = re.compile(
    r"\b(python3?|node|ruby|bash|sh) [\w./-]{1,200}\.(py|[cm]?js|rb|sh)\b|\./[\w./-]{1,200}\.(py|sh)\b"
)
_RUNNERS_HOME = "/home/runner"
_REMOTE_BRANCH = re.compile(r"""[ ="']origin/((?:[\w/-]|\.(?!\.))*+)""")
_OPTIONAL_INPUT = re.compile(r"token|cache|develocity|ssh-key")


def needs_of(job: Job, upto: int, read_file: ReadFile) -> tuple[str, ...]:
    """Name what the steps up to index `upto`, and that one, need and a replay cannot have."""
    read_file = cache(read_file)
    steps = list(running_steps(job, upto))
    signs = (_publishing_sign(each, read_file) for each in (*steps, *steps_in_any_run(job)))
    is_declared = any(need.startswith(PUBLISHING) for need in job.needs)
    sign = None if is_declared else next(filter(None, signs), None)
    needs = [*([never_replayed(sign)] if sign else []), *job.needs]
    for each in steps:
        needs += _step_needs(job, each, read_file)
    needs += _sandbox_needs(job, steps)
    return tuple(dict.fromkeys(needs))


def publishing_sign_of(job: Job, read_file: ReadFile) -> str | None:
    """Name what shows that a job, run whole, deploys or publishes."""
    declared = (need.partition("(")[2].rpartition(")")[0] for need in job.needs if need.startswith(PUBLISHING))
    return next(filter(None, (*declared, *(_publishing_sign(each, read_file) for each in steps_in_any_run(job)))), None)


def apt_packages(job: Job, upto: int, read_file: ReadFile = lambda path: None) -> tuple[str, ...]:
    """List the well-formed names that steps install with apt. With `read_file`, so do the scripts that they call."""
    commands = (command for each in running_steps(job, upto) for command in commands_of(each, read_file))
    return tuple(dict.fromkeys(name for command in commands for name in apt_packages_in(command)))


def tools_of(job: Job, upto: int, read_file: ReadFile) -> tuple[ToolRequest, ...]:
    """List the toolchains that set-up actions ask for, in order. Of two of one tool, the later is the default."""
    requests: list[ToolRequest] = []
    for each in running_steps(job, upto):
        plan = _plan(each, read_file)
        requests += plan.tools if plan else ()
        requests += filter(None, [node_asked_for(each.script, each.folder, read_file)])
        for command in commands_in(each.script):
            requests += _with_rust_parts(requests, command)
    return tuple(request for index, request in enumerate(requests) if request not in requests[index + 1 :])


def _with_rust_parts(earlier: list[ToolRequest], command: Command) -> list[ToolRequest]:
    """Ask for what `rustup target add` or `rustup component add` names, since toolchains are read-only in a replay."""
    if command.program != "rustup" or command.operands[:2] not in (["target", "add"], ["component", "add"]):
        return []
    version = next((request.version for request in reversed(earlier) if request.tool == "rust"), "")
    names = [word for word in command.arguments[2:] if re.fullmatch(r"\w[\w.-]*", word)]
    is_plain = names == list(command.arguments[2:])
    return [ToolRequest("rust", version, {f"{command.operands[0]}s": ",".join(names)})] if names and is_plain else []


def _plan(each: RunningStep, read_file: ReadFile) -> ActionPlan | None:
    return plan_action(each.step.uses, each.inputs, read_file) if each.step.uses else None


def commands_of(each: RunningStep, read_file: ReadFile) -> Iterator[Command]:
    """List the commands of a step, and of the scripts that it calls."""
    plan = _plan(each, read_file)
    script, folder = (plan.script, plan.working_directory) if plan else (each.script, each.folder)
    return commands_reached(script, folder, read_file)


def _publishing_sign(each: RunningStep, read_file: ReadFile) -> str | None:
    """Name what shows that a step publishes."""
    name = action_name(each.step.uses)
    if name and not _plan(each, read_file):
        only_builds = name == "docker/build-push-action" and each.inputs.get("push", "false") == "false"
        is_report = re.search(r"(test|junit|coverage).*(result|report|action)", name.partition("/")[2][:100])
        if is_publishing_action(name) and not only_builds and not is_report:
            return name
    if command := publishing_among(commands_of(each, read_file)):
        return command
    written = (each.step.run or "", *each.step.env.values(), *each.step.inputs.values())
    used = (need for text in written for need in withheld_in(text, each.withheld))
    return next((need for need in used if need.startswith(SECRET) and is_publishing_secret(need)), None)


def _sandbox_needs(job: Job, steps: list[RunningStep]) -> Iterator[str]:
    """Name what the steps count on that a runner has, and a replay's sandbox lacks."""
    if len({posixpath.normpath(each.inputs.get("path", "")) for each in steps if _is_checkout(each)}) > 1:
        yield "more than one checkout"
    scripts = [text for each in steps if each.script for text in (each.script, *each.step.env.values())]
    if any(_RUNNERS_HOME in text for text in (*scripts, *job.env.values())):
        yield f"the folder {_RUNNERS_HOME}"
    # In a replay, origin's default branch is the commit itself. For a proposed change it is not.
    is_proposed = job.github["event_name"] in ("pull_request", "merge_group")
    provided = () if is_proposed else ("HEAD", job.github["ref_name"])
    if any(branch not in provided for text in scripts for branch in _REMOTE_BRANCH.findall(text)):
        yield "a branch of origin at another commit"
    # Each step has a sandbox of its own, which ends with it.
    if any(each.step.in_background or leaves_process_running(each.script) for each in steps[:-1]):
        yield "a process that an earlier step leaves running"


def _step_needs(job: Job, each: RunningStep, read_file: ReadFile) -> Iterator[str]:
    name, plan = action_name(each.step.uses), _plan(each, read_file)
    if is_passed_over(name):
        return
    yield from each.conditions_need
    if name and not plan:
        yield _unknown_action(name)
        return
    if _is_checkout(each):
        yield from _checkout_needs(job, each)
        return
    yield from plan.needs if plan else ()
    if each.step.shell.startswith(("pwsh", "powershell")):
        yield "PowerShell"
    inputs = (text for key, text in each.step.inputs.items() if not _OPTIONAL_INPUT.search(key.lower()))
    for text in (each.step.run or "", each.step.working_directory, *inputs):
        yield from withheld_in(text, each.withheld)
    if plan.script if plan else each.script:
        yield from _variable_needs(each)
    for command in commands_of(each, read_file):
        yield from system_needs(command)
        if is_choosing_node(command) and not node_asked_for(each.script, each.folder, read_file):
            yield "nvm, where the step does not name one version"


def _unknown_action(name: str) -> str:
    if "download-artifact" in name:
        return "another job's artifact"
    if name.startswith(("docker://", "docker/")):
        return "Docker"
    if name.startswith(("./", "$/")):
        return f"the action {name}, which is missing or not composite"
    return f"the action {name}"


def _is_checkout(each: RunningStep) -> bool:
    return action_name(each.step.uses) == "actions/checkout"


def _checkout_needs(job: Job, each: RunningStep) -> Iterator[str]:
    github, inputs = job.github, each.inputs
    written = {key.lower(): text for key, text in each.step.inputs.items()}
    repository, ref = inputs.get("repository", ""), inputs.get("ref", "")
    if repository.lower() not in ("", str(github.get("repository")).lower()):
        yield f"a checkout of another repository, {repository}"
    elif ref not in ("", github.get("ref"), github.get("ref_name"), github.get("sha")):
        yield f"a checkout of another commit, {ref}"
    elif any("steps." in written.get(key, "") for key in ("repository", "ref", "path")):
        yield "a checkout that an earlier step chooses"
    elif not checkout_folder(Path(str(github["workspace"])), inputs.get("path", "")):
        yield "a checkout outside the workspace"
    for key in ("repository", "ref"):
        yield from (need for need in withheld_in(written.get(key, ""), each.withheld) if need in (OTHER_JOB, INPUT))
    if inputs.get("lfs") == "true":
        yield "files in Git LFS"
    for key in ("token", "ssh-key") if inputs.get("submodules", "false") != "false" else ():
        yield from (need for need in withheld_in(written.get(key, ""), each.withheld) if need != TOKEN)


def _variable_needs(each: RunningStep) -> Iterator[str]:
    """Name what the variables that a replay leaves empty would need, where the step may depend on them."""
    for key, need in each.withheld.items():
        context, _, name = key.partition(".")
        if context != "env":
            continue
        is_read = bool(re.search(rf"\$\{{?{re.escape(name)}\b", each.script))
        # Many jobs pass the workflow's token to every tool, only to raise GitHub's rate limit.
        # A script of the project's own that is handed it probably calls the API.
        is_for_a_script = name in each.step.env and _OWN_SCRIPT.search(each.script)
        is_optional = (need == TOKEN and not is_for_a_script) or _OPTIONAL_VARIABLE.search(name.upper())
        is_meant_for_it = name in each.step.env or need.startswith(SECRET) or need in (OTHER_JOB, INPUT)
        if is_read or (is_meant_for_it and not is_optional):
            yield need
