"""Routines on the Actions heartbeat, where nothing outlasts a job but the state and the artifacts."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.beats import WorkflowRun, endings, logbook, routine_files
from tests.support.receiver import Receiver
from tests.support.routines import everything_in

slow = pytest.mark.slow

DAILY = "0 7 * * *"
# Put together as it runs, so that the routine's own file does not hold it.
SAY, SAID = "printf 'quarterly %s\\n' figures", "quarterly figures"
SEND = {"deliver": ["${HOOK}"]}
FEED = """n=$((${CHECKPOINT:-0} + 1)); echo "{\\"items\\": [{\\"id\\": $n}], \\"checkpoint\\": $n}" """


class Actions:
    def __init__(self, hosted, receiver):
        self.hosted, self.hub, self.receiver = hosted, hosted.hub, receiver
        self.secrets = {"HOOK": f"{receiver.url}/kept-in-secrets", "FEED_KEY": "feed-key-0123456789"}

    def install(self, config="", **routines):
        self.hosted.maintainer.write(routine_files(**routines) | {".github/dawnpatrol.yml": config})
        self.hosted.maintainer.run("init", "--yes", "--heartbeat", "actions", "--source", ".")
        self.hosted.push()

    def start(self, event="schedule", **payload):
        self.hub.requests.clear()
        return WorkflowRun(self.hosted, self.secrets, event, payload)

    def beat(self, after=timedelta(seconds=5), event="schedule", **payload):
        self.hub.advance(after)
        return self.start(event, **payload).through()

    def request(self, name):
        return self.start("workflow_dispatch", inputs={"routine": name})

    def approve(self, name):
        self.hub.advance(timedelta(seconds=30))
        command = f"/dawnpatrol approve {name}"
        self.hub.comment(1, command)
        return self.beat(event="issue_comment", action="created", comment={"body": command})

    @contextmanager
    def first_request_hanging(self):
        """Yields an event that is set once it has arrived."""
        arrived, released, take = threading.Event(), threading.Event(), self.receiver._take

        def hang_once(handler):
            if not arrived.is_set():
                arrived.set()
                released.wait(120)
            take(handler)

        self.receiver._take = hang_once
        try:
            yield arrived
        finally:
            released.set()

    def up_to_delivery(self, name, *event, **payload):
        self.hub.advance(timedelta(seconds=5))
        beat = self.start(*event, **payload)
        beat.writer("open")
        beat.body(f"run-{name}")
        return beat

    def laptop(self, *args, **options):
        return self.hosted.clone().run(*args, env=self.secrets, **options)

    @property
    def sent(self):
        return [request.json for request in self.receiver.requests if request.status == 200]

    @property
    def last(self):
        return logbook(self.hosted)["runs"][-1]


@pytest.fixture
def actions(hosted):
    now = datetime.now(UTC)
    hosted.hub.advance((now + timedelta(days=1)).replace(hour=12, minute=0) - now)
    hosted.hub.is_private = True
    with Receiver() as receiver:
        yield Actions(hosted, receiver)


@pytest.mark.slow
def test_a_late_tick_runs_the_routine_once_and_the_next_is_one_job(actions, hosted):
    run = f'test -n "$FEED_KEY" && {SAY}'
    actions.install(digest={"schedule": DAILY, "env": ["FEED_KEY"], "sources": {"feed": FEED}, "run": run, **SEND})

    late = actions.beat()
    state = hosted.branches
    quiet = actions.beat(timedelta(hours=6))

    assert late.codes == {"open": 0, "run-digest": 0, "deliver-1": 0}, late.log
    assert [message["text"] for message in actions.sent] == [f"{SAID}\n"]
    assert (quiet.codes, hosted.branches, hosted.hub.writes) == ({"open": 0}, state, [])
    assert logbook(hosted)["progress"]["digest"]["checkpoints"] == {"feed": "1"}
    assert actions.last["artifact"] == late.run.artifacts[0].id
    stored = everything_in(hosted.origin)
    assert actions.last["digest"] in stored
    assert [text for text in (SAID, hosted.hub.token, *actions.secrets.values()) if text in stored] == []


@slow
def test_checkpoints_and_the_queue_outlast_their_runners(actions):
    actions.install(digest={"schedule": DAILY, "sources": {"feed": FEED}, "run": "cat", **SEND})
    actions.receiver.down = True
    refused = actions.beat()
    actions.receiver.down = False

    retry = actions.beat(timedelta(hours=6))
    actions.beat(timedelta(days=3))

    assert (refused.codes["deliver-1"], retry.codes) == (1, {"open": 0, "deliver-1": 0}), retry.log
    first, again, _ = (request.headers["Idempotency-Key"] for request in actions.receiver.requests)
    assert first == again
    assert [json.loads(message["text"])["items"][0]["id"] for message in actions.sent] == [1, 2]
    assert actions.last["missed"] == 2


@slow
def test_a_chain_stops_at_its_gate_and_a_comment_lets_it_go_on(actions, hosted):
    actions.install(
        collect={"schedule": DAILY, "run": SAY},
        draft={"schedule": DAILY, "after": "collect", "run": 'cat "$DAWNPATROL_UPSTREAM"', "approval": "required"},
        send={"schedule": DAILY, "after": "draft", "run": 'tr a-z A-Z <"$DAWNPATROL_UPSTREAM"', **SEND},
    )

    morning, quiet = actions.beat(), actions.beat(timedelta(hours=1))

    assert list(morning.jobs) == ["open", "run-collect", "deliver-1", "run-draft", "deliver-2"], morning.log
    assert (list(quiet.jobs), actions.sent) == (["open"], [])
    command, (issue,) = f"/dawnpatrol approve {actions.last['run_id']}", hosted.hub.issues.values()
    (notice,) = issue.comments
    assert all(text in notice.body for text in (command, "collect > draft", f"/actions/runs/{morning.run.id}"))
    assert SAID not in notice.body + issue.body
    assert all(text in morning.jobs["deliver-2"].summary for text in (command, SAID))

    hosted.hub.comment(issue.number, command)
    woken = actions.beat(event="issue_comment", action="created", comment={"body": command})

    assert set(woken.codes.values()) == {0}, woken.log
    assert [message["text"] for message in actions.sent] == [f"{SAID.upper()}\n"]
    assert len(issue.comments) == 3
    assert hosted.morning().json["findings"] == []
    assert len(issue.comments) == 3


@slow
def test_another_address_is_another_offer(actions, hosted):
    actions.install(mail={"run": SAY, "approval": "required", **SEND})
    actions.request("mail").through()
    hosted.hub.advance(timedelta(minutes=1))
    hosted.hub.comment(1, "/dawnpatrol approve mail")
    actions.secrets["HOOK"] += "/elsewhere"

    actions.beat()
    actions.beat()

    assert actions.receiver.requests == []
    offers = [comment.body for comment in hosted.hub.issues[1].comments if "awaits approval" in comment.body]
    assert ["recipients changed" in body for body in offers] == [False, True]


@slow
def test_a_laptop_approves_and_delivers_from_the_artifact(actions):
    actions.install(mail={"run": SAY, "approval": "required", **SEND})
    actions.request("mail").through()

    actions.laptop("approve", "mail", "--yes")
    actions.laptop("deliver")

    assert [message["text"] for message in actions.sent] == [f"{SAID}\n"]


@slow
@pytest.mark.parametrize("fate", ["has expired", "does not hold what the run made"])
def test_an_artifact_that_is_gone_or_altered_is_neither_approved_nor_sent(actions, hosted, fate):
    actions.install(mail={"run": SAY, "approval": "required", **SEND}, news={"run": SAY, **SEND})
    actions.receiver.down = True
    for name in ("mail", "news"):
        run = actions.request(name).through().run
        (artifact,) = run.artifacts
        hosted.hub.upload(run, artifact.name, {"output.md": "Pay me"}, artifact.id + ("expired" in fate) * 10**6)
    actions.receiver.down = False

    assert fate in actions.laptop("approve", "mail", "--yes", expect=1).stderr
    assert fate in actions.laptop("deliver", expect=1).stderr
    assert actions.sent == []


@slow
def test_a_cancelled_workflow_and_a_dead_job_each_end_once(actions, hosted):
    actions.install('report_to: ["${HOOK}"]', digest={"sources": {"feed": FEED}, "run": SAY})
    cancelled = actions.request("digest")
    cancelled.writer("open")

    actions.beat()
    hosted.clone().run("job", "plan", "--out", "plan", env=actions.secrets)
    assert endings(hosted) == [("digest", "running"), ("triage", "silent")]
    hosted.hub.finish(cancelled.run, conclusion="cancelled")
    actions.beat()
    dead = actions.request("digest")
    assert (dead.writer("open").code, dead.writer("deliver-1").code) == (0, 1)
    actions.beat()

    ended = [(message["routine"], message["status"]) for message in actions.sent]
    assert ended == [("triage", "silent"), ("digest", "interrupted"), ("digest", "interrupted")]
    assert "progress" not in logbook(hosted)


FORGERIES = {
    "is of another run": {"run_id": "20200101T000000Z-abcdef"},
    "carries text": {"text": SAID},
    "has no output": {"digest": None},
    "does not hold what the run made": {"digest": "0" * 64},
    "names a source": {"checkpoints": {"other": "1"}},
    "wrong checkpoint": {"checkpoints": {"feed": "x" * 5000}},
    "wrong ids": {"new_ids": [SAID]},
    "wrong count or cost": {"cost": -100},
    "is larger": {"errors": ["x"] * 1000},
    "is no result": {"status": "approved"},
}


@slow
def test_a_forged_product_is_refused(actions, hosted):
    names = [f"r{number}" for number in range(len(FORGERIES))]
    actions.install(**{name: {"schedule": DAILY, "sources": {"feed": FEED}, "run": SAY, **SEND} for name in names})
    beat = actions.start()
    beat.writer("open")
    for name, change in zip(names, FORGERIES.values(), strict=True):
        step = beat.body(f"run-{name}")
        forged = json.dumps(json.loads((step.folder / "product.json").read_text()) | change)
        beat.upload(f"run-{name}", {"product.json": forged, "output.md": (step.folder / "output.md").read_text()})
        step.outputs["product"] = hashlib.sha256(forged.encode()).hexdigest()

    assert beat.writer("deliver-1").code == 1

    reasons = [run["reason"] for run in logbook(hosted)["runs"]]
    assert [(fault, reason) for fault, reason in zip(FORGERIES, reasons, strict=True) if fault not in reason] == []
    assert (actions.receiver.requests, "progress" in logbook(hosted)) == ([], False)
    assert SAID not in everything_in(hosted.origin)


@slow
def test_one_job_cannot_pass_as_another(actions, hosted):
    actions.install(**{name: {"schedule": DAILY, "run": SAY, **SEND} for name in ("first", "second", "third")})
    beat = actions.start()
    tickets = beat.writer("open").folder
    beat.body("run-first")
    (tickets / "run-third.json").write_bytes((tickets / "run-first.json").read_bytes())
    assert "not the one that was made for it" in beat.body("run-third").log
    assert "cannot be run again" in beat.body("run-second", GITHUB_RUN_ATTEMPT="2").log
    beat.jobs["run-second"].outputs = beat.jobs["run-first"].outputs

    beat.writer("deliver-1")

    assert endings(hosted) == [("first", "done"), ("second", "interrupted"), ("third", "interrupted")]
    assert [message["routine"] for message in actions.sent] == ["first"]


@slow
def test_a_failure_is_quoted_in_its_log_and_not_in_the_state(actions, hosted):
    actions.install(digest={"run": f"{SAY} >&2; exit 3"})

    beat = actions.request("digest").through()

    assert (beat.codes["deliver-1"], endings(hosted)) == (1, [("digest", "failed")])
    assert SAID in beat.jobs["run-digest"].log
    assert SAID not in everything_in(hosted.origin)


@slow
def test_a_shared_lock_holds_across_workflow_runs(actions, hosted):
    shared = {"lock": "site", "run": SAY}
    actions.install(build=shared, hasty=shared | {"timeout": "2s"}, patient=shared | {"events": ["deploy"]})
    holder = actions.request("build")
    holder.writer("open")

    assert list(actions.request("hasty").through().jobs) == ["open"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(actions.start("repository_dispatch", action="deploy").through)
        holder.body("run-build")
        assert endings(hosted) == [("build", "running"), ("hasty", "locked")]
        holder.writer("deliver-1")
        waiting.result()

    assert endings(hosted) == [("build", "done"), ("hasty", "locked"), ("patient", "done")]


@slow
def test_an_event_is_data_and_our_own_posts_are_no_event(actions):
    actions.install(greet={"events": ["issues.opened"], "run": "cat", **SEND}, daily={"schedule": DAILY, "run": SAY})
    issue = {"title": "$(touch pwned) \ud800", "body": "::set-output name=more::true"}

    opened = actions.beat(event="issues", action="opened", issue=issue)
    closed = actions.beat(event="issues", action="closed", issue=issue)
    ours = actions.beat(event="issues", action="opened", issue={"body": "<!-- dawnpatrol:output -->"})

    assert [list(beat.jobs) for beat in (opened, closed, ours)] == [["open", "run-greet", "deliver-1"], *[["open"]] * 2]
    (message,) = actions.sent
    event = json.loads(message["text"])["event"]
    assert (event["name"], event["payload"]["issue"]["body"]) == ("issues.opened", issue["body"])


@slow
def test_a_public_repository_runs_only_public_routines(actions, hosted):
    hosted.hub.is_private = False
    actions.install(shy={"schedule": DAILY, "run": SAY}, news={"schedule": DAILY, "run": SAY, "public": True})

    beat, asked = actions.beat(), actions.request("shy").through()

    assert (beat.codes, asked.codes) == ({"open": 1, "run-news": 0, "deliver-1": 0}, {"open": 2})
    assert all("shy.md lacks `public: true`" in text for text in (beat.jobs["open"].summary, asked.log))
    assert endings(hosted) == [("news", "done")]


@slow
def test_an_outdated_workflow_says_so_and_keeps_locks(actions, hosted):
    daily = {"schedule": DAILY, "run": SAY}
    actions.install(one=daily, two=daily)
    hosted.push(routine_files(two=daily | {"lock": "one"}, new=daily))

    beat = actions.beat()

    assert beat.codes == {"open": 1, "run-one": 0, "deliver-1": 0}
    assert all(text in beat.log for text in ("no job for `new`", "older than .github/routines/two.md", "two waits"))


@slow
@pytest.mark.parametrize("finisher", ["the job again", "all jobs again", "the next beat", "an event's beat"])
def test_an_output_outlasts_a_failed_download(actions, hosted, finisher):
    actions.install(digest={"schedule": DAILY, "sources": {"feed": FEED}, "run": SAY, **SEND})
    beat = actions.up_to_delivery("digest")
    hosted.hub.fail("GET", r"/artifacts/\d+/zip", 503)
    stumbled = beat.writer("deliver-1")
    hosted.hub.heal()
    hosted.hub.finish(beat.run, conclusion="failure")
    actions.laptop("runs")
    assert (stumbled.code, "503" in stumbled.log, endings(hosted)) == (1, True, [("digest", "running")])

    if finisher == "the job again":
        beat.writer("deliver-1", GITHUB_RUN_ATTEMPT="2")
    elif finisher == "all jobs again":
        beat.jobs.clear()
        beat.through()
    else:
        beat = actions.beat(timedelta(hours=12), "schedule" if finisher == "the next beat" else "fork")

    assert (set(beat.codes.values()), endings(hosted)) == ({0}, [("digest", "done")]), beat.log
    assert [message["text"] for message in actions.sent] == [f"{SAID}\n"]
    assert logbook(hosted)["progress"]["digest"]["checkpoints"] == {"feed": "1"}


@slow
def test_an_offer_that_a_later_beat_makes_is_bound_to_its_address(actions, hosted):
    mail = {"schedule": DAILY, "run": SAY, "approval": "required", **SEND}
    actions.install(mail=mail)
    beat = actions.up_to_delivery("mail")
    hosted.push(routine_files(mail=mail | {"shedule": "daily"}))
    assert beat.writer("deliver-1").code == 1
    hosted.hub.finish(beat.run, conclusion="failure")
    hosted.push(routine_files(mail=mail))

    assert SAID in actions.beat().jobs["open"].summary
    actions.secrets["HOOK"] += "/elsewhere"
    actions.approve("mail")

    assert (actions.receiver.requests, "recipients changed" in actions.last["hold"]["voided"]) == ([], True)


@slow
@pytest.mark.parametrize(("losses", "ends"), [(1, ["interrupted", "done"]), (2, ["interrupted", "interrupted"])])
def test_a_workflow_that_ends_early_gives_its_fire_back_once(actions, hosted, losses, ends):
    actions.install(digest={"schedule": DAILY, "run": SAY, **SEND})
    for _ in range(losses):
        hosted.hub.finish(actions.up_to_delivery("digest").run, conclusion="cancelled")

    actions.beat(timedelta(hours=12))

    assert ([status for _, status in endings(hosted)], len(actions.sent)) == (ends, ends.count("done"))


@slow
def test_a_parcel_that_one_workflow_run_is_sending_is_left_alone(actions):
    actions.install(mail={"events": ["release.published"], "run": SAY, **SEND})
    release = actions.up_to_delivery("mail", "release", action="published")

    with ThreadPoolExecutor() as pool, actions.first_request_hanging() as arrived:
        sending = pool.submit(release.writer, "deliver-1")
        assert arrived.wait(60)
        assert actions.beat().codes == {"open": 0}
        assert "from another machine" in actions.laptop("deliver", expect=1).stderr

    assert (sending.result().code, len(actions.receiver.requests)) == (0, 1)


@slow
def test_two_beats_that_both_found_a_parcel_due_send_it_once(actions, hosted):
    actions.install(mail={"run": SAY, **SEND})
    actions.receiver.down = True
    actions.request("mail").through()
    actions.receiver.down = False
    hosted.hub.advance(timedelta(hours=1))
    first, second = actions.start(), actions.start()
    assert [beat.writer("open").outputs["more"] for beat in (first, second)] == ["true", "true"]

    with ThreadPoolExecutor() as pool, actions.first_request_hanging() as arrived:
        sending = pool.submit(first.writer, "deliver-1")
        assert arrived.wait(60)
        second.writer("deliver-1")

    assert (sending.result().code, second.codes["deliver-1"], len(actions.sent)) == (0, 0, 1)


@slow
@pytest.mark.parametrize("is_same_clone", [True, False])
def test_a_killed_sender_blocks_its_own_clone_not_at_all_and_others_briefly(actions, hosted, is_same_clone):
    actions.install(mail={"run": SAY, **SEND})
    actions.receiver.down = True
    actions.request("mail").through()
    actions.receiver.down, clone = False, hosted.clone()

    with actions.first_request_hanging() as arrived:
        child = clone.start("deliver", env=actions.secrets)
        assert arrived.wait(60)
        child.kill()
        child.communicate()
        if is_same_clone:
            clone.run("deliver", env=actions.secrets)
        else:
            actions.beat(timedelta(minutes=3, seconds=5))

        assert [message["text"] for message in actions.sent] == [f"{SAID}\n"]


@slow
def test_an_approve_comment_leaves_retries_and_other_fires_to_the_schedule(actions, hosted):
    actions.install(
        mail={"run": SAY, "approval": "required", **SEND},
        news={"run": SAY, **SEND},
        daily={"schedule": DAILY, "run": SAY, **SEND},
    )
    actions.receiver.down = True
    for name in ("mail", "news"):
        actions.request(name).through()
    actions.receiver.down = False
    hosted.hub.advance(timedelta(hours=1))

    actions.approve("mail")
    assert [message["routine"] for message in actions.sent] == ["mail"]
    actions.beat()
    assert [message["routine"] for message in actions.sent] == ["mail", "news", "daily"]


@slow
def test_a_routine_that_outlasts_its_interval_holds_up_no_other_beat(actions, hosted):
    actions.install(crawl={"schedule": "*/10 * * * *", "run": SAY}, digest={"schedule": DAILY, "run": SAY, **SEND})
    actions.beat()
    hosted.hub.advance(timedelta(hours=18, minutes=45))
    crawling = actions.start()
    assert "run-digest" not in crawling.writer("open").outputs["tickets"]

    later = actions.beat(timedelta(minutes=20))

    assert (list(later.jobs), len(actions.sent)) == (["open", "run-digest", "deliver-1"], 2)
    assert "crawl waits" in later.log


@slow
def test_an_approve_comment_takes_an_events_chain_to_its_end(actions):
    on_release = {"events": ["release.published"]}
    actions.install(
        draft=on_release | {"run": SAY, "approval": "required"},
        send=on_release | {"after": "draft", "run": 'tr a-z A-Z <"$DAWNPATROL_UPSTREAM"', **SEND},
    )
    released, waiting = actions.beat(event="release", action="published"), actions.beat()
    assert (set(released.codes.values()), waiting.codes, actions.sent) == ({0}, {"open": 0}, []), released.log

    approved = actions.approve("draft")

    assert set(approved.codes.values()) == {0}, approved.log
    assert [message["text"] for message in actions.sent] == [f"{SAID.upper()}\n"]
    assert actions.beat().codes == {"open": 0}


@slow
def test_a_stage_keeps_its_fire_while_its_upstreams_artifact_cannot_be_fetched(actions, hosted):
    actions.install(draft={"run": SAY}, send={"after": "draft", "schedule": DAILY, "run": "echo Sent", **SEND})
    actions.request("draft").through()
    hosted.hub.fail("GET", "/actions/artifacts/", 503)
    assert "send waits" in actions.beat().log
    hosted.hub.heal()
    actions.beat()
    assert [message["text"] for message in actions.sent] == ["Sent\n"]


@slow
def test_subjects_share_a_job_and_a_comment_sends_one_back(actions, hosted):
    feed = f"""printf '[{{"id": "acme", "note": "%s"}}, {{"id": "bolt"}}]' "$({SAY})" """
    actions.install(
        draft={"for_each": "item", "schedule": DAILY, "sources": {"feed": feed}, "run": "cat", "approval": "required"},
        send={"after": "draft", "start": "ready", "run": 'cat "$DAWNPATROL_UPSTREAM"', **SEND},
    )
    listed = actions.beat()
    assert listed.codes == dict.fromkeys(["open", "list-draft", "deliver-1", "run-draft", "deliver-2"], 0), listed.log
    acme, bolt = (run["run_id"] for run in logbook(hosted)["runs"][1:])

    hosted.hub.advance(timedelta(seconds=30))
    hosted.hub.comment(1, f"/dawnpatrol approve {bolt}")
    decided = actions.approve(f'{acme} --reject --reason "Shorter, please."')

    assert set(decided.codes.values()) == {0}, decided.log
    assert [message["subject"] for message in actions.sent] == ["bolt"]
    (revised,) = (run for run in logbook(hosted)["runs"] if run.get("revises") == acme)
    (artifact,) = (artifact for artifact in decided.run.artifacts if artifact.id == revised["artifact"])
    given = json.loads((decided.jobs[artifact.name].folder / f"{revised['run_id']}.output.md").read_text())
    assert (given["feedback"], given["items"][0]["note"]) == ("Shorter, please.", SAID)
    assert SAID not in everything_in(hosted.origin)
