"""A job in which very many tests fail."""

import pytest

from state.models.reading import Tally
from tests.triage.findings.builders import (
    CONFIG,
    NOW,
    ci,
    draft_about,
    failure,
    job,
    morning,
    only,
    red,
    run,
    states,
    with_draft,
)
from triage.findings import causes, fingerprint, resolved
from triage.plan.planner import explain_again


def many(numbers, word="x", name="test"):
    failures = [failure(f"tests/t{n % 9}.py::test_{n}", f"assert '{word}{n}' == 'y'") for n in numbers]
    return job(*failures, name=name, tally=Tally(passed=1000 - len(failures), failed=len(failures)))


@pytest.mark.parametrize(("tests", "findings"), [(30, 30), (31, 1)])
def test_over_thirty_failing_tests_are_one_finding(tests, findings):
    assert len(red(many(range(tests))).ledger.findings) == findings


def test_it_has_a_sample_and_is_the_same_the_next_morning():
    first = red(many(range(200)))
    before, after = only(first), only(morning(first, ci(run(2, many(reversed(range(200)), "z")))))
    assert (len(before.problem.tests), before.problem.title.startswith("200 tests fail")) == (20, True)
    assert (after.id, after.problem.tests, after.problem.signature) == (
        before.id,
        before.problem.tests,
        before.problem.signature,
    )
    assert "sample" in explain_again(first.ledger, {}, CONFIG, NOW).findings[0].why


def test_cells_and_jobs_share_it():
    jobs = many(range(50), name="test (1)"), many(range(50, 99), name="test (2)"), many(range(45), name="coverage")
    assert len(only(red(*jobs)).problem.red) == 3


def test_it_stays_one_as_it_shrinks_and_splits_at_ten():
    first = red(many(range(200)))
    smaller = morning(first, ci(run(2, many(range(11)))))
    assert states(smaller) == states(first)
    split = morning(smaller, ci(run(3, many(range(10)))))
    assert (states(split)[only(first).id], len(split.ledger.live)) == ("gone", 10)


def test_it_passes_with_its_job_and_outlasts_a_broken_build():
    first = red(many(range(200)))
    broken = morning(first, ci(run(2, job(failure(None, "SyntaxError: bad input", failure_class="build")))))
    assert states(broken)[only(first).id] == "inbox"
    assert states(morning(broken, ci(run(3, many([])))))[only(first).id] == "passed"


def test_a_test_that_had_a_finding_keeps_it():
    vetoed = with_draft(red(many([5])), state="vetoed", pr_state="closed")
    during = morning(vetoed, ci(run(2, many(range(200)))))
    assert sorted(states(during).values()) == ["inbox", "vetoed"]
    assert [finding.id for finding in morning(during, ci(run(3, many([5])))).ledger.live] == [only(vetoed).id]


@pytest.mark.parametrize("left", [10, 1])
def test_a_vetoed_one_does_not_split(left):
    vetoed = with_draft(red(many(range(200))), state="vetoed", pr_state="closed")
    smaller = morning(vetoed, ci(run(2, many(range(left)))))
    assert (states(smaller), len(only(smaller).problem.tests)) == (states(vetoed), left)
    assert only(morning(smaller, ci(run(3, many([]))))).state == "passed"


def test_a_vetoed_one_does_not_split_after_a_lost_ledger():
    first = only(red(many(range(200))))
    latest = ci(run(2, many(range(3))))
    rebuilt = morning(None, latest, draft_about(first, "closed"))
    assert (states(rebuilt), rebuilt.ledger.config_digest) == ({first.id: "vetoed"}, "")
    again = only(morning(rebuilt, latest))
    assert (again.state, again.problem.title[:12]) == ("vetoed", "3 tests fail")


def stored_one_by_one(monkeypatch, tests):
    with monkeypatch.context() as patch:
        patch.setattr(causes, "MOST_SEPARATE_TESTS", tests)
        return red(many(range(tests)))


def test_findings_that_were_stored_one_by_one_become_one_but_for_those_with_a_draft(monkeypatch):
    stored = stored_one_by_one(monkeypatch, 60)
    drafted = stored.ledger.findings[7]
    after = morning(with_draft(stored, drafted), ci(run(2, many(range(60)))))
    assert [(f.id == drafted.id, len(f.problem.tests)) for f in after.ledger.live] == [(True, 1), (False, 20)]


def test_the_work_is_linear_in_the_failing_tests(monkeypatch):
    def names_compared(tests):
        stored, calls = stored_one_by_one(monkeypatch, tests), []
        monkeypatch.setattr(resolved, "key_of_test", lambda test: calls.append(test) or fingerprint.key_of_test(test))
        morning(stored, ci(run(2, many(range(tests // 2)))))
        return len(calls)

    assert 0 < names_compared(400) <= 4 * names_compared(100)
