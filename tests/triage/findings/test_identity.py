"""What stays one finding, and what does not."""

import pytest

from state.models.reading import Tally
from tests.support.project import CHECKOUT
from tests.triage.findings.builders import (
    PORT,
    SLUG,
    UNREAD,
    changed,
    ci,
    draft,
    failure,
    job,
    morning,
    only,
    red,
    run,
    states,
    with_draft,
)
from triage import readers

COMMON, OWN = "assert 1 == 2", "AssertionError: assert 'hello-' == 'hello'"
OLD = "tests/a.py::test_trailing_hyphen"


def failing(test, message=COMMON, statement="assert count() == 2", line=7):
    return failure(test, message, detail=f">   {statement}\nE   {message}\n\n{test.split(':')[0]}:{line}: Error")


def live(stored):
    return {finding.id: finding.problem.failures[0].message for finding in stored.ledger.live}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (failing(OLD), failing("tests/text/b.py::test_trailing_hyphen", line=30)),
        (failing(OLD), failing("tests/a.py::TestSlug::test_trailing_hyphen", line=9)),
        (failing(OLD), failing("tests/a.py::test_no_dash_at_the_end")),
        (failing(OLD), failing("tests/a.py::test_strips_trailing_hyphen", line=30)),
        (failing(OLD, OWN), failing("tests/b.py::test_no_dash_at_the_end", OWN, line=30)),
        (failing(f"{OLD}[x]"), failing("tests/b.py::test_trailing_hyphen[x]")),
        (
            failure("a.CartTest.total", "expected:<3> but was:<4>"),
            failure("b.SumTest.total", "expected:<3> but was:<4>"),
        ),
        (failure("a/cart.TestSum", "cart_test.go:4: got 1"), failure("a/sum.TestSum", "sum_test.go:19: got 1")),
        (failure("a.test.js > adds up", OWN), failure("@shop/cart > a.test.js > adds up", OWN)),
        (failure("should be equal", "should be equal"), failure("adds > should be equal", "expected 2, got 3")),
    ],
)
def test_a_moved_or_renamed_test_keeps_its_finding_and_its_veto(old, new):
    vetoed = with_draft(red(job(old)), state="vetoed", pr_state="closed")
    moved = morning(morning(vetoed, ci(run(2, job(new)))), ci(run(3, job(new))))
    assert (states(moved), only(moved).problem.tests, only(moved).lane.pr) == (states(vetoed), (new.test,), 7)


@pytest.mark.parametrize(
    "later",
    [
        pytest.param(job(failing(PORT)), id="another file and name"),
        pytest.param(job(failing("tests/a.py::test_port", line=30)), id="another place in the file"),
        pytest.param(job(failing("tests/a.py::test_port", statement="assert port() == 2")), id="another statement"),
        pytest.param(job(failing("tests/b.py::test_trailing_hyphen", "assert 3 == 2")), id="other numbers"),
        pytest.param(job(failing("tests/b.py::test_trailing_hyphen"), passed=(OLD,)), id="the old one passes"),
        pytest.param(job(failing("tests/b.py::test_trailing_hyphen"), failing(OLD)), id="the old one still fails"),
        pytest.param(job(failing("tests/a.py::test_port"), tally=Tally(passed=2, failed=1)), id="one more passes"),
    ],
)
def test_a_common_error_does_not_make_two_tests_one(later):
    first = red(job(failing(OLD), tally=Tally(passed=1, failed=1)))
    assert len(morning(first, ci(run(2, later))).ledger.findings) == 2


def test_tests_that_move_together_each_keep_their_own_finding():
    def names(stored):
        return {finding.id: finding.problem.tests[0].split("::")[1] for finding in stored.ledger.findings}

    first = red(job(*(failing(f"a.py::test_{name}") for name in "xyz")))
    assert names(morning(first, ci(run(2, job(*(failing(f"b.py::test_{name}") for name in "zxy")))))) == names(first)


def test_a_test_that_moves_to_another_job_keeps_its_finding():
    first = red(job(failing(OLD), name="unit"), job(name="slow"))
    later = run(2, job(name="unit"), job(failing("slow/a.py::test_trailing_hyphen"), name="slow"))
    assert states(morning(first, ci(later))) == states(first)


def test_of_tape_assertions_with_one_name_the_stored_one_is_found_by_its_trace():
    first = red(job(failure("should be equal", "should be equal", detail="at: t.js:9")))
    now = (
        failure(f"{name} > should be equal", "expected 2", detail=f"at: t.js:{n}") for name, n in [("a", 4), ("b", 9)]
    )
    assert morning(first, ci(run(2, job(*now)))).ledger.finding(only(first).id).problem.tests == (
        "b > should be equal",
    )


CART = failure("test/index.test.js > exports the public API", "expect(received).toContain(expected) // indexOf")
AUTH = CART.but(message="session store was never configured")


@pytest.mark.parametrize(("first", "second"), [(CART, AUTH), (AUTH, CART)])
@pytest.mark.parametrize("in_one_job", [True, False])
def test_one_name_that_fails_in_two_packages_is_two_findings_that_end_apart(first, second, in_one_job):
    def jobs(one, other):
        if in_one_job:
            return [job(*other, *one)]
        return [job(*other, name="test (auth)"), job(*one, name="test (cart)")]

    alone = red(*jobs([first], []))
    both = morning(alone, ci(run(2, *jobs([first], [second]))))
    assert (live(both)[only(alone).id], sorted(live(both).values())) == (first.message, [CART.message, AUTH.message])
    assert live(morning(both, ci(run(3, *jobs([first], [second]))))) == live(both)
    rest = morning(both, ci(run(3, *jobs([], [second]))))
    assert live(rest).items() == live(both).items() - live(alone).items()
    changes = morning(rest, ci(run(4, *jobs([], [second.but(message="TypeError: open is not a function")]))))
    assert live(changes).keys() == live(rest).keys()


def test_findings_hold_as_the_packages_labels_come_and_go():
    cart, auth = CART.but(test=f"@shop/cart > {CART.test}"), AUTH.but(test=f"@shop/auth > {AUTH.test}")
    both = morning(red(job(CART, tally=Tally(failed=1))), ci(run(2, job(cart, auth, tally=Tally(failed=2)))))
    rest = morning(both, ci(run(3, job(AUTH, tally=Tally(passed=1, failed=1)))))
    assert live(rest) == {name: error for name, error in live(both).items() if error == AUTH.message}


def test_one_test_that_fails_in_other_words_on_another_platform_is_one_finding():
    cells = job(SLUG, name="test (ubuntu, 3.12)"), job(failure(SLUG, "OSError: locked"), name="test (windows, 3.13)")
    assert len(only(red(*cells)).problem.red) == 2


def step(*output, message="Step failed: ./check.sh"):
    detail = "\n".join(["Checking", *output, "##[error]Process completed with exit code 1."])
    return job(failure(None, message, detail=detail, runner=None, failure_class="build"))


@pytest.mark.parametrize("message", ["Step failed: ./check.sh", "Step failed", "Process completed with exit code 1."])
def test_a_step_that_was_flaky_and_breaks_with_other_output_is_a_new_red_finding(message):
    flaky = morning(red(step("no answer in 30 s", message=message)), ci(run(1, job(), run="1.2")))
    assert only(morning(flaky, ci(run(2, step("no answer in 31 s", message=message))))).flaky
    broken = morning(flaky, ci(run(2, step("the schema has drifted", message=message))))
    assert [(bool(f.flaky), bool(f.problem.red)) for f in broken.ledger.live] == [(True, False), (False, True)]
    assert states(morning(broken, ci(run(3, step("the schema has drifted", message=message))))) == states(broken)


@pytest.mark.parametrize(
    ("output", "ends"), [(["seed qwe", "no answer from host beta"], ["inbox"]), (["schema drift"], ["gone", "inbox"])]
)
def test_a_step_that_stays_red_is_one_finding_while_it_ends_alike(output, ends):
    later = morning(red(step("no answer from host alpha")), ci(run(2, step(*output))))
    assert sorted(states(later).values()) == ends


@pytest.mark.parametrize(("output", "state"), [("no answer", "ignored"), ("schema drift", "inbox")])
def test_an_ignore_covers_the_return_of_that_output_and_no_other(output, state):
    ended = morning(changed(red(step("no answer")), state="ignored", ignored="by kim"), ci(run(2, job())))
    assert [finding.state for finding in morning(ended, ci(run(3, step(output)))).ledger.live] == [state]


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_later_episodes_draft_does_not_wake_an_ignored_finding(has_ended):
    ignored = changed(with_draft(red()), state="ignored", ignored="by kim", title="It fails")
    stored = morning(ignored, ci(run(2, job()))) if has_ended else ignored
    finding = only(morning(stored, draft(only(ignored).id, marker={"episode": 2}, number=9), UNREAD))
    assert (finding.state, finding.episode, finding.lane.pr) == ("ignored", 2, 9)


def test_a_real_log_of_two_packages_keeps_the_finding_from_before_ids_had_labels():
    with (CHECKOUT / "tests/triage/readers/cases/same-name.log").open("rb") as log:
        reading = readers.read(log, known_red=True)
    cart = next(case for case in reading.failures if case.message == CART.message)
    before = red(job(cart.but(test=CART.test)))
    after = live(morning(before, ci(run(2, job(*reading.failures)))))
    assert (after[only(before).id], sorted(after.values())) == (CART.message, [CART.message, AUTH.message])


def test_a_veto_holds_once_a_reader_can_name_the_test():
    vetoed = with_draft(red(job(failure(None, "2 fail", runner=None))), state="vetoed", pr_state="closed")
    named = morning(vetoed, ci(run(2, job(failing(OLD)))))
    assert (states(named), only(named).problem.tests) == (states(vetoed), (OLD,))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("e2e.spec.ts > login", "e2e.spec.ts > checkout", "Test timeout of 30000ms exceeded."),
        ("a.py::test_login", "a.py::test_checkout", "Failed: DID NOT RAISE"),
        ("a.CartTest.testEquals", "a.UserTest.testEquals", "java.lang.AssertionError"),
    ],
)
def test_a_stock_message_is_no_sign_of_a_move(old, new, message):
    first = red(job(failure(old, message), tally=Tally(passed=1, failed=1)))
    later = job(failure(new, message), tally=Tally(passed=2, failed=1))
    assert len(morning(first, ci(run(2, later))).ledger.findings) == 2


def test_a_test_that_is_renamed_along_with_its_job_keeps_its_veto():
    vetoed = with_draft(red(job(failing(OLD, OWN))), state="vetoed", pr_state="closed")
    renamed = job(failing("tests/b.py::test_no_dash_at_the_end", OWN), name="unit")
    assert states(morning(vetoed, ci(run(2, renamed)))) == states(vetoed)
    assert len(morning(vetoed, ci(run(2, job(), renamed))).ledger.findings) == 2
