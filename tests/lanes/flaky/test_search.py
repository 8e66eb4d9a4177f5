"""The experiments' decisions, on tests whose behaviour is a plain function."""

import random
from math import ceil, log2
from types import SimpleNamespace

import pytest

from lanes.checkout.runners.pytest import PytestSession
from lanes.flaky.alone import chance_of_split
from lanes.flaky.conditions import CommandWriter, Conditions
from lanes.flaky.counted_runs import CountedRuns
from lanes.flaky.diagnose import experiments
from lanes.flaky.order import OrderSearch, needed_tests

TEST = "t.py::test_it"
OTHERS = [f"t.py::test_{number}" for number in range(40)]


class ModelledRuns(CountedRuns):
    def __init__(self, behaviour):
        super().__init__(None, CommandWriter("pytest", "pytest", (TEST,), PytestSession()), ())
        self._behaviour = behaviour

    def fails(self, conditions):
        failed = bool(self._behaviour(conditions))
        self.runs, self.failed = self.runs + 1, self.failed + failed
        return failed

    def fails_in_order(self, tests):
        return self.fails(Conditions(others=tuple(tests[: tests.index(TEST)])))

    def run(self, command):
        order = [*OTHERS[:20], TEST, *OTHERS[20:]]
        return self.fails_in_order(order), SimpleNamespace(pytest=PytestSession(tuple(order)))


def explain(behaviour):
    return next(filter(None, experiments(ModelledRuns(behaviour), 60)), None)


@pytest.mark.parametrize(
    ("behaviour", "kind", "failing"),
    [
        (lambda c: OTHERS[7] in c.others, "order", Conditions(others=(OTHERS[7],))),
        (lambda c: OTHERS[33] in c.others, "order", Conditions(others=(OTHERS[33],))),
        (lambda c: {OTHERS[3], OTHERS[30]} <= set(c.others), "order", Conditions(others=(OTHERS[3], OTHERS[30]))),
        # Every other test cleans up after the polluter.
        (lambda c: c.others[-1:] == (OTHERS[11],), "order", Conditions(others=(OTHERS[11],))),
        (lambda c: OTHERS[5] not in c.others, "order", Conditions()),
        (lambda c: c.hash_seed == 3, "seed", Conditions(hash_seed=3)),
        (lambda c: c.random_seed == 41, "seed", Conditions(random_seed=41)),
        (lambda c: c.hash_seed == c.random_seed == 2, "seed", Conditions(hash_seed=2, random_seed=2)),
        (lambda c: c.time_zone == "America/New_York", "environment", Conditions(time_zone="America/New_York")),
        (lambda c: c.time_zone != "UTC", "environment", Conditions()),
        (lambda c: c.under_load, "timing", Conditions(under_load=True)),
    ],
)
def test_each_cause_is_found_with_the_least_that_makes_it_fail(behaviour, kind, failing):
    found = explain(behaviour)
    assert (found.cause.kind, found.cause.proven, found.failing, found.fails_every_time) == (kind, True, failing, True)
    assert found.cause.polluter == (failing.others[-1] if failing.others else None)


def test_go_is_bisected_within_its_package_under_the_seed_that_failed():
    runs = ModelledRuns(lambda c: c.shuffle == 3 and "shop/cart.TestSale" in c.others)
    runs.commands = CommandWriter("go", "go test ./...", ("shop/cart.TestTotal",), PytestSession())
    tests = ["shop/cart.TestTotal", "shop/cart.TestFree", "shop/cart.TestSale/half", "shop/tax.TestRate"]
    runs.run = lambda command: (False, SimpleNamespace(pytest=PytestSession(), outcomes=tests))
    found = OrderSearch(runs, fails_alone=False).in_whole_orders()
    assert runs.commands.under(found.failing) == "go test ./... -shuffle=3 -count=1 -run '^(TestSale|TestTotal)$'"


def test_a_test_that_pollutes_itself_does_not_end_the_search_for_another_polluter():
    runs = ModelledRuns(lambda c: c.twice or c.others[-1:] == (OTHERS[11],))
    found = [(each.cause.polluter, each.is_last_resort) for each in experiments(runs, 2) if each]
    assert found == [(TEST, True), (OTHERS[11], False)]


def test_a_test_that_needs_anothers_set_up_names_it():
    assert f"passes after {OTHERS[5]}, whose set-up" in explain(lambda c: OTHERS[5] not in c.others).cause.summary


def test_load_that_only_raises_the_rate_is_a_cause_with_no_sure_command():
    turns = iter([True, True, True, False] * 20)
    found = explain(lambda c: c.under_load and next(turns))
    assert (found.cause.kind, found.fails_every_time) == ("timing", False)


@pytest.mark.parametrize("rate", [0, 0.02, 0.1, 0.3, 0.5, 0.8, 0.97, 1])
def test_nothing_is_blamed_for_a_random_failure(rate):
    dice = random.Random(1)
    assert [found for _ in range(25) if (found := explain(lambda c: dice.random() < rate))] == []


@pytest.mark.parametrize("period", range(2, 13))
def test_nothing_is_blamed_for_a_failure_that_comes_by_a_counter(period):
    for start in range(period):
        counter = iter(range(start, 10_000))
        assert explain(lambda c, counter=counter: next(counter) % period == 0) is None


def test_a_runs_files_are_removed_but_not_the_packages_that_its_command_installed(tmp_path):
    for name in ("cache/rates", "env/pyvenv.cfg", "node_modules/a", "shop.egg-info/a", "older/a"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    tree = SimpleNamespace(not_in_git=lambda: sorted(path.name for path in tmp_path.iterdir()))
    checkout = SimpleNamespace(path=tmp_path, tree=tree)
    runs = CountedRuns(checkout, CommandWriter("pytest", "pytest", (TEST,), PytestSession()), ["older"])
    runs.count(SimpleNamespace(outcomes={}))
    assert tree.not_in_git() == ["env", "node_modules", "older", "shop.egg-info"]


def test_a_bisection_takes_the_logarithm_of_the_suite():
    tests, asked = [str(number) for number in range(5000)], []
    assert needed_tests(tests, lambda some: asked.append(some) or "3210" in some) == ("3210",)
    assert len(asked) <= ceil(log2(5000)) + 1
    assert needed_tests(tests, lambda some: {"1", "20", "300", "4000"} <= set(some)) == ()


def test_the_chance_of_a_split():
    assert chance_of_split(6, 0, 6) == pytest.approx(1 / 924)
    assert chance_of_split(3, 1, 4) == pytest.approx(17 / 70)


@pytest.mark.parametrize(
    ("suite", "conditions", "command"),
    [
        ("pytest -x -q tests", Conditions(others=("a.py::b[c d]",)), f"pytest 'a.py::b[c d]' {TEST}"),
        ("tox -e py", Conditions(hash_seed=3), f"PYTHONHASHSEED=3 python -m pytest {TEST}"),
        ("cd api && pytest", Conditions(time_zone="UTC"), f"(export TZ=UTC; cd api && pytest {TEST})"),
        (
            "uv run pytest",
            Conditions(random_seed=4),
            "uv run python -c 'import pytest; import random; random.seed(4); ",
        ),
        ("pytest", Conditions(twice=True), "python -c 'import pytest; pytest.main(); raise SystemExit(pytest.main())'"),
        (".venv/bin/pytest", Conditions(random_seed=4), ".venv/bin/python -c 'import"),
        ("python3.12 -m pytest", Conditions(random_seed=4), "python3.12 -c 'import"),
    ],
)
def test_a_command_keeps_the_projects_way_to_start_pytest(suite, conditions, command):
    assert CommandWriter("pytest", suite, (TEST,), PytestSession()).under(conditions).startswith(command)


def test_random_numbers_are_not_seeded_where_python_is_not_what_starts():
    assert not CommandWriter("pytest", "coverage run -m pytest", (TEST,), PytestSession()).can_start_from_python
