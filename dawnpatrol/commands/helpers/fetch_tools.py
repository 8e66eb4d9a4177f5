"""Fetch, on a runner, what a lane's job asks for. A failure is only a warning: the lane then says what is missing."""

import os
from pathlib import Path

from dawnpatrol.views import output, step_files
from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.secrets import environment_without_credentials, redact
from lanes.replay.replay import Replay
from lanes.replay.toolchains.fetching import Install, plan_fetching
from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.needs import apt_packages

_SECONDS_FOR_ALL = 240


def fetch_tools(*replays: Replay) -> None:
    """Where a set-up action takes only one version of a tool, the first job's is fetched."""
    if not (temporary := os.environ.get("RUNNER_TEMP")):
        raise UsageError("This installs programs, so it runs only on GitHub Actions", "Install them yourself here.")
    needed = (apt_packages(replay.job, replay.step, replay.read_file) for replay in replays)
    packages = tuple(dict.fromkeys(name for names in needed for name in names))
    if packages and os.environ.get("RUNNER_ENVIRONMENT") != "github-hosted":
        output.say_warning(
            f"The job installs {', '.join(packages)}. Install them yourself: this runner is not GitHub's."
        )
        packages = ()
    tools: list[ToolRequest] = []
    for replay in replays:
        tools = [*(tool for tool in replay.tools if tool not in tools), *tools]
    plan = plan_fetching(tools, packages, Path(temporary, "dawnpatrol"))
    deadline = Deadline(_SECONDS_FOR_ALL)
    step_files.set_outputs(plan.inputs)
    for name in plan.left_out:
        output.say_warning(
            f"Did not fetch `{name}`, which is not a plain name and version. Set it up in your own action."
        )
    for install in plan.installs:
        try:
            _run(install, Path(temporary), deadline)
        except DawnpatrolError as error:
            output.say_warning(str(error))


def _run(install: Install, folder: Path, deadline: Deadline) -> None:
    for command in install.commands:
        # Away from the workspace, whose settings must not choose where a program comes from.
        env, doing = environment_without_credentials(), f"installing {install.what}"
        done = process.run(command, cwd=folder, env=env, deadline=deadline, doing=doing)
        if done.code:
            raise DawnpatrolError(f"Could not install {install.what}", quote=redact(done.error_text))
    if install.programs:
        step_files.add_to_path(install.programs)
    output.say(f"Installed {install.what}.")
