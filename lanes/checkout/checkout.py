"""One commit's files, and the only way that the project's code is run on them."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from gateways.errors import DawnpatrolError
from gateways.secrets import redact
from lanes.checkout import variables
from lanes.checkout.environment import CheckoutEnvironment
from lanes.checkout.removal import remove, remove_bytecode
from lanes.checkout.results import CommandResult, SuiteResult
from lanes.checkout.runners import RUNNERS
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.suite import read_suite_result
from lanes.checkout.toolchains import installation_of
from lanes.checkout.venv import PYTEST_PLUGIN
from lanes.checkout.work_tree import WorkTree
from state.config.project import Config
from state.markup import printable

_MOST_SELECTED_CHARS = 60_000
_SETUP_LINES_SHOWN = 20


class SetupError(DawnpatrolError):
    """The project's `setup` command failed."""


class Checkout:
    """A throw-away checkout, for one thread at a time."""

    def __init__(
        self, path: Path, private: Path, tree: WorkTree, environment: CheckoutEnvironment, config: Config
    ) -> None:
        self.path, self.tree, self._private, self._environment, self._config = path, tree, private, environment, config

    def set_up(self) -> None:
        if command := self._config.setup:
            settings = variables.for_installing(with_logins=True)
            env, visible = self._environment.variables() | settings, variables.paths_in(settings)
            redirected = self._environment.redirect(command, is_projects=True)
            with tempfile.TemporaryFile() as log:
                done = self._environment.start(
                    redirected, env, doing="running setup", network=True, visible=visible, log=log
                )
                if code := done.code:
                    raise SetupError(
                        f"The setup command `{command}` ended with exit code {code}: {_last_lines(log) or 'no output'}",
                        "Fix `setup` in .github/dawnpatrol.yml, or install what it needs.",
                    )
            self.tree.keep_untracked()
        self.tree.mark()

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
        """Run a command; a string goes to the shell. A missing program gives exit code 127."""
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
        stdout, stderr = (output.decode(errors="replace") for output in (done.stdout, done.stderr))
        return CommandResult(done.code, stdout, stderr, done.timed_out)

    def run_tests(self, command: str, only: Sequence[str] = ()) -> SuiteResult:
        """Run the tests in `only`, or the whole command if they cannot be selected."""
        if any("\0" in test for test in only) or sum(map(len, only)) > _MOST_SELECTED_CHARS:
            only = ()
        result = self._run_tests(command, only)
        ran_normally = result.started and not result.timed_out and result.reading.failure_class != "build"
        # The plugin sees every test that pytest collects, so a test that it did not find is not there.
        is_conclusive = result.runner not in RUNNERS or (result.runner == "pytest" and result.command != command)
        is_empty = result.runner in RUNNERS and not result.outcomes and result.runner not in ("go", "cargo")
        if not is_conclusive and (ran_normally or is_empty) and not all(map(result.outcome_of, only)):
            return self._run_tests(command, ())
        return result

    def _run_tests(self, command: str, only: Sequence[str], *, with_plugin: bool = True) -> SuiteResult:
        remove_bytecode(self.path)
        network = self._config.test_network
        settings = variables.for_connecting() if network else {}
        env = self._environment.variables() | settings | {"UV_NO_SYNC": "1"}
        # For an environment that setup made by itself, which lacks our additions.
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(self._environment.venv.plugins)]))
        if not network:
            env |= {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "npm_config_offline": "true"}
        run = SuiteRun(self.path, Path(tempfile.mkdtemp(dir=self._private)), env, only)
        try:
            for runner in RUNNERS.values():
                if with_plugin or runner.name != "pytest":
                    runner.prepare(run)
            with tempfile.TemporaryFile() as log:
                done = self._environment.start(
                    self._environment.redirect(command, is_projects=True),
                    env,
                    doing="running the tests",
                    network=network,
                    visible=variables.paths_in(settings),
                    writable=[run.folder],
                    log=log,
                    timeout=self._config.test_timeout,
                )
                if with_plugin and done.code and f"No module named '{PYTEST_PLUGIN}'" in _last_lines(log):
                    return self._run_tests(command, only, with_plugin=False)
                return read_suite_result(command, run, done, log, self._config)
        finally:
            remove(run.folder)


def _last_lines(log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - 16_000, 0))
    lines = redact(log.read().decode(errors="replace")).strip().splitlines()[-_SETUP_LINES_SHOWN:]
    return "\n".join(printable(line)[:300] for line in lines)
