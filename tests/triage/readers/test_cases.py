"""Whole logs and reports, in `cases/`. Those of Swift, Dart and Flutter are typed, and the rest are tools' output."""

import json
import random
from pathlib import Path

import pytest

from state.models.reading import Tally
from tests.fuzz.invariants import is_sound
from tests.triage.readers.support import messages, reading

FOLDER = Path(__file__).with_name("cases")
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text(encoding="utf-8").splitlines()]


def case(name):
    return reading((FOLDER / name).read_bytes())


@pytest.mark.parametrize("expected", CASES, ids=lambda expected: expected["file"])
def test_reads_the_class_the_tests_and_the_cause(expected):
    result = case(expected["file"])
    assert result.failure_class == expected["class"]
    failing = [failure.test for failure in result.failures if failure.test]
    for names, tests in ((expected["failing"] or [], failing), (expected["flaky"], result.flaky)):
        assert all(any(name in test for test in tests) for name in names)
        assert all(any(name in test for name in names) for test in tests)
    assert all(cause in result.excerpt for cause in expected["cause"])


@pytest.mark.parametrize(
    ("name", "passed", "failed"),
    [
        ("bun.log", 1, 2),
        ("deno.log", 2, 3),
        ("deno-steps.xml", 2, 2),
        ("flutter.log", 2, 1),
        ("swift-testing.log", 1, 2),
        ("gotestsum-rerun.log", 2, 1),
        ("gotestsum-rerun.xml", 2, 1),
        ("labelled-streams.log", 3, 2),
    ],
)
def test_counts_the_tests(name, passed, failed):
    assert case(name).tally == Tally(passed=passed, failed=failed)


def test_one_name_in_two_packages_is_two_failures():
    assert list(messages(case("same-name.log"))) == [
        f"@shop/{package} > test/index.test.js > exports the public API" for package in ("cart", "auth")
    ]


def test_denos_log_and_report_give_the_same_ids():
    log, report = case("deno.log"), case("deno-steps.xml")
    assert (set(messages(log)), log.passed) == (set(messages(report)), report.passed)


@pytest.mark.parametrize("name", [expected["file"] for expected in CASES])
def test_a_damaged_file_gives_a_sound_reading(name):
    chance, lines = random.Random(name), (FOLDER / name).read_bytes().splitlines()
    for _ in range(10):
        kept = [line[: chance.choice([None] * 9 + [chance.randrange(80)])] for line in lines if chance.random() < 0.9]
        is_sound(reading(b"\n".join(kept), known_red=chance.random() < 0.5))
