"""One job to repeat, up to one of its steps."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from lanes.replay.toolchains.choice import stands_in
from lanes.replay.toolchains.find import MissingToolchainError, find_toolchain
from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions import action_name, plan_action
from lanes.replay.workflow.folders import checkout_folder
from lanes.replay.workflow.job import Job, ReadFile
from lanes.replay.workflow.needs import tools_of
from lanes.replay.workflow.running_steps import running_steps
from state.models.receipt import ReplayedStep, VerifyTarget

log = logging.getLogger(__name__)

_PYTHON_PROGRAM = re.compile(r"\b(python3?|pip3?|pipx)\b")


class CannotReplayError(DawnpatrolError):
    """This machine lacks the sandbox, or a toolchain that the job asks for."""


@dataclass(frozen=True)
class Replay:
    job: Job
    step: int
    """The index of the check. Earlier steps are set-up, and later ones never run."""
    read_file: ReadFile

    @property
    def step_name(self) -> str:
        return self.job.steps[self.step].name

    @property
    def has_inner_steps(self) -> bool:
        return self.job.steps[self.step].composite is not None

    @cached_property
    def command(self) -> str:
        """The check's script, with what is known before the job runs filled in."""
        scripts = []
        for each in (each for each in running_steps(self.job, self.step) if each.index == self.step):
            plan = plan_action(each.step.uses, each.inputs, self.read_file) if each.step.uses else None
            scripts.append((plan.script if plan else each.script).strip())
        return "\n".join(filter(None, scripts))

    @property
    def workspace(self) -> Path:
        return Path(str(self.job.github["workspace"]))

    @cached_property
    def checkout_folder(self) -> Path:
        """Where the job's steps find the repository's files."""
        checkouts = (
            each for each in running_steps(self.job, self.step) if action_name(each.step.uses) == "actions/checkout"
        )
        path = next((each.inputs.get("path", "") for each in checkouts), "")
        return checkout_folder(self.workspace, path) or self.workspace

    @cached_property
    def tools(self) -> tuple[ToolRequest, ...]:
        return tools_of(self.job, self.step, self.read_file)

    def as_target(self, target: VerifyTarget) -> VerifyTarget:
        step = ReplayedStep(workflow=self.job.workflow, job=self.job.name, step=self.step_name)
        return target.but(command=self.command, job=step, is_ci_command=True)

    def may_use_python(self, files: Iterable[str]) -> bool:
        steps = self.job.steps[: self.step + 1]
        return bool(_PYTHON_PROGRAM.search(repr(steps))) or any(name.endswith(".py") for name in files)


def runnable_here(replays: Sequence[Replay], deadline: Deadline) -> Replay:
    """Pick the first whose toolchains this machine has, or raise an error that says what is missing."""
    if why_not := sandbox.why_unavailable():
        raise CannotReplayError("A job is replayed only in the sandbox", why_not)
    errors = []
    for replay in replays:
        try:
            found = [(request, find_toolchain(request, deadline).version) for request in replay.tools]
        except MissingToolchainError as error:
            errors.append(error)
            continue
        for request, version in found:
            if stands_in(request, version):
                log.warning(
                    "The job asks for Go %s, which this machine lacks. Using %s.", request.version.strip(), version
                )
        return replay
    raise CannotReplayError(errors[0].message)
