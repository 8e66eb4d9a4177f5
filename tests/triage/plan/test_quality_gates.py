"""A coverage or quality gate is listed, and gets a lane only when a person asks."""

from dataclasses import replace

from state.models.work import Work
from tests.triage.findings import builders as evidence
from tests.triage.plan.builders import AGENT, DEFAULTS, job, lane, ledger, ordered, plan, problem, red
from triage.evidence import CiJob
from triage.plan.notify import notices

GATE = problem(job("codecov/patch", is_quality_gate=True), job("codecov/project", is_quality_gate=True))


def test_a_gate_ranks_below_red_ci_says_why_and_gets_no_lane():
    made = plan(red("f1", problem=GATE), red("f2"))
    assert ([finding.id for finding in made.ledger.findings], ordered(made)) == (["f2", "f1"], ["f2"])
    assert made.ledger.findings[1].why.endswith("no lane without a go-ahead: it is a quality gate")


def test_a_gate_is_told_of_only_once_it_has_lasted():
    told = [list(notices(ledger(red(problem=GATE.but(times_seen=runs))), DEFAULTS)) for runs in (1, 3)]
    assert list(map(len, told)) == [0, 1]


def test_go_gives_it_a_lane():
    assert ordered(plan(red(problem=GATE, work=Work(go={})))) == ["f1"]


def test_a_failure_that_real_ci_shows_too_is_no_gate():
    assert ordered(plan(red(problem=problem(GATE.job_results[0], job())))) == ["f1"]


def test_a_draft_that_it_already_has_is_not_worked_again():
    drafted = red(state="awaiting-review", lane=lane(), work=Work(evidence="older"))
    assert [ordered(plan(f, config=AGENT)) for f in (drafted, drafted.but(problem=GATE))] == [["f1"], []]


def test_a_stored_finding_learns_that_its_job_is_a_gate():
    status = CiJob("codecov/patch", "codecov/patch", "red")
    later = evidence.ci(evidence.run(2, replace(status, is_quality_gate=True)))
    assert evidence.only(evidence.morning(evidence.red(status), later)).problem.is_quality_gate
