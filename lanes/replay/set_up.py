"""Run a job's steps before its check, or only those that a change of files has outdated."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from gateways.git import Repository
from gateways.process import tail
from gateways.secrets import redact
from lanes.checkout import SetupError, variables
from lanes.checkout.checkout import last_lines
from lanes.checkout.set_up.base import OtherCommandsError, SetUp
from lanes.checkout.set_up.record import CommandRecord, Files, SetUpRecord
from lanes.checkout.set_up.saved import SavedSetUps
from lanes.checkout.work_tree import WorkTree
from lanes.replay.replay import Replay
from lanes.replay.runner.contexts import default_variables, run_time_contexts
from lanes.replay.runner.git_dir import prepare_git
from lanes.replay.runner.machine import Machine
from lanes.replay.runner.provide import provide_submodules, provide_tools
from lanes.replay.runner.step_files import printed_outputs
from lanes.replay.steps import Command, Effects, StepWalk
from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.folders import TEMP
from lanes.replay.workflow.publishing import never_replayed, publishing_among
from lanes.replay.workflow.scripts.called import commands_reached
from state.markup import one_line

log = logging.getLogger(__name__)

StepRun = tuple[Command, Effects]

_MOST_OUTPUT_BYTES = 1 << 20


def step_output(log: IO[bytes]) -> str:
    """Return what a step printed, or its last megabyte."""
    return redact(tail(log, _MOST_OUTPUT_BYTES).decode(errors="replace"))


class StepError(SetupError):
    """A step before the check failed."""

    def __init__(self, step: str, code: int, log: IO[bytes], remedy: str) -> None:
        super().__init__(
            f"The step `{one_line(step)}` ended with exit code {code}", remedy, quote=last_lines(log) or "no output"
        )
        self.step, self.code, self.output = step, code, step_output(log)


@dataclass
class SharedSetUp:
    """What the checkouts of one replay learn for each other."""

    saved: SavedSetUps[StepRun] | None
    """None where there will be only one checkout."""
    check_at: int | None = None
    """How many commands come before the check."""
    check_downloads: bool = False
    check_needs_network: bool = False
    """It downloads at every run, and not just its first."""


class JobSetUp(SetUp[StepRun]):
    def __init__(
        self, replay: Replay, shared: SharedSetUp, machine: Machine, repository: Repository, tree: WorkTree, path: Path
    ) -> None:
        super().__init__(tree, path, machine.folder, shared.saved, repository.git.deadline)
        self._replay, self._shared, self._machine, self._repository = replay, shared, machine, repository
        self.check = Command("", 0, {}, ())
        """Known once it is up to date."""

    def bring_up_to_date(self) -> None:
        """Set up for the files as they now are."""
        files = self._tree.blobs()
        prepare_git(self._tree, self._replay)
        self._bring_up_to_date(files)

    def keep_build_cache(self) -> None:
        if self._saved and self._record and self.is_first_of_its_kind:
            self._saved.add_build_cache(self._record, self._folder, self._deadline)

    def _start_afresh(self) -> None:
        self._machine.start_afresh()

    def _keep_untracked(self) -> None:
        self._tree.keep(self._tree.not_in_git())

    def _run(self, files: Files, earlier: Sequence[CommandRecord[StepRun]], done: int) -> SetUpRecord[StepRun]:
        records, walk, check = list(earlier[:done]), self._walk(files), None
        written: list[set[str]] = [set()] * done
        is_searching = self._shared.check_at is None
        if not earlier or done < len(earlier):
            self.reads.watch(files)
        for at, command in enumerate(walk.after(self._runners_own_python(files))):
            self._refuse_publishing(command)
            may_be_check = command.step == self._replay.step and bool(command.script) and not command.only_installs
            check = (at, command) if may_be_check else check
            if may_be_check and (at == self._shared.check_at or not self._replay.has_inner_steps):
                break
            # `hashFiles` or an earlier step's output can change a command.
            if earlier and command not in [each.details[0] for each in earlier[at : at + 1]]:
                raise OtherCommandsError
            # GitHub does not say which step of a composite action failed, so it is the first to fail here.
            is_candidate = is_searching and may_be_check and not command.may_fail
            if at >= done:
                effects = self._perform(replace(command, may_fail=command.may_fail or is_candidate))
                records.append(CommandRecord(command.script, self.reads.newly_read(), (command, effects)))
                written.append(self.reads.written())
            _, effects = records[at].details
            self._machine.visible += effects.visible
            walk.record(effects)
            if is_candidate and effects.failed:
                break
        if check is None:
            remedy = "Set `checks` in the config."
            raise SetupError(f"The step `{one_line(self._replay.step_name)}` runs no command here", remedy)
        count = self._shared.check_at = check[0]
        if count < len(earlier):
            raise OtherCommandsError
        self.check = check[1]
        return self._record_of(files, records[:count], written)

    def _refuse_publishing(self, command: Command) -> None:
        """Look again, now that the script's expressions are filled in with what earlier steps gave."""
        if sign := publishing_among(
            commands_reached(command.script, command.working_directory, self._replay.read_file)
        ):
            raise SetupError(f"The job needs {one_line(never_replayed(sign))}", "Set `checks` in the config.")

    def _walk(self, files: Files) -> StepWalk:
        replay, workspace = self._replay, self._machine.workspace
        contexts = run_time_contexts(replay.job, files)
        job = replace(replay.job, env=default_variables(contexts) | dict(replay.job.env))
        return StepWalk(job, replay.step, replay.read_file, contexts, workspace)

    def _runners_own_python(self, files: Files) -> Command | None:
        """Stand in for the Python of the runner's image, where the job may use that and sets up none."""
        if any(tool.tool == "python" for tool in self._replay.tools) or not self._replay.may_use_python(files):
            return None
        return Command("The runner's own Python", -1, {}, (), tools=(ToolRequest("python"),))

    def _perform(self, command: Command) -> Effects:
        log.info("Replaying: %s", one_line(command.name))
        if command.script:
            return self._run_script(command, ())
        if command.submodules:
            in_checkout = replace(command, working_directory=str(self._machine.checkout_folder))
            provide_submodules(in_checkout, self._repository, self._tree.commit, self._run_script)
        return provide_tools(command, self._machine, self._run_script, self._repository.git.deadline)

    def _run_script(self, command: Command, visible: Sequence[Path]) -> Effects:
        env = variables.for_installing(with_logins=True) | self._machine.variables(command)
        with tempfile.TemporaryFile() as output:
            done, effects = self._machine.run_step(command, env, network=True, log=output, visible=visible)
            if done.code and not command.may_fail:
                raise StepError(command.name, done.code, output, self._missing_packages())
            return replace(effects, outputs={**printed_outputs(output), **effects.outputs})

    def _missing_packages(self) -> str:
        """Name the apt packages that a step asked for and this machine lacks, as a remedy."""
        listed = self._machine.folder / TEMP.name / "missing-apt-packages"
        names = listed.read_text(errors="replace") if listed.is_file() and not listed.is_symlink() else ""
        return f"Install the job's apt packages: {one_line(names, 300)}." if names else ""
