"""One commit's files, and the only way that the project's code is run on them."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from gateways.errors import DawnpatrolError
from gateways.process import Finished, tail
from gateways.secrets import redact
from lanes.checkout.removal import remove, remove_bytecode
from lanes.checkout.results import CommandResult, SuiteResult
from lanes.checkout.runners import RUNNERS
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.runners.pytest_plugins import command_to_install_plugin, plugin_is_missing, pytest_folders
from lanes.checkout.set_up.record import CommandRecord
from lanes.checkout.suite import read_suite_result
from lanes.checkout.work_tree import WorkTree
from state.config.project import Config
from state.markup import printable

OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "npm_config_offline": "true"}
"""Makes package managers use what they have, or fail at once."""
_MOST_SELECTED_CHARS = 60_000
_SETUP_LINES_SHOWN = 20


class SetupError(DawnpatrolError):
    """The project's `setup` command failed, or a step that comes before the check."""


class Checkout(ABC):
    """A throw-away checkout, for one thread at a time."""

    def __init__(self, path: Path, private: Path, tree: WorkTree, config: Config) -> None:
        self.path, self.tree, self._private, self._config = path, tree, private, config
        self.seen_as = path
        """Its path for the commands that run in it."""
        self._can_load_plugin = True

    @abstractmethod
    def set_up(self) -> None:
        """Install and build what the files, as they now are, need. Raise SetupError if that fails."""

    @abstractmethod
    def set_up_commands(self) -> Sequence[CommandRecord[Any]]:
        """Return what set-up ran, and which files that read."""

    @abstractmethod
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

    @abstractmethod
    def run_as_check(self, command: str, *, network: bool = False) -> CommandResult:
        """Run a shell command with the check's own variables and folder, and keep what it edits."""

    @property
    def set_up_scripts(self) -> list[str]:
        """The shell scripts that may have installed its packages."""
        return [each.script for each in self.set_up_commands()]

    @abstractmethod
    def run_as_set_up(self, command: str, *, stdin: bytes = b"") -> CommandResult:
        """Run a shell command with set-up's network and indexes. What it installs reaches no other checkout."""

    @abstractmethod
    def _test_variables(self) -> dict[str, str]:
        """Return the check's variables, to which each runner adds its own."""

    @abstractmethod
    def _start_tests(self, command: str, run: SuiteRun, log: IO[bytes]) -> Finished:
        """Run the check with `run.env`, and let it write in `run.folder`."""

    def change_time(self, path: str) -> int | None:
        """Return a number that changes whenever the project's code writes to this file."""
        try:
            return (self.path / path).lstat().st_ctime_ns
        except OSError:
            return None

    def run_tests(self, command: str, only: Sequence[str] = (), *, hash_seed: int | None = None) -> SuiteResult:
        """Run the tests in `only`, or the whole command if they cannot be selected. Undo what it edits."""
        if any("\0" in test for test in only) or sum(map(len, only)) > _MOST_SELECTED_CHARS:
            only = ()
        result = self._run_tests(command, only, hash_seed)
        ran_normally = result.started and not result.timed_out and result.reading.failure_class != "build"
        # The plugin sees every test that pytest collects, so a test that it did not find is not there.
        is_conclusive = not result.is_reported or (result.runner == "pytest" and result.command != command)
        is_empty = not result.outcomes and result.runner not in ("go", "cargo")
        if not is_conclusive and (ran_normally or is_empty) and not all(map(result.outcome_of, only)):
            return self._run_tests(command, (), hash_seed)
        return result

    def run_pytest_in_order(self, command: str, tests: Sequence[str]) -> SuiteResult:
        """Run just these tests, given by their exact ids, in this order. Undo what they edit."""
        return self._run_tests(command, (), None, tests)

    def _run_tests(
        self, command: str, only: Sequence[str], hash_seed: int | None, order: Sequence[str] = ()
    ) -> SuiteResult:
        """Run the check. If it hides our pytest plugin, as by setting PYTHONPATH, install that and run it again."""
        installed: set[str] = set()
        while True:
            result = self._run_once(command, only, hash_seed, order)
            if not (self._can_load_plugin and plugin_is_missing(result.output)):
                return result
            folders = {folder for folder in pytest_folders(result.output) if self._is_ours(folder)} - installed
            self._can_load_plugin = bool(folders)
            for folder in folders:
                self.run_as_check(command_to_install_plugin(folder))
            installed |= folders

    def _is_ours(self, folder: str) -> bool:
        """Tell whether a folder, as the check sees it, goes away with this checkout."""
        return any(Path(folder).is_relative_to(own) for own in (self.path, self._private))

    def _run_once(self, command: str, only: Sequence[str], hash_seed: int | None, order: Sequence[str]) -> SuiteResult:
        remove_bytecode(self.path)
        env = ({"PYTHONHASHSEED": str(hash_seed)} if hash_seed else {}) | self._test_variables()
        run = SuiteRun(self.seen_as, Path(tempfile.mkdtemp(dir=self._private)), env, only, order)
        try:
            for runner in RUNNERS.values():
                if self._can_load_plugin or runner.name != "pytest":
                    runner.prepare(run)
            with tempfile.TemporaryFile() as log, self.tree.undoing_changes():
                return read_suite_result(command, run, self._start_tests(command, run, log), log, self._config)
        finally:
            remove(run.folder)


def last_lines(log: IO[bytes]) -> str:
    lines = redact(tail(log, 16_000).decode(errors="replace")).strip().splitlines()[-_SETUP_LINES_SHOWN:]
    return "\n".join(printable(line)[:300] for line in lines)
