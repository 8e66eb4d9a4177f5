"""The search, with a check that is a function of the installed versions."""

import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from gateways.errors import OutOfTimeError
from lanes.drift.moves import GreenVersions, Move, NotKnownError
from lanes.drift.prove import Drift, prove
from lanes.drift.trials import Trials

GREEN = GreenVersions(at=datetime(2026, 1, 1, tzinfo=UTC))
MOVES = [Move("pypi", name, "1", "9") for name in "abcdefgh"]


class Scripted(Trials):
    def __init__(self, check, left_out=()):
        self._check, self._seen, self.packages = check, {}, self
        self.releases, self.left_out = {"some"}, list(left_out)

    def run(self, versions, seed=1):
        return self._check({move.name: int(versions.get(move, move.after)) for move in MOVES})

    def moves(self, green):
        return MOVES

    def is_as_put(self):
        return True

    def releases_between(self, move):
        return list("2345678")


def proven_by(check):
    drift = Drift()
    with suppress(NotKnownError):
        prove(Scripted(check), GREEN, drift)
    return {move.name: drift.first_bad.get(move) for move in drift.blamed.moves} if drift.is_proven else {}


def test_each_package_gets_its_own_first_bad_release():
    assert proven_by(lambda has: "same" if has["b"] >= 4 and has["g"] >= 7 else "passes") == {"b": "4", "g": "7"}
    assert proven_by(lambda has: "same" if has["b"] >= 4 or has["g"] >= 7 else "passes") == {"b": "4", "g": "7"}


@pytest.mark.parametrize("failure", ["differs", "unknown"])
def test_only_cis_own_failure_proves_it(failure):
    assert proven_by(lambda has: failure if has["c"] > 1 else "passes") == {}


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8])
def test_a_flaky_check_proves_no_package(rate):
    chance = random.Random(1)
    assert not any(proven_by(lambda has: "same" if chance.random() < rate else "passes") for _ in range(100))


def test_a_flaky_check_adds_no_package_to_a_real_drift():
    chance = random.Random(1)
    runs = (proven_by(lambda has: "same" if has["c"] > 1 or chance.random() < 0.1 else "passes") for _ in range(200))
    assert {"".join(found) for found in runs} == {"", "c"}


def test_a_version_that_is_gone_is_the_reason():
    with pytest.raises(NotKnownError, match=r"the registry does not offer url 1\.0"):
        prove(Scripted(lambda has: "same", ["url 1.0"]), GREEN, Drift())


def test_a_version_that_is_gone_does_not_hide_a_registry_that_failed():
    def moves(green):
        raise NotKnownError("the registry answered 429")

    trials = Scripted(None, ["url 1.0"])
    trials.moves = moves
    with pytest.raises(NotKnownError, match=r"does not offer url 1\.0, and the registry answered 429"):
        prove(trials, GREEN, Drift())


def test_running_out_of_time_among_the_releases_keeps_the_proof():
    def check(has):
        if has["c"] not in (1, 9):
            raise OutOfTimeError("Time ran out")
        return "same" if has["c"] > 1 else "passes"

    assert proven_by(check) == {"c": None}
