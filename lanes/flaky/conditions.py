"""The conditions of one run of a test, and the shell command that makes them without dawnpatrol."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from lanes.checkout.runners import RUNNERS
from lanes.checkout.runners.command_line import find_call
from lanes.checkout.runners.pytest import PytestSession
from lanes.checkout.test_id_match import SCRIPT_FILE
from triage.test_command import detect_suite, local_test_command

SHUFFLE_OPTIONS = {
    "go": "-shuffle={}",
    "jest": "--randomize --seed={}",
    "vitest": "--sequence.shuffle.tests --sequence.seed={}",
}
SUPPORTED_RUNNERS = ("pytest", *SHUFFLE_OPTIONS)
_PYTEST_AS_MODULE = re.compile(r"(python[\d.]*['\"]?) +-m +pytest$")
_PYTEST_AS_PROGRAM = re.compile(r"(?<!-m )(?<![^\s/])py\.?test$")
# Four busy processes to a core. Their ids are kept in "$@", which every shell splits alike.
_UNDER_LOAD = (
    "(set --; for n in $(seq $((4 * $(getconf _NPROCESSORS_ONLN)))); "
    'do yes >/dev/null & set -- "$@" $!; done; trap \'kill "$@"\' EXIT INT TERM; {})'
)


@dataclass(frozen=True)
class Conditions:
    """The default is the test alone, as the project would run it."""

    others: tuple[str, ...] = ()
    """The tests that run with it. Under pytest they run before it, in this order."""
    shuffle: int | None = None
    """The seed of the order, for a runner that takes no list."""
    hash_seed: int | None = None
    random_seed: int | None = None
    time_zone: str | None = None
    under_load: bool = False
    twice: bool = False
    """In one process."""


@dataclass(frozen=True)
class CommandWriter:
    """Writes the commands for one test."""

    runner: str
    suite: str
    """The project's command for all its tests."""
    cases: tuple[str, ...]
    """The test, or each case of it, as the runner reports it."""
    session: PytestSession

    @property
    def can_start_from_python(self) -> bool:
        """Tell whether a line of Python can start pytest, and so seed random numbers or run the test twice."""
        return self.runner == "pytest" and _after_python(self._direct, "") != self._direct

    @property
    def own_file(self) -> str:
        """Return the command for the test's file, under pytest."""
        return replace(self, cases=(self.cases[0].partition("::")[0],)).under(Conditions())

    @property
    def suite_in_one_order(self) -> str:
        """Return the suite's command, with whatever would shuffle or spread its tests turned off."""
        call = find_call(self.suite, r"pytest|py\.test")
        return " ".join([str(call or self.suite), *self.session.options_for_one_order])

    def under(self, conditions: Conditions) -> str:
        runner, tests = RUNNERS[self.runner], [*conditions.others, *self._as_typed]
        selection = runner.select(self._direct, tests)
        launcher, arguments = (selection.launcher, selection.arguments) if selection else (self._direct, ())
        if (seed := conditions.random_seed) is not None:
            modules = ("random", "numpy.random") if self.session.uses_numpy else ("random",)
            launcher = _after_python(launcher, "".join(f"import {name}; {name}.seed({seed}); " for name in modules))
        elif conditions.twice and self.runner == "go":
            arguments = ["-count=2" if word == "-count=1" else word for word in arguments]
        elif conditions.twice:
            launcher = _after_python(launcher, "pytest.main(); ")
        shuffle = [] if conditions.shuffle is None else [SHUFFLE_OPTIONS[self.runner].format(conditions.shuffle)]
        command = " ".join([launcher, *self.session.options_for_one_order, *shuffle, shlex.join(arguments)])
        variables = {"PYTHONHASHSEED": conditions.hash_seed, "TZ": conditions.time_zone}
        if settings := " ".join(f"{name}={value}" for name, value in variables.items() if value is not None):
            is_compound = re.search(r"[;&|\n]", selection.launcher if selection else launcher)
            command = f"(export {settings}; {command})" if is_compound else f"{settings} {command}"
        return _UNDER_LOAD.format(command) if conditions.under_load else command

    @property
    def _direct(self) -> str:
        """Return a command that takes the runner's own arguments, as `make test` and tox do not."""
        runner = RUNNERS[self.runner]
        return self.suite if runner.select(self.suite, self.cases) else runner.usual_command

    @property
    def _as_typed(self) -> list[str]:
        if self.runner == "pytest" and self.cases[1:]:
            return list(dict.fromkeys(case.partition("[")[0] for case in self.cases))
        return list(self.cases)


def _after_python(launcher: str, statements: str) -> str:
    """Start pytest from a line of Python that runs these statements first. Leave a launcher that is not Python."""
    call = find_call(launcher, r"pytest|py\.test")
    if call is None:
        return launcher
    script = f"-c 'import pytest; {statements}raise SystemExit(pytest.main())'"
    head, replaced = _PYTEST_AS_MODULE.subn(rf"\1 {script}", call.head)
    head = head if replaced else _PYTEST_AS_PROGRAM.sub(f"python {script}", head)
    return head + launcher[len(call.head) :]


def guess_test_command(root: Path, test: str) -> str | None:
    """Guess by the test's id. For pytest, name the project's own Python, so that the command works when pasted."""
    runner = "pytest" if ".py" in test else "jest" if SCRIPT_FILE.match(test) else None
    if (suite := detect_suite(root, runner)) is None:
        return None
    return (local_test_command(root) if "pytest" in suite.runners else None) or suite.test
