import random
from math import ceil, log2

import pytest

from lanes.drift.moves import Move, NotKnownError
from lanes.drift.search import blame, first_bad


def move(name, along=(), dependents=0):
    return Move("pypi", name, "1", "9", takes_along=frozenset(f":{each}" for each in along), dependents=dependents)


def search(moves, fails):
    """`fails` is given the names that are new. Returns the names needed, their partners and the sets tried."""
    tried = set()

    def passes(back):
        tried.add(new := frozenset(each.name for each in moves if each not in back))
        return not fails(new)

    found = blame(moves, passes)
    return {each.name for each in found.needed}, {each.name for each in found.partners}, tried


@pytest.mark.parametrize("size", [1, 2, 3, 17, 300])
def test_one_package_is_found_in_logarithmic_tries(size):
    moves = [move(f"p{number}") for number in range(size)]
    for bad in random.Random(size).sample(moves, min(size, 20)):
        needed, partners, tried = search(moves, lambda new, name=bad.name: name in new)
        assert (needed, partners, len(tried) <= ceil(log2(size)) + 2) == ({bad.name}, set(), True)


@pytest.mark.parametrize("seed", range(20))
def test_packages_that_each_fail_or_fail_only_together_are_all_found(seed):
    chance, moves = random.Random(seed), [move(f"p{number}") for number in range(40)]
    bad = {each.name for each in chance.sample(moves, chance.randint(2, 3))}
    assert search(moves, lambda new: bad & new)[:2] == (bad, set())
    needed, partners, tried = search(moves, lambda new: bad <= new)
    assert (len(needed), needed | partners, len(tried) <= 8 * len(bad)) == (1, bad, True)


@pytest.mark.parametrize("bad", ["flask", "werkzeug"])
def test_a_package_that_must_go_back_with_the_bad_one_is_not_blamed(bad):
    moves = [move("werkzeug", along=["flask"], dependents=1), move("flask"), move("zipp"), move("attrs")]
    needed, partners, tried = search(moves, lambda new: bad in new)
    assert (needed, partners) == ({bad}, set())
    assert not [new for new in tried if "flask" in new and "werkzeug" not in new]


def test_of_two_that_pin_each_other_the_dependent_is_blamed():
    moves = [move("core", along=["models"], dependents=1), move("models", along=["core"]), move("attrs")]
    assert search(moves, lambda new: "models" in new)[:2] == ({"models"}, set())


def test_too_many_are_not_known():
    with pytest.raises(NotKnownError, match="more than 5 packages"):
        search([move(f"p{number}") for number in range(9)], bool)


@pytest.mark.parametrize("bad", range(2, 10))
def test_the_first_bad_release(bad):
    tried = []
    found = first_bad(move("p"), list("2345678"), lambda version: tried.append(version) or int(version) < bad)
    assert (found, len(tried)) == (str(bad), 3)
