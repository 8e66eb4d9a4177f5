import json

import pytest

from tests.triage.readers.reports.samples import go, json_lines
from tests.triage.readers.support import messages, reading

ERROR = "cart.go:3:1: undefined: open"


def read(*events):
    return reading(json_lines(*events))


def test_a_rerun_that_passes_is_flaky():
    result = read(go("fail", "TestA"), go("fail"), go("pass", "TestA"), go("pass"))
    assert (result.outcome, result.flaky) == ("passed", ("ex.org/cart.TestA",))


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_reads_like_lines(indent):
    events = [go("run", "TestA"), go("output", "TestA", 'a_test.go:3: got "}]"\n'), go("fail", "TestA"), go("fail")]
    array = json.dumps(events, indent=indent)
    assert messages(reading(array)) == {"ex.org/cart.TestA": 'a_test.go:3: got "}]"'}
    assert reading("\ufeff" + array + "\r\n") == read(*events)


def test_a_cut_array_is_never_a_pass():
    assert reading(json.dumps([go("pass", "TestA"), go("pass"), go("fail", "TestB")])[:-9]).outcome == "unreadable"


def test_one_failure_among_counted_runs_stands():
    assert list(messages(read(go("fail", "TestA"), go("pass", "TestA"), go("fail")))) == ["ex.org/cart.TestA"]


@pytest.mark.parametrize(
    "events",
    [
        ["# ex.org/cart", ERROR, "FAIL\tex.org/cart [build failed]", go("pass", package="ex.org/db")],
        ["# ex.org/cart", ERROR, go("output", None, "FAIL\tex.org/cart [build failed]\n"), go("fail")],
        [
            {"ImportPath": "ex.org/lib", "Action": "build-output", "Output": f"# ex.org/lib\n{ERROR}\n"},
            {"ImportPath": "ex.org/lib", "Action": "build-fail"},
            go("fail", FailedBuild="ex.org/lib"),
        ],
    ],
)
def test_a_build_failure(events):
    result = read(*events)
    assert ([(f.test, f.message) for f in result.failures], result.failure_class) == ([(None, ERROR)], "build")


def test_a_time_out_blames_the_running_test_and_not_the_waiting_one():
    result = read(
        go("run", "TestWaits"),
        go("pause", "TestWaits"),
        go("run", "TestSlow"),
        go("output", None, "panic: test timed out after 1s\n"),
        go("fail"),
    )
    assert messages(result) == {"ex.org/cart.TestSlow": "ex.org/cart.TestSlow timed out after 1s"}
    assert not result.names_every_test


def test_a_panic_filed_under_the_parent_belongs_to_the_subtest():
    panic = go("output", "TestA", "panic: nil map [recovered]\n")
    result = read(go("fail", "TestA/in"), panic, go("fail", "TestA"), go("fail"))
    assert messages(result) == {"ex.org/cart.TestA/in": "panic: nil map"}


def test_a_package_that_fails_outside_its_tests():
    result = read(go("pass", "TestA"), go("output", None, "leaked a goroutine\n"), go("fail"))
    assert messages(result) == {None: "leaked a goroutine"}


def test_events_that_stop_early_are_unreadable():
    assert read(go("pass", "TestA"), go("run", "TestB")).outcome == "unreadable"
