"""`start: ready`, revisions and approved work in chains without `for_each`."""

import pytest

from gateways import clock
from routines.approval.approvals import review_requests
from routines.runner.approved_first import why_approved_work_goes_first
from routines.runner.trigger import RunTrigger
from state.models.run_record import SourceStatus
from tests.routines.subjects.chain import GATE, Chain, stage

PLAIN, ASKED, SCHEDULED = {"run": "true"}, RunTrigger(), RunTrigger("schedule")
READ = {"sources": (SourceStatus(name="feed", status="ok"),), "new_ids": ("a" * 16,), "checkpoints": {"feed": "1"}}


def run(chain, name, **result):
    return chain.end(chain.start(name, ASKED), **result)


def test_a_ready_stage_starts_once_for_each_approved_output(tmp_path):
    chain = Chain(tmp_path, a=PLAIN | GATE, b=stage("a"), c=PLAIN | {"after": "a"})
    first = run(chain, "a")
    assert chain.ready("b") == []
    chain.approve(first)
    assert (len(chain.run_ready("b")), chain.ready("b"), chain.ready("c")) == (1, [], [])


@pytest.mark.parametrize(("trigger", "checkpoints"), [(ASKED, {}), (SCHEDULED, {"feed": "1"})])
def test_after_a_rejection_only_a_request_gets_the_items_again(tmp_path, trigger, checkpoints):
    chain = Chain(tmp_path, a=PLAIN | GATE)
    chain.reject(run(chain, "a", **READ))
    assert chain.ready("a") == []
    chain.end(chain.start("a", SCHEDULED), "skipped")
    progress = chain.start("a", trigger).progress
    assert (progress.checkpoints, len(progress.handled)) == (checkpoints, len(checkpoints))


def test_a_rejected_later_stage_runs_again_on_request(tmp_path):
    chain = Chain(tmp_path, a=PLAIN, b=PLAIN | GATE | {"after": "a"})
    run(chain, "a")
    chain.reject(run(chain, "b"))
    assert chain.start("b", SCHEDULED).status == "skipped"
    assert run(chain, "b").awaits_approval


def test_a_reason_brings_one_revision_with_the_same_items(tmp_path):
    chain = Chain(tmp_path, a=PLAIN | GATE | {"max_revisions": 1})
    chain.reject(run(chain, "a", **READ), "Shorter")
    started = chain.start("a", *chain.ready("a"))
    assert (started.feedback, started.progress.handled) == ("Shorter", ())
    second = chain.end(started, **READ)
    assert chain.ready("a") == []
    assert (chain.reject(second, "Shorter yet").rejection.reason, chain.ready("a")) == ("Shorter yet", [])


def test_a_run_that_met_an_unapproved_upstream_does_not_wait_for_good(tmp_path):
    chain = Chain(tmp_path, a=PLAIN | GATE, b=PLAIN | {"after": "a"})
    first = run(chain, "a")
    early = chain.start("b", ASKED)
    review_requests(chain.context)
    assert chain.state.find(early.run_id).status == "awaiting-approval"
    chain.approve(first)
    assert chain.state.find(early.run_id).status == "skipped"


@pytest.mark.parametrize(("own_target", "at_second_gate"), [({}, True), ({"deliver": "desktop"}, False)])
def test_a_schedule_waits_while_approved_work_can_go_on(tmp_path, own_target, at_second_gate):
    chain = Chain(tmp_path, a=PLAIN | own_target, b=stage("a", **GATE), c=stage("b", **GATE, deliver="desktop"))

    def waits():
        routine = chain.local.catalog.get("a")
        return bool(why_approved_work_goes_first(chain.local, chain.state, routine, clock.now(), lambda _: False))

    run(chain, "a")
    draft = chain.run_ready("b")[""]
    assert not waits()
    chain.approve(draft)
    assert waits()
    last = chain.run_ready("c")[""]
    assert waits() == at_second_gate
    chain.approve(last)
    assert waits()
    chain.reject(last)
    assert not waits()


@pytest.mark.parametrize(("keys", "variable", "said"), [({"enabled": False}, "", "turned off"), ({}, "true", "paused")])
def test_what_is_turned_off_or_paused_does_not_start(tmp_path, monkeypatch, keys, variable, said):
    chain = Chain(tmp_path, a=PLAIN, b=stage("a", **keys))
    run(chain, "a")
    monkeypatch.setenv("DAWNPATROL_PAUSED", variable)
    asked = chain.start("b", ASKED)
    assert (chain.ready("b"), asked.status, said in asked.reason) == ([], "skipped", True)
