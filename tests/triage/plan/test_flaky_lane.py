"""Which flaky test gets a lane of experiments, and what becomes of that lane."""

import pytest

from lanes.work.record_result import record_result
from state.config.project import Config
from state.models.finding import CiOutcome
from state.models.flaky import FlakyDiagnosis
from state.models.work import LaneResult, Work
from tests.triage.plan.builders import DAY, NOW, SECOND, job, lane, only_finding, ordered, plan, problem, red
from triage.plan.notify import unannounced


def flaky(name="f1", spoiled=1, test=None, **changes):
    outcomes = tuple(CiOutcome(suite="CI", run=str(n), at=NOW - DAY, result="failed") for n in range(spoiled))
    shown = problem(job(tests=(test or f"t.py::test_{name}",), outcome="passed"))
    return red(name, **{"flaky": "it passed on a rerun", "ci_outcomes": outcomes, "problem": shown} | changes)


def diagnosis(name, at):
    return FlakyDiagnosis(test=f"t.py::test_{name}", at=at, summary="It never failed here.")


def test_only_the_costliest_gets_one_and_only_after_red_ci():
    findings = flaky("f1", 2), flaky("f2", 5), red("f3")
    made = plan(*findings)
    assert [(o.finding.id, o.finding.work.flaky_test) for o in made.orders] == [("f3", ""), ("f2", "t.py::test_f2")]
    assert made.ledger.flaky_lane_at == NOW
    no_room = plan(*findings, new_lanes=1)
    assert (ordered(no_room), no_room.ledger.flaky_lane_at) == (["f3"], None)


@pytest.mark.parametrize(("ago", "lanes"), [(7 * DAY - SECOND, []), (7 * DAY, ["f1"])])
def test_once_a_week_at_most(ago, lanes):
    assert ordered(plan(flaky(), flaky_lane_at=NOW - ago)) == lanes


@pytest.mark.parametrize(
    "passed_over",
    [
        flaky("f2", 5, state="ignored"),
        flaky("f2", 5, test="shop.CartTest.total"),
        flaky("f2", 5, state="awaiting-review", lane=lane(has_patch=True)),
    ],
)
def test_one_that_is_set_aside_cannot_be_run_or_has_a_draft_is_passed_over(passed_over):
    assert ordered(plan(flaky(), passed_over)) == ["f1"]


def test_a_diagnosed_test_waits_for_the_others_and_for_a_new_failure():
    old = (diagnosis("f2", NOW - 8 * DAY),)
    assert ordered(plan(flaky(), flaky("f2", 5), diagnoses=old)) == ["f1"]
    assert ordered(plan(flaky("f2"), diagnoses=old)) == ["f2"]
    assert ordered(plan(flaky("f2"), diagnoses=(diagnosis("f2", NOW),))) == []


@pytest.mark.parametrize("hosted", [True, False])
@pytest.mark.parametrize("handover", ["confirmed", "pr", "inbox"])
def test_a_diagnosis_outlasts_its_lane_and_notifies_nobody(handover, hosted):
    config = Config(handover=handover)
    made = plan(flaky(), config=config)
    result = LaneResult(base="a" * 40, reproduced="sometimes", reproduction="It fails after b.", command="pytest b a")
    ledger = record_result(made.ledger, made.orders[0], result, config, NOW, hosted=hosted)
    assert (ledger.findings[0].lane, ledger.findings[0].state, unannounced(ledger, config)) == (None, "inbox", [])
    assert [(each.summary, each.command) for each in ledger.diagnoses] == [("It fails after b.", "pytest b a")]


def test_a_test_that_then_breaks_gets_an_ordinary_lane():
    work = Work(flaky_test="test_a", result=LaneResult(base="a" * 40, reproduced="sometimes"))
    finding = only_finding(plan(red(work=work)))
    assert (finding.state, finding.work.flaky_test) == ("working", "")
