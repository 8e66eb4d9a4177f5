"""A checkout that a job's own steps set up, and whose check is the step that failed."""

import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from gateways.git import Repository
from gateways.process import Finished
from lanes.checkout import Checkout, CheckoutFactory, CommandResult, variables
from lanes.checkout.removal import remove
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.set_up.record import CommandRecord
from lanes.checkout.set_up.saved import SavedSetUps
from lanes.checkout.work_tree import WorkTree
from lanes.replay.offline import OFFLINE, wants_a_download
from lanes.replay.replay import Replay
from lanes.replay.runner.machine import Machine
from lanes.replay.set_up import JobSetUp, SharedSetUp, StepRun
from lanes.replay.steps import Command
from state.config.project import Config


@dataclass(frozen=True)
class ReplayFactory(CheckoutFactory):
    """Makes checkouts that share their set-up. For one thread, and always confined."""

    replay: Replay
    shared: SharedSetUp
    _plain: CheckoutFactory

    @classmethod
    @contextmanager
    def open(cls, plain: CheckoutFactory, replay: Replay, *, saves_set_up: bool = True) -> Iterator["ReplayFactory"]:
        with SavedSetUps[StepRun].open() as saved:
            # These belong to the plain checkouts.
            config = plain.config.but(test=None, setup=None)
            shared = SharedSetUp(saved if saves_set_up else None)
            yield cls(plain.repository, config, plain.deadline, True, replay, shared, plain)

    @property
    def plain(self) -> CheckoutFactory:
        return replace(self._plain, deadline=self.deadline)

    def for_any_test_command(self) -> "ReplayFactory":
        """Give checkouts whose suite is the job's check, and that run any other test command in its place."""
        return replace(self, config=self.config.but(test=self.replay.command))

    def _with_environment(self, repository: Repository, path: Path, private: Path, tree: WorkTree) -> "ReplayCheckout":
        machine = Machine(repository, self.config, self.replay, path, private)
        set_up = JobSetUp(self.replay, self.shared, machine, repository, tree, path)
        return ReplayCheckout(path, private, tree, self.config, machine, set_up, self.shared)


class ReplayCheckout(Checkout):
    """Whatever command `run_tests` is given, it runs the job's check, unless it is made `for_any_test_command`."""

    def __init__(
        self,
        path: Path,
        private: Path,
        tree: WorkTree,
        config: Config,
        machine: Machine,
        set_up: JobSetUp,
        shared: SharedSetUp,
    ) -> None:
        super().__init__(path, private, tree, config)
        self._machine, self._set_up, self._shared = machine, set_up, shared
        self._has_downloaded = self._has_run = self._is_altered = False

    def set_up(self) -> None:
        self._set_up.bring_up_to_date()
        self._has_downloaded = False
        self.seen_as = self._machine.workspace / self._check.working_directory

    def run(
        self,
        command: str | Sequence[str],
        *,
        network: bool = False,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        visible: Sequence[Path] = (),
        timeout: float | None = None,
    ) -> CommandResult:
        script = command if isinstance(command, str) else shlex.join(command)
        step = replace(self._check, script=script, shell="", working_directory=str(self._machine.checkout_folder))
        everything = self._variables(network=network) | variables.without_github(env or {})
        done, _ = self._machine.run_step(
            step, everything, network=network, visible=visible, stdin=stdin, timeout=timeout
        )
        return CommandResult.of(done)

    def run_as_check(self, command: str, *, network: bool = False) -> CommandResult:
        step = self._in_place_of_check(command)
        network = network or self._has_network
        env, timeout = self._variables(network=network), self._config.test_timeout
        return CommandResult.of(self._machine.run_step(step, env, network=network, timeout=timeout)[0])

    @property
    def set_up_scripts(self) -> list[str]:
        return [*super().set_up_scripts, self._check.script]

    def run_as_set_up(self, command: str, *, stdin: bytes = b"") -> CommandResult:
        # Otherwise a check that downloads would save these packages for the other checkouts.
        self._set_up.is_first_of_its_kind, self._is_altered = False, True
        step = replace(self._check, script=command, shell="", working_directory=str(self._machine.checkout_folder))
        env = variables.for_installing(with_logins=True) | self._machine.variables(step)
        for earlier in self._set_up.commands:
            env |= variables.indexes_among(earlier.details[0].env)
        return CommandResult.of(self._machine.run_step(step, env, network=True, stdin=stdin)[0])

    def run_check(self, log: IO[bytes]) -> Finished:
        """Run the check just as CI did, with no test selected and no report asked for."""
        folder = Path(tempfile.mkdtemp(dir=self._private))
        return self._start_tests("", SuiteRun(self.seen_as, folder, self._variables(network=True), ()), log)

    def set_up_commands(self) -> Sequence[CommandRecord[StepRun]]:
        return self._set_up.commands

    def change_time(self, path: str) -> int | None:
        return self._set_up.reads.change_time(path)

    def _is_ours(self, folder: str) -> bool:
        # The sandbox lets a step write nowhere else.
        return True

    @property
    def _check(self) -> Command:
        return self._set_up.check

    def _in_place_of_check(self, command: str) -> Command:
        return replace(self._check, script=command, shell=self._check.shell if "sh" in self._check.shell else "")

    @property
    def _has_network(self) -> bool:
        return self._config.test_network or self._shared.check_needs_network

    def _variables(self, *, network: bool) -> dict[str, str]:
        # The indexes are named offline too, since a cache is filed under them.
        found = variables.for_installing(with_logins=False) | self._machine.variables(self._check)
        if self._is_altered:
            found["UV_NO_SYNC"] = "1"
        return found if network else found | OFFLINE

    def _test_variables(self) -> dict[str, str]:
        return self._variables(network=True)

    def _start_tests(self, command: str, run: SuiteRun, log: IO[bytes]) -> Finished:
        """Run the check offline. One that has to download, as tox or Cargo do, is run again with the network."""
        requests = set(run.folder.iterdir())
        step = self._check if self._config.test in (None, command) else self._in_place_of_check(command)
        done = self._start(step, run, log, network=self._has_network)
        may_download = self._set_up.is_first_of_its_kind or self._shared.check_downloads
        if self._has_network or not (done.code and may_download and wants_a_download(log)):
            if not self._has_run:
                self._set_up.keep_build_cache()
            self._has_run = True
            return done
        for report in set(run.folder.iterdir()) - requests:
            remove(report)
        log.seek(0)
        log.truncate()
        self._shared.check_downloads = True
        self._shared.check_needs_network, self._has_downloaded = self._has_downloaded, True
        done = self._start(step, run, log, network=True)
        self._set_up.keep_what_was_made()
        return done

    def _start(self, step: Command, run: SuiteRun, log: IO[bytes], *, network: bool) -> Finished:
        done, _ = self._machine.run_step(
            step,
            run.env if network else run.env | OFFLINE,
            network=network,
            log=log,
            writable=[run.folder],
            timeout=self._config.test_timeout,
        )
        return done
