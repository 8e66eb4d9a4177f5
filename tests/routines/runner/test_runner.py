"""How a run ends, and what it leaves on the record."""

import json
import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.processes import is_running, wait_for
from tests.support.routines import everything_in, output_of

HOOK = [{"webhook": "${HOOK}"}]
CONFIG = ".github/dawnpatrol.yml"
slow = pytest.mark.slow


def spending(dollars):
    return {"command": f"echo Said; echo '{json.dumps({'cost_usd': dollars})}'", "sandbox": False}


def test_every_ending_is_reported_once_and_only_news_is_delivered(routines):
    routines.project.write({CONFIG: "report_to: ${HOOK}/ends"})
    endings = {
        "quiet": ({"run": r"printf ' \n SILENT \n'"}, "silent"),
        "nearly": ({"run": "echo SILENT."}, "done"),
        "gated": ({"when": "exit 1", "run": "echo x"}, "skipped"),
        "bad-gate": ({"when": "exit 2", "run": "echo x"}, "failed"),
        "broken": ({"run": "echo half; echo no disk >&2; exit 3"}, "failed"),
        "judged": ({"run": "echo x", "check": "echo too short; exit 1"}, "failed"),
        "meddled": ({"run": "echo x", "check": 'rm -f "$DAWNPATROL_OUTPUT"'}, "failed"),
        "late": ({"run": "echo half; sleep 60", "timeout": "0.5s"}, "timed-out"),
        "held": ({"run": "echo x", "approval": "required", "check": "echo approved"}, "awaiting-approval"),
    }
    for name, (keys, _) in endings.items():
        routines.write(name, events=["go"], deliver=HOOK, **keys)

    runs = {run["routine"]: run for run in routines.do("tick", "--event", "go", expect=1)["runs"]}
    assert {name: run["status"] for name, run in runs.items()} == {name: end for name, (_, end) in endings.items()}
    assert [output_of(runs[name]) for name in ("broken", "late", "meddled")] == ["half\n", "half\n", "x\n"]
    assert "exited with 3. It said: no disk" in runs["broken"]["errors"][0]
    assert "too short" in runs["judged"]["errors"][0]
    assert all(run["cost"] is None and run["ended_at"] for run in runs.values())

    routines.do("deliver")
    ends = [(message["run_id"], message["status"]) for message in routines.sent if message["type"] == "end"]
    assert sorted(ends) == sorted((run["run_id"], run["status"]) for run in runs.values())
    assert [message["text"] for message in routines.sent if message["type"] == "output"] == ["SILENT.\n"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=slow)])
def test_a_stopped_run_ends_once_and_its_body_goes_with_it(routines, stop):
    routines.project.write({CONFIG: "report_to: ${HOOK}"})
    sources = {"mail": routines.source("mail", 1, checkpoint="m1")}
    routines.write("digest", sources=sources, run="test -e pid || { echo $$ > pid; sleep 100; }; cat")
    runner = routines.project.start("run", "digest")
    body = int(wait_for(routines.project.path / "pid"))
    assert [run["status"] for run in routines.do("runs")["runs"]] == ["running"]
    runner.send_signal(stop)
    runner.communicate()

    assert [run["status"] for run in routines.do("runs")["runs"]] == ["interrupted"]
    assert not is_running(body)
    assert routines.run("digest")["items"] == 1
    assert routines.trace() == ["mail@", "digest.run"] * 2
    assert [message["status"] for message in routines.sent] == ["interrupted", "done"]


def test_commands_see_only_what_env_names_and_secrets_stay_out_of_state(routines):
    env = {"MINE": "my-own-value-123", "OTHER": "not-for-it", "LC_TIME": "C", "GITHUB_TOKEN": "ghs_" + "a" * 36}
    url = routines.receiver.url + "/literal-credential"
    routines.receiver.down = True
    source = {"run": 'echo "refused $MINE" >&2; exit 4'}
    routines.write("look", env=["MINE"], sources={"api": source}, run="pwd; env", deliver=[{"webhook": url}])
    (routines.project.path / "deep").mkdir()

    run = routines.project.at(routines.project.path / "deep").run("run", "look", "--json", env=env, expect=1).json
    folder, *lines = output_of(run).splitlines()
    names = {line.partition("=")[0] for line in lines if not line.startswith("DAWNPATROL_")}
    assert folder == str(routines.project.path)
    assert names - {"PWD", "LANG", "SHLVL", "OLDPWD", "_"} == {"PATH", "HOME", "LC_TIME", "MINE"}
    stored = everything_in(routines.project)
    assert "exited with 4" in stored and env["MINE"] not in stored and "literal-credential" not in stored


@slow
def test_a_failed_delivery_backs_off_is_bounded_and_keeps_its_key(routines):
    routines.write("digest", run="echo News", deliver=HOOK)
    routines.receiver.down = True
    start = datetime.now(UTC)
    assert routines.run("digest", expect=1)["delivery"] == "delivery-failed"
    assert routines.do("tick")["retried"] == []

    for day in range(1, 12):
        routines.do("tick", at=start + timedelta(days=day), expect=1 if day < 10 else 0)
    assert len(routines.receiver.requests) == 10
    routines.receiver.down = False
    assert routines.do("deliver")["runs"][0]["delivery"] == "delivered"
    assert len({request.headers["Idempotency-Key"] for request in routines.receiver.requests}) == 1
    assert (routines.trace(), routines.texts) == (["digest.run"], ["News\n"])


@slow
def test_a_corrected_address_gets_what_waited_but_not_what_was_approved_for_another(routines):
    wrong = [{"webhook": routines.receiver.url + "/wrong"}]
    routines.write("digest", run="echo News", deliver=wrong)
    routines.write("post", run="echo Secret", approval="required", deliver=HOOK)
    routines.receiver.fail(404)
    routines.run("digest", expect=1)
    routines.run("post")
    routines.do("approve", "post")
    routines.write("digest", deliver=HOOK)

    runs = routines.do("deliver", env={"HOOK": routines.receiver.url + "/elsewhere"}, expect=1)["runs"]
    assert routines.texts == ["News\n"] and "recipients changed" in runs[1]["approval"]["voided"]


@slow
def test_an_output_can_be_rejected_and_one_that_nobody_answers_expires(routines):
    routines.write("post", run="echo News", approval="required", deliver=HOOK)
    forgotten, regretted = routines.run("post"), routines.run("post")
    routines.do("approve", "post")
    assert routines.do("approve", "post", "--reject")["run_id"] == regretted["run_id"]
    assert "was rejected" in routines.do("approve", regretted["run_id"], expect=1)["errors"][0]

    assert routines.do("approve", at=datetime.now(UTC) + timedelta(days=31))["runs"] == []
    assert "30 days" in routines.record(forgotten)["withdrawn"] and output_of(forgotten) == "News\n"
    routines.do("deliver")
    assert routines.receiver.requests == []


@slow
def test_routines_share_a_lock_by_name(routines):
    routines.write("one", lock="db", run="echo in > entered; until test -e leave; do sleep 0.02; done")
    routines.write("two", lock="db", run="true")
    routines.write("three", run="true")
    first = routines.project.start("run", "one")
    wait_for(routines.project.path / "entered")
    assert [routines.run(name)["status"] for name in ("two", "three")] == ["locked", "done"]
    routines.project.write({"leave": ""})
    first.communicate()
    assert sorted(run["status"] for run in routines.do("runs")["runs"]) == ["done", "done", "locked"]


@slow
def test_runs_of_different_routines_at_once_all_reach_the_record(routines):
    names = [f"r{number}" for number in range(6)]
    for name in names:
        routines.write(name, run=f"echo {name}", deliver=HOOK)
    children = [routines.project.start("run", name) for name in names]
    assert [(child.communicate()[1], child.returncode) for child in children] == [("", 0)] * 6
    assert sorted(routines.texts) == [f"{name}\n" for name in names]
    assert {run["delivery"] for run in routines.do("runs")["runs"]} == {"delivered"}


@slow
def test_an_agent_is_not_paid_past_its_budget_or_for_nothing(routines):
    routines.write("ask", "Sum up.", agent=spending(0.6), max_cost_per_day=1, sources={"mail": routines.source("mail")})
    assert routines.run("ask")["status"] == "skipped"
    for item in (1, 2):
        routines.source("mail", item)
        run = routines.run("ask")
        assert (run["status"], run["cost"], run["agent"], run["attempts"]) == ("done", 0.6, "command", 1)

    routines.source("mail", 3)
    assert "max_cost_per_day" in routines.run("ask", expect=1)["reason"]
    assert routines.run("ask", at=datetime.now(UTC) + timedelta(hours=25))["items"] == 1


@slow
def test_attempts_can_be_capped(routines):
    routines.write("poll", run="true", max_attempts_per_day=1)
    routines.run("poll")
    assert "max_attempts_per_day" in routines.run("poll", expect=1)["reason"]
    assert routines.trace() == ["poll.run"]


def test_a_source_that_hangs_or_prints_nonsense_is_named_and_the_rest_are_read(routines):
    commands = {
        "hangs": "sleep 60",
        "prose": "echo hello",
        "shape": "echo '{}'",
        "mute": "true",
        "absent": "./gone.sh",
    }
    sources = {
        name: {"run": command, "timeout": "0.5s" if name == "hangs" else "1m"} for name, command in commands.items()
    }
    sources["leaky"] = """echo "{\\"items\\": [], \\"checkpoint\\": \\"$API_TOKEN\\"}" """
    sources["windows"] = r"""printf '\357\273\277{"items": ["\\ud83d \303\251", {"id": 0}]}\r\n'"""
    routines.write("digest", sources=sources, run="cat", env="API_TOKEN")

    run = routines.run("digest", env={"API_TOKEN": "0123456789abcdef"})
    given = json.loads(output_of(run))
    assert sorted(given["missing"]) == sorted([*commands, "leaky"]) and len(given["items"]) == 2
    assert all(any(f"`{name}`" in error for error in run["errors"]) for name in given["missing"])


def test_a_blind_run_that_prints_nothing_fails(routines):
    routines.write("digest", sources={"news": "exit 3"}, run="true", deliver="${HOOK}")
    run = routines.run("digest", expect=1)
    assert (run["status"], routines.sent) == ("failed", [])
    assert "`news` could not be read" in run["reason"]


def test_an_endless_source_or_body_is_stopped_at_the_limit_on_output(routines):
    routines.write("flood", sources={"news": "yes"}, run="yes", timeout="20s")
    run = routines.run("flood", expect=1)
    assert run["status"] == "failed"
    assert ["printed over 8 MB, and was stopped" in error for error in run["errors"]] == [True, True]


def test_with_github_state_is_shared_and_outputs_are_not(hosted):
    source = """echo "{\\"items\\": [{\\"id\\": \\"private-id\\"}], \\"checkpoint\\": \\"x$CHECKPOINT\\"}" """
    body = "grep -c private-id; cat ../words; cat ../words >&2; test -e ../fine"
    hosted.push({".github/routines/digest.md": f"---\nsources: {{mail: '{source}'}}\nrun: {body}\n---\n"})
    runs = []
    for files in ({}, {"../fine": ""}, {"../fine": ""}):
        clone = hosted.clone()
        clone.write({"../words": "private words: It said: private words"} | files)
        runs.append(clone.run("run", "digest", "--json", expect=None).json)

    assert [(run["status"], output_of(run)[0]) for run in runs] == [("failed", "1"), ("done", "1"), ("done", "0")]
    assert "private words" in runs[0]["errors"][0] and "private words" in Path(runs[0]["log"]).read_text()
    assert "private words" not in everything_in(hosted.origin)
    logbook = hosted.origin.git("show", "dawnpatrol/state:logbook.json")
    assert '"xx"' in logbook and "private-id" not in logbook and hosted.hub.requests == []


@slow
def test_two_machines_that_overlap_handle_an_item_once(hosted, routines):
    body = "test -e fast || { echo in > entered; until test -e leave; do sleep 0.02; done; }; echo News"
    routines.write("digest", sources={"mail": routines.source("mail", 1)}, run=body, deliver=HOOK)
    hosted.push()
    one, two = hosted.clone(), hosted.clone()
    first = one.start("run", "digest", "--json")
    wait_for(one.path / "entered")
    two.write({"fast": ""})
    assert two.run("run", "digest", "--json").status == "done"
    one.write({"leave": ""})
    assert (json.loads(first.communicate()[0])["status"], routines.texts) == ("locked", ["News\n"])


@slow
def test_a_run_that_cannot_reach_the_state_is_ended_by_the_next_command(hosted, routines):
    away = hosted.origin.path.with_name("away.git")
    routines.write("digest", run=f"mv {hosted.origin.path} {away}; echo News", deliver=HOOK)
    hosted.push()
    clone = hosted.clone()
    assert "origin" in clone.run("run", "digest", expect=1).stderr
    away.rename(hosted.origin.path)

    (run,) = clone.run("runs", "--json").json["runs"]
    assert (run["status"], run["delivery"], routines.texts) == ("done", "delivered", ["News\n"])


@pytest.mark.parametrize(("content", "said"), [('{"version": 99}', "too new"), ("{", "damaged")])
def test_a_newer_or_damaged_logbook_is_left_as_it_is(routines, content, said):
    project = routines.project
    commit = project.shell(
        f"printf '100644 blob %s\\tlogbook.json\\n' $(echo '{content}' | git hash-object -w --stdin) "
        "| git mktree | xargs git commit-tree -m State"
    ).stdout.strip()
    project.git("update-ref", "refs/dawnpatrol/local", commit)
    routines.write("digest", run="true")
    assert said in routines.run("digest", expect=1)["errors"][0]
    assert (project.git("rev-parse", "refs/dawnpatrol/local"), routines.trace()) == (commit, [])


def test_output_with_nuls_is_not_taken_for_utf_16(routines):
    routines.write("a", run=r"printf 'a\000file'")
    saved = routines.project.run("run", "a", "--json").json["output"]
    assert (routines.project.path / saved).read_bytes() == b"a\0file"
