"""A checkout that the config's `setup` prepares, on top of the user's own environment."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from gateways.process import Finished
from lanes.checkout import variables
from lanes.checkout.checkout import OFFLINE, Checkout
from lanes.checkout.environment import FIXED_ROOT, CheckoutEnvironment
from lanes.checkout.results import CommandResult
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.set_up.configured import ConfiguredSetUp
from lanes.checkout.set_up.record import CommandRecord
from lanes.checkout.toolchains import installation_of
from lanes.checkout.work_tree import WorkTree
from state.config.project import Config


class PlainCheckout(Checkout):
    def __init__(
        self,
        path: Path,
        private: Path,
        tree: WorkTree,
        environment: CheckoutEnvironment,
        config: Config,
        set_up: ConfiguredSetUp | None,
    ) -> None:
        super().__init__(path, private, tree, config)
        self._environment, self._set_up, self.seen_as = environment, set_up, environment.seen_as

    def set_up(self) -> None:
        if self._set_up:
            self._set_up.bring_up_to_date()
        else:
            self.tree.mark()

    def set_up_commands(self) -> Sequence[CommandRecord[None]]:
        return self._set_up.commands if self._set_up else ()

    def change_time(self, path: str) -> int | None:
        return self._set_up.reads.change_time(path) if self._set_up else super().change_time(path)

    def _is_ours(self, folder: str) -> bool:
        return super()._is_ours(folder) or Path(folder).is_relative_to(FIXED_ROOT)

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
        settings = variables.for_installing(with_logins=False) if network else {"UV_NO_SYNC": "1"}
        everything = self._environment.variables() | settings | variables.without_github(env or {})
        shown = [*visible, *variables.paths_in(settings)]
        if isinstance(command, str):
            command = self._environment.redirect(command, is_projects=False)
        else:
            program = self._environment.redirect(shlex.quote(command[0]), is_projects=False)
            if command[0].startswith("/") and shutil.which(command[0]):
                shown += installation_of(Path(command[0]))
            command = ["/bin/sh", "-c", f'exec {program} "$@"', "sh", *command[1:]]
        done = self._environment.start(
            command, everything, doing="running a command", network=network, visible=shown, stdin=stdin, timeout=timeout
        )
        return CommandResult.of(done)

    def launch_for(
        self, command: str, *, with_logins: bool, visible: Sequence[Path], writable: Sequence[Path] = ()
    ) -> tuple[Sequence[str], dict[str, str]]:
        """Return the command line and variables for a routine's command here. It has the network and the indexes."""
        settings = variables.for_installing(with_logins=with_logins)
        command, shown = self._environment.redirect(command, is_projects=False), variables.paths_in(settings)
        argv = self._environment.argv_for(command, network=True, visible=[*visible, *shown], writable=writable)
        return argv, self._environment.variables() | settings

    def run_as_check(self, command: str, *, network: bool = False) -> CommandResult:
        return self.run(command, network=network, timeout=self._config.test_timeout)

    def run_as_set_up(self, command: str, *, stdin: bytes = b"") -> CommandResult:
        settings = variables.for_installing(with_logins=True)
        env, visible = self._environment.variables() | settings, variables.paths_in(settings)
        return CommandResult.of(
            self._environment.start(command, env, doing="installing", network=True, visible=visible, stdin=stdin)
        )

    def _test_variables(self) -> dict[str, str]:
        env = self._environment.variables() | {"UV_NO_SYNC": "1"}
        return env | (variables.for_connecting() if self._config.test_network else OFFLINE)

    def _start_tests(self, command: str, run: SuiteRun, log: IO[bytes]) -> Finished:
        network = self._config.test_network
        return self._environment.start(
            self._environment.redirect(command, is_projects=True),
            run.env,
            doing="running the tests",
            network=network,
            visible=variables.paths_in(variables.for_connecting()) if network else [],
            writable=[run.folder],
            log=log,
            timeout=self._config.test_timeout,
        )
