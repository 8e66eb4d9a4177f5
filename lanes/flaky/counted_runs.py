"""Run one test under chosen conditions, keep count, and tell a real difference from chance."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lanes.checkout import Checkout, SuiteResult
from lanes.checkout.removal import remove
from lanes.flaky.conditions import CommandWriter, Conditions

CONFIRMING_RUNS = 6
"""A test that fails at random, at any rate, fails six given runs and passes six others at most once in 4,096 tries."""
_LONGEST_SHELL_COMMAND = 100_000


class CountedRuns:
    """Each method that runs the test returns whether it failed, or None if it did not run."""

    def __init__(self, checkout: Checkout, commands: CommandWriter, files_not_in_git: Sequence[str]) -> None:
        self.commands, self._checkout, self._files_not_in_git = commands, checkout, set(files_not_in_git)
        self.runs = self.failed = 0
        self.last_failure: SuiteResult | None = None
        self.results: defaultdict[str, list[bool]] = defaultdict(list)
        """By command, for the commands that a person could run."""

    def fails(self, conditions: Conditions) -> bool | None:
        command = self.commands.under(conditions)
        return None if len(command) > _LONGEST_SHELL_COMMAND else self.run(command)[0]

    def fails_with(self, others: Sequence[str], shuffle: int | None = None) -> bool | None:
        """Run it with any number of other tests. pytest gets their order from our plugin."""
        if self.commands.runner != "pytest":
            return self.fails(Conditions(others=tuple(others), shuffle=shuffle))
        return self.fails_in_order([*others, *self.commands.cases])

    def fails_in_order(self, tests: Sequence[str]) -> bool | None:
        command = _with_new_temporary_folder(self.commands.suite_in_one_order)
        return self.count(self._checkout.run_pytest_in_order(command, tests))

    def run(self, command: str) -> tuple[bool | None, SuiteResult]:
        run = self._checkout.run_tests(_with_new_temporary_folder(command))
        if (failed := self.count(run)) is not None:
            self.results[command].append(failed)
        return failed, run

    def count(self, run: SuiteResult) -> bool | None:
        """Count a run, and remove the files that it left, which could decide the next."""
        for name in set(self._checkout.tree.not_in_git()) - self._files_not_in_git:
            if not _is_installed(self._checkout.path / name):
                remove(self._checkout.path / name)
        outcomes = {run.outcomes.get(case) for case in self.commands.cases}
        if outcomes.isdisjoint({"passed", "failed"}):
            return None
        # A project that retries its tests hides the failure from the exit code, but not from the report.
        failed = "failed" in outcomes or not set(self.commands.cases).isdisjoint(run.reading.flaky)
        self.runs += 1
        self.failed += failed
        self.last_failure = run if failed else self.last_failure
        return failed

    def always_differs(self, failing: Conditions, passing: Conditions) -> bool:
        """Tell whether it fails every time under the one, and passes every time under the other."""
        return all(self.fails(failing if turn else passing) is turn for turn in turns(CONFIRMING_RUNS))


def turns(each: int) -> list[bool]:
    """Take turns in an order with no period (Thue-Morse), which neither a counter nor a slow spell follows."""
    return [number.bit_count() % 2 == 0 for number in range(2 * each)]


def _is_installed(path: Path) -> bool:
    """Tell whether it holds what the command itself installs at its first run, as `uv run` does."""
    return path.name == "node_modules" or path.suffix == ".egg-info" or (path / "pyvenv.cfg").is_file()


def _with_new_temporary_folder(command: str) -> str:
    return f'export TMPDIR="$(mktemp -d)"; {command}'
