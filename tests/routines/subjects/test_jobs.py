"""What becomes of subjects' jobs, one fact changed at a time."""

from datetime import timedelta

import pytest

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.approval import approvals
from routines.delivery.messages import event_message
from routines.runner.recover import end_abandoned
from routines.runner.trigger import RunTrigger, Waiting
from routines.subjects.jobs import review_jobs, with_ended_job
from state.models.run_record import RunRecord
from tests.routines.subjects.chain import FIRST, GATE, Chain, stage

HOOK = "http://127.0.0.1:9/hook"


@pytest.fixture
def wait(monkeypatch):
    real, passed = clock.now, []
    monkeypatch.setattr(clock, "now", lambda: real() + sum(passed, timedelta()))
    return lambda **span: passed.append(timedelta(**span))


@pytest.fixture
def chain(tmp_path):
    chain = Chain(tmp_path, draft=FIRST | GATE | {"max_jobs": 2}, send=stage("draft", **GATE))
    chain.list_items("draft", "acme", "bolt", "cora")
    return chain


def cancel(chain, run):
    chain.context.store.update(lambda s: with_ended_job(chain.local, s, run.job, "cancelled", "No.", clock.now()), "")


def test_the_cap_holds_the_rest_back_until_a_job_ends(chain):
    drafts = chain.run_ready("draft")
    assert (list(drafts), chain.ready("draft"), chain.standing["cora"]) == (["acme", "bolt"], [], "draft queued")
    chain.approve(drafts["bolt"])
    last = chain.run_ready("send")["bolt"]
    assert chain.ready("draft") == []
    chain.approve(last)
    assert list(chain.run_ready("draft")) == ["cora"]
    assert chain.standing == {"acme": "draft awaiting-approval", "bolt": "send done", "cora": "draft awaiting-approval"}


def test_an_edit_withdraws_only_its_own_subjects_work(chain):
    drafts = chain.run_ready("draft")
    for draft in drafts.values():
        chain.approve(draft)
    first = chain.run_ready("send")
    chain.local.outbox.save(drafts["acme"], "Edited")

    assert [run.run_id for run in approvals.review_requests(chain.context)] == [
        drafts["acme"].run_id,
        first["bolt"].run_id,
    ]
    assert chain.ready("send") == []
    chain.approve(drafts["acme"])
    (again,) = chain.ready("send")
    assert chain.start("send", again).upstream.output == "Edited"


def test_an_edit_after_the_last_stage_does_not_open_the_job_again(chain):
    draft = chain.approve(chain.run_ready("draft")["acme"])
    chain.approve(chain.run_ready("send")["acme"])
    chain.local.outbox.save(draft, "Edited")
    assert [run.subject for run in approvals.review_requests(chain.context)] == ["bolt"]
    assert chain.standing["acme"] == "send done"


@pytest.mark.parametrize("status", ["done", "silent"])
def test_a_job_ends_although_a_stage_without_approval_was_edited(tmp_path, status):
    chain = Chain(tmp_path, draft=FIRST, send=stage("draft"))
    chain.list_items("draft", "acme")
    chain.local.outbox.save(chain.run_ready("draft")["acme"], "Edited")
    chain.run_ready("send", status)
    review_jobs(chain.context)
    assert chain.state.jobs[0].ending == "done"


def test_a_job_that_one_heartbeat_took_is_not_taken_by_another(chain):
    trigger = chain.ready("draft")[0]
    started = chain.start("draft", trigger)
    assert started.item == {"id": "acme"}
    assert isinstance(chain.start("draft", trigger), Waiting)
    chain.end(started)
    assert isinstance(chain.start("draft", trigger), Waiting)


def test_two_listings_of_one_item_open_one_job(chain):
    assert chain.list_items("draft", "acme").status == "locked"
    assert len(chain.state.jobs) == 3


def test_a_subject_that_comes_again_waits_for_its_open_job(tmp_path):
    chain = Chain(tmp_path, draft=FIRST | GATE)
    chain.list_items("draft", "acme")
    chain.list_items("draft", "acme", "bolt", checkpoint="changed")
    drafts = chain.run_ready("draft")
    assert (list(drafts), chain.ready("draft")) == (["acme", "bolt"], [])
    chain.approve(drafts["acme"])
    assert chain.run_ready("draft")["acme"].job != drafts["acme"].job


def test_revisions_are_bounded_and_get_the_reason(tmp_path):
    chain = Chain(tmp_path, draft=FIRST | GATE | {"max_revisions": 2})
    chain.list_items("draft", "acme")
    run = chain.run_ready("draft")["acme"]
    for number in (1, 2):
        chain.reject(run, f"Shorter, {number}")
        chain.store_again()
        started = chain.start("draft", *chain.ready("draft"))
        assert (started.feedback, started.rejected_output) == (f"Shorter, {number}", run.run_id)
        assert (started.item, started.run.revision) == ({"id": "acme"}, number)
        run = chain.end(started)
    chain.reject(run, "Still too long")
    assert (chain.ready("draft"), chain.standing) == ([], {"acme": "draft rejected"})


def test_a_rejection_without_a_reason_ends_that_job_and_what_was_built_on_it(chain):
    draft = chain.approve(chain.run_ready("draft")["acme"])
    built = chain.run_ready("send")["acme"]
    chain.reject(draft)
    assert (chain.standing["acme"], chain.standing["bolt"]) == ("send rejected", "draft awaiting-approval")
    with pytest.raises(DawnpatrolError, match="was withdrawn"):
        chain.approve(built)


def test_a_reason_that_is_too_long_rejects_nothing(chain):
    draft = chain.run_ready("draft")["acme"]
    with pytest.raises(UsageError, match="2,000 characters"):
        chain.reject(draft, "x" * 2001)
    assert chain.state.find(draft.run_id).awaits_approval


def test_a_routines_name_does_not_choose_between_subjects(chain):
    drafts = chain.run_ready("draft")
    with pytest.raises(UsageError, match="2 subjects: acme, bolt"):
        approvals.run_awaiting_approval(chain.context, "draft")
    assert approvals.run_awaiting_approval(chain.context, "draft", "acme").run_id == drafts["acme"].run_id


def test_a_job_cancelled_while_it_runs_sends_nothing(tmp_path):
    chain = Chain(tmp_path, post=FIRST | {"deliver": HOOK})
    chain.list_items("post", "acme")
    started = chain.start("post", *chain.ready("post"))
    cancel(chain, started.run)
    ended = chain.end(started)
    assert (ended.status, ended.deliveries, chain.standing) == ("skipped", (), {"acme": "post cancelled"})


def test_failures_are_retried_after_a_pause_and_then_only_on_request(tmp_path, wait):
    chain = Chain(tmp_path, draft=FIRST)
    chain.list_items("draft", "acme")
    for minutes in (5, 10, 10_000):
        assert list(chain.run_ready("draft", "failed")) == ["acme"]
        wait(minutes=minutes - 1)
        assert chain.ready("draft") == []
        wait(minutes=1)
    assert (chain.ready("draft"), chain.standing) == ([], {"acme": "draft failed"})
    chain.end(chain.start("draft", *chain.ready("draft", RunTrigger())))
    assert chain.standing == {"acme": "draft done"}


@pytest.mark.parametrize("budget", [{"max_attempts_per_day": 2}, {"max_cost": 2, "max_cost_per_day": 4}])
def test_budgets_hold_across_jobs_that_start_together(tmp_path, wait, budget):
    agent = {key: value for key, value in FIRST.items() if key != "run"} | {"agent": "claude", "include": "x"}
    chain = Chain(tmp_path, draft=agent | budget)
    chain.list_items("draft", "acme", "bolt", "cora")
    *started, held = (chain.start("draft", trigger) for trigger in chain.ready("draft"))
    assert "in 24 hours" in held.reason
    for run in started:
        chain.end(run, attempts=1, cost=2.0)
    wait(days=1)
    assert list(chain.run_ready("draft")) == ["cora"]


def test_an_item_whose_saved_copy_is_gone_is_asked_for_again(tmp_path):
    chain = Chain(tmp_path, draft=FIRST)
    kept = chain.list_items("draft", "acme", checkpoint="1")
    chain.run_ready("draft")
    for subject, checkpoint in (("bolt", "2"), ("cora", "3")):
        chain.local.outbox.path_of(chain.list_items("draft", subject, checkpoint=checkpoint)).unlink()
    assert [chain.start("draft", trigger).status for trigger in chain.ready("draft")] == ["failed"] * 2
    progress, (first, *_) = chain.state.progress_of("draft"), chain.state.jobs
    assert (first.listed_by, progress.checkpoints, progress.handled) == (kept.run_id, {"feed": "1"}, first.digests)
    assert chain.standing == {"acme": "draft done", "bolt": "draft expired", "cora": "draft expired"}


def test_an_output_that_expires_ends_its_job(chain, wait):
    chain.run_ready("draft")
    wait(days=30)
    assert list(chain.run_ready("draft")) == ["cora"]
    assert (chain.standing["acme"], chain.standing["bolt"]) == ("draft expired",) * 2


def test_a_broken_later_stage_does_not_make_a_job_look_done(chain):
    chain.approve(chain.run_ready("draft")["acme"])
    chain.write(send={"aftre": "draft"})
    review_jobs(chain.context)
    assert chain.standing["acme"] == "send held"
    chain.write(send=stage("draft", enabled=False))
    assert (chain.standing["acme"], chain.ready("send")) == ("send held", [])
    chain.write(send=stage("draft"))
    assert list(chain.run_ready("send")) == ["acme"]


def test_a_silent_stage_ends_its_job(chain):
    chain.run_ready("draft", "silent")
    end_abandoned(chain.context)
    assert [job.ending for job in chain.state.jobs] == ["done", "done", None]


def test_open_jobs_are_never_pruned(chain):
    chain.approve(chain.run_ready("draft")["acme"])
    before, later = chain.state, clock.now() + timedelta(days=20)
    others = [RunRecord(run_id=f"r{n}", routine="draft", status="skipped", started_at=later) for n in range(150)]
    ended = [before.jobs[0].but(id=f"j{n}", ending="done", ended_at=later) for n in range(250)]
    pruned = before.but(runs=(*before.runs, *others), jobs=(*before.jobs, *ended)).pruned(later)
    assert (pruned.runs[:3], pruned.jobs[:3]) == (before.runs, before.jobs)
    assert (len(pruned.runs), len(pruned.jobs)) == (103, 203)


def test_report_to_hears_of_the_decisions_that_it_asked_for(tmp_path):
    everything = {"webhook": f"{HOOK}/all", "also": ["approvals", "rejections", "withdrawals"]}
    chain = Chain(tmp_path, [everything, HOOK], draft=FIRST | GATE, send=stage("draft", **GATE))
    chain.list_items("draft", "acme", "bolt")
    acme, bolt = chain.run_ready("draft").values()
    chain.approve(acme)
    chain.local.outbox.save(acme, "Edited")
    chain.approve(acme)
    chain.reject(acme, "Too long")
    cancel(chain, bolt)
    approvals.review_requests(chain.context)

    notices = [(run, delivery) for run in chain.state.runs for delivery in run.deliveries if delivery.notice]
    assert len({delivery.fingerprint for _, delivery in notices}) == 1
    assert [event_message(*notice).text.partition(" for ")[2] for notice in notices] == [
        "acme was approved by ada.",
        "acme was withdrawn. Its output changed after it was approved. It awaits approval again.",
        "acme was approved by ada.",
        "acme was rejected by ada. Too long",
        "bolt was withdrawn. No.",
    ]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"for_each": "item", "run": "true"}, "needs `sources`"),
        (FIRST | {"after": "draft"}, "a chain's first stage"),
        ({"max_jobs": 2, "run": "true"}, "beside `for_each`"),
        (stage("draft", schedule="* * * * *"), "no `schedule`"),
        (stage("draft", deliver=[{"webhook": HOOK, "also": "approvals"}]), "`report_to`"),
    ],
)
def test_a_key_in_the_wrong_place_is_named(tmp_path, keys, said):
    assert said in Chain(tmp_path, draft=FIRST, other=keys).local.catalog.broken["other"]
