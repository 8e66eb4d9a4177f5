"""Run the check with some of the moved packages put back."""

import logging
from collections.abc import Iterable, Mapping
from typing import Literal

from lanes.checkout import Checkout, SuiteResult
from lanes.drift.moves import GreenVersions, Move, NotKnownError, Packages, Release
from lanes.drift.npm_packages import npm_packages
from lanes.drift.python_packages import python_packages
from lanes.verifier.results import has_passed, is_green, outcome
from lanes.verifier.same_failure import CiFailure
from state.markup import count
from state.models.receipt import VerifyTarget

log = logging.getLogger(__name__)


class InstalledPackages:
    """All that a checkout's set-up installed, from PyPI and npm."""

    def __init__(self, checkout: Checkout, target: VerifyTarget) -> None:
        assert target.command is not None
        # tox and `uv run` make their environment only as the check runs.
        checkout.run_tests(target.command, target.tests)
        self._places: list[Packages] = [*python_packages(checkout), *npm_packages(checkout)]
        self._place_of: dict[Move, Packages] = {}
        self._now: Mapping[Move, str] | None = {}
        self.installs = 0
        """How many sets of versions were installed."""

    @property
    def releases(self) -> set[Release]:
        return {release for place in self._places for release in place.installed()}

    @property
    def left_out(self) -> list[str]:
        return list(dict.fromkeys(each for place in self._places for each in place.left_out))

    def moves(self, green: GreenVersions) -> list[Move]:
        self._now = None
        self._place_of = {move: place for place in self._places for move in place.moves(green)}
        return list(self._place_of)

    def put(self, versions: Mapping[Move, str]) -> None:
        if versions == self._now:
            return
        self._now, self.installs = None, self.installs + 1
        earlier = f"earlier versions of {count(len(versions), 'package')}"
        log.info("Installing %s", earlier if versions else "set-up's own versions again")
        for place in self._places:
            place.put({move: version for move, version in versions.items() if self._place_of[move] is place})
        self._now = versions

    def is_as_put(self) -> bool:
        return all(place.is_as_put() for place in self._places)

    def releases_between(self, move: Move) -> list[str]:
        return self._place_of[move].releases_between(move)


def green_versions(moves: Iterable[Move]) -> dict[Move, str]:
    return {move: move.before for move in moves}


class Trials:
    def __init__(self, checkout: Checkout, target: VerifyTarget, in_ci: CiFailure, *, needs_suite: bool) -> None:
        self._checkout, self._target, self._in_ci = checkout, target, in_ci
        self._only = () if needs_suite else target.tests
        self.packages = InstalledPackages(checkout, target)
        self._seen: dict[frozenset[tuple[Move, str]], bool] = {}

    def passes(self, versions: Mapping[Move, str]) -> bool:
        """Run the check once for each set of versions."""
        if (key := frozenset(versions.items())) not in self._seen:
            self._seen[key] = self.run(versions) == "passes"
        return self._seen[key]

    def run(self, versions: Mapping[Move, str], seed: int = 1) -> Literal["passes", "same", "unknown", "differs"]:
        """Run the check, and compare a failure with CI's."""
        assert self._target.command is not None
        self.packages.put(versions)
        run = self._checkout.run_tests(self._target.command, self._only, hash_seed=self._target.hash_seed or seed)
        if run.timed_out:
            raise NotKnownError("the check did not finish within `test_timeout`")
        tests = self._target.tests
        if self._is_passing(run):
            return "passes"
        if not run.started or (tests and not any(outcome(run, test) == "failed" for test in tests)):
            return "differs"
        return self._in_ci.match(run, tests).result if self._in_ci.failures else "unknown"

    def _is_passing(self, run: SuiteResult) -> bool:
        tests = self._target.tests
        if not tests:
            return is_green(run)
        return all(outcome(run, test) != "failed" for test in tests) and any(has_passed(run, test) for test in tests)
