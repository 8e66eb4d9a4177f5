"""`loop` and `tasks`. Waits are skipped by moving the clock, except where a test must catch a live loop."""

import json
import os
import pty
import random
import signal
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from gateways.errors import UsageError
from routines.loop.intervals import clean_step, due_run_of, fixed_timetable, jitter_of
from routines.loop.pacing import LoopLineFilter, PaceRequest
from routines.loop.parse_action import action_for
from state.config.catalog import load_catalog
from state.config.project import Config
from state.models.task import LoopTask, TaskAction
from tests.support.launchers import COMMAND
from tests.support.processes import is_running, wait_for
from tests.support.receiver import Receiver

NO_WAITS = {"DAWNPATROL_CLOCK_SKIPS_WAITS": "1"}
CONFIG = ".github/dawnpatrol.yml"
slow = pytest.mark.slow


def loop(project, *args, env=None, **options):
    return project.run("loop", "--json", *args, env=NO_WAITS | (env or {}), **options)


def later(**span):
    return {"DAWNPATROL_CLOCK_OFFSET": str(timedelta(**span).total_seconds())}


def outputs(result):
    return [Path(run["output"]).read_text() for run in result.json["runs"]]


def statuses(result):
    return [run["status"] for run in result.json["runs"]]


def endings(result):
    return [task["ended"] for task in result.json["tasks"]]


def tasks(project, **options):
    return project.run("tasks", "--json", **options).json["tasks"]


def script_agent(project, *replies, config=""):
    """Gives these replies in turn, and keeps its briefs in the folder that is returned."""
    folder = project.path.parent / "agent"
    folder.mkdir()
    for number, reply in enumerate(replies, start=1):
        (folder / f"reply{number}").write_text(reply)
    (folder / "run").write_text(
        f"cd {folder}; echo >> calls; n=$(($(wc -l < calls))); cat > brief$n; [ -f then$n ] && . ./then$n; cat reply$n"
    )
    project.write({CONFIG: f"agent: {{command: sh {folder}/run, sandbox: false}}\n{config}"})
    return folder


@pytest.fixture
def start(project):
    """A live loop on the real clock."""
    children = []

    def started(*args, where=project, until=None):
        children.append(child := where.start("loop", *args))
        while until and until not in (line := child.stdout.readline()):
            assert line, child.stderr.read()
        return child

    yield started
    for child in children:
        child.terminate()
        child.communicate()


def stop(child, number=signal.SIGTERM):
    child.send_signal(number)
    return child.communicate(timeout=60)


def test_a_command_repeats_with_a_rounded_interval_and_one_jitter(project):
    project.write({"sub/here": "in sub\n"})
    result = loop(project.at(project.path / "sub"), "7m", 'cat here; echo "$MINE"', "--max-runs", 3, env={"MINE": "x"})
    (task,) = result.json["tasks"]
    assert result.stderr.startswith(f"Task {task['id']}: the command `cat here")
    assert "7m is rounded to 6m" in result.stderr
    assert outputs(result) == ["in sub\nx\n"] * 3
    assert result.stderr.count("in sub\nx\n") == 3
    due = [datetime.fromisoformat(run["due_at"]) for run in result.json["runs"]]
    assert due[0] == datetime.fromisoformat(task["created_at"])
    assert [(b - a).total_seconds() for a, b in pairwise(due)] == [360 + task["jitter"], 360]
    assert (result.status, task["ended"]) == ("done", "max-runs")


def test_an_agent_paces_itself_and_its_line_goes_to_nobody(project):
    replies = ["SILENT\nLOOP: 10s it builds", "Half way.\n\n`LOOP: 3h, all is quiet`", "Built.\nLOOP: done it is green"]
    with Receiver() as receiver:
        folder = script_agent(project, *replies, config=f"report_to: {receiver.url}\n")
        project.write({".github/routines/build.md": f"---\ndeliver: {receiver.url}\n---\nWatch the build."})
        result = loop(project, "build")
    assert statuses(result) == ["silent", "done", "done"]
    assert "LOOP: done" in (folder / "brief1").read_text()
    assert [line.partition("] ")[2][:10] for line in result.stderr.splitlines() if "next in" in line] == [
        "next in 1m",
        "next in 1h",
    ]
    assert "it builds (it asked for 10s)" in result.stderr
    assert result.json["tasks"][0]["reason"] == "It is done: it is green"
    sent = [request.json for request in receiver.requests]
    assert [message["text"] for message in sent if message["type"] == "output"] == ["Half way.\n", "Built.\n"]
    assert [message["status"] for message in sent if message["type"] == "end"] == statuses(result)


def test_ctrl_c_mid_run_leaves_a_record_no_child_and_a_task_to_resume(project, start):
    child = start("10m", "--run", "if [ ! -f pid ]; then sleep 600 & echo $! > pid; wait; fi; echo again", "--json")
    pid = int(wait_for(project.path / "pid"))
    stdout, stderr = stop(child, signal.SIGINT)
    (task,) = json.loads(stdout)["tasks"]
    assert (child.returncode, json.loads(stdout)["status"]) == (130, "interrupted")
    assert f"dawnpatrol loop --resume {task['id']}" in stderr
    assert not is_running(pid)
    (run,) = json.loads(project.git("show", "refs/dawnpatrol/local:logbook.json"))["runs"]
    assert run["status"] == "interrupted"
    assert outputs(loop(project, "--resume", "--max-runs", 1)) == ["again\n"]


def test_a_live_task_is_listed_is_not_resumed_twice_and_can_be_cancelled(project, start):
    child = start("1h", "echo", "hello", until="next at")
    (task,) = tasks(project)
    assert (task["task"], task["held"], task["fires"], task["spent"]) == ("echo hello", True, 1, None)
    created, following, expiry = (datetime.fromisoformat(task[f"{k}_at"]) for k in ("created", "next", "expires"))
    assert (following - created, expiry - created) == (timedelta(hours=1, seconds=task["jitter"]), timedelta(days=7))
    assert loop(project, "--resume").json["tasks"] == []
    assert tasks_after_cancel(project, task["id"]) == []
    assert "It was cancelled" in child.communicate(timeout=60)[0]
    assert child.returncode == 0


def tasks_after_cancel(project, task_id):
    return project.run("tasks", "--cancel", task_id, "--json").json["tasks"]


def test_a_watchers_lines_are_bounded_data_and_its_exit_is_reported(project):
    # The first fire lets the flood go, and lasts until all of it is printed.
    watcher = (
        "echo '$(touch hacked)'; until [ -f go ]; do sleep 0.05; done;"
        "seq 100000; head -c 5000000 /dev/zero | tr '\\0' x; echo; touch flooded; echo broke >&2; exit 3"
    )
    body = "touch go; until [ -f flooded ]; do sleep 0.05; done; cat"
    result = project.run("loop", "60s", "--watch", watcher, "--run", body, "--json", expect=1)
    first, second = (json.loads(text)["event"]["payload"] for text in outputs(result))
    assert first == {"lines": ["$(touch hacked)"], "dropped": 0}
    assert not (project.path / "hacked").exists()
    assert (len(second["lines"]), second["dropped"]) == (200, 100001 - 200)
    assert second["lines"][-2:] == ["100000", "x" * 999 + "…"]
    assert result.json["tasks"][0]["reason"] == "The --watch command exited with 3. It said: broke"


def test_until_is_checked_after_each_fire_and_before_the_first(project):
    args = ("1m", "--run", "echo >> count", "--until", 'test "$(cat count | wc -l)" -ge 2')
    first, again = loop(project, *args), loop(project, *args)
    assert (len(first.json["runs"]), endings(first)) == (2, ["goal"])
    assert (again.json["runs"], endings(again)) == ([], ["goal"])


def test_a_reminder_is_text_and_rings(project):
    ours, theirs = pty.openpty()
    argv = [*COMMAND, "loop", "--once", "40m", "touch x; it's $(touch y)", "--json"]
    done = subprocess.run(argv, cwd=project.path, env=project.env | NO_WAITS, stdout=subprocess.PIPE, stderr=theirs)
    shown = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert "\a" in shown
    assert "Reminder: touch x; it's $(touch y)" in shown
    report = json.loads(done.stdout)
    (task,), (run,) = report["tasks"], report["runs"]
    assert datetime.fromisoformat(run["started_at"]) - datetime.fromisoformat(task["created_at"]) >= timedelta(
        minutes=40
    )
    assert (run["agent"], project.git("status", "--porcelain")) == (None, "")


@slow
def test_a_command_that_names_no_delay_is_paced_by_its_output(project):
    command = "echo >> n; n=$(($(wc -l < n))); echo $((n / 9)); [ $n -lt 10 ] || echo 'LOOP: done enough'"
    result = loop(project, "--run", command)
    said = [line.partition("next in ")[2] for line in result.stderr.splitlines() if "next in" in line]
    assert [line.partition(",")[0] for line in said] == ["1m", "2m", "4m", "8m", "16m", "32m", "1h", "1h", "1m"]
    assert said[1].endswith("the output did not change")
    assert said[-1].endswith("the output changed")
    assert endings(result) == ["done"]


@slow
def test_a_task_expires_after_seven_days(project):
    result = loop(project, "1d", "true")
    assert (statuses(result), endings(result), tasks(project)) == (["done"] * 7, ["expired"], [])


@slow
def test_resume_restores_several_collapses_missed_fires_and_drops_the_expired(project, start):
    for args in (("1h", "echo hourly"), ("--once", "2h", "tea"), ("1d", "echo daily")):
        stop(start(*args, until="It runs at" if "tea" in args else "next at"))
    hourly, tea, daily = sorted(tasks(project), key=lambda task: task["seconds"])
    assert not any(task["held"] for task in (hourly, tea, daily))
    assert project.run("tasks").stdout.count(" stopped ") == 3 + 1
    result = loop(project, "--resume", hourly["id"], tea["id"], "--max-runs", 1, env=later(hours=5, minutes=40))
    assert {run["task"]: run["missed"] for run in result.json["runs"]} == {hourly["id"]: 4, tea["id"]: 0}
    assert "Reminder for " in result.stderr
    expired = loop(project, "--resume", env=later(days=8))
    assert (expired.json["runs"], tasks(project)) == ([], [])
    assert f"Task {daily['id']} has expired" in expired.stderr


@slow
def test_loop_md_is_read_anew_and_cut_and_a_broken_config_costs_one_fire(project):
    folder = script_agent(project, "one", "two")
    good, path = (project.path / CONFIG).read_text(), project.path
    project.write(
        {".github/loop.md": "\ufeffFirst order.\r\n".encode("utf-16-le"), "long": "é" * 12_500 + "BEYOND", "ok": good}
    )
    (folder / "then1").write_text(f"cp {path}/long {path}/.github/loop.md; echo 'agnt: 1' > {path}/{CONFIG}")
    mend = f"echo >> checks; [ $(wc -l < checks) -lt 4 ] || cp ok {CONFIG}; false"
    result = loop(project, "10m", "--max-runs", 3, "--until", mend, expect=1)
    assert outputs(result) == ["one", "two"]
    (error,) = result.json["errors"]
    assert "agnt" in error
    assert (folder / "brief1").read_text().startswith("First order.\n")
    second = (folder / "brief2").read_text()
    assert (second.count("é"), "BEYOND" in second) == (12_500, False)
    assert "only the first 25,000 are used" in result.stderr
    assert "The goal of --until was not reached" in result.json["tasks"][0]["reason"]


@slow
def test_without_loop_md_it_is_triage(project):
    project.commit({CONFIG: "issues: issues.json\n", "issues.json": '[{"number": 1, "title": "Add a dark theme"}]'})
    result = loop(project, "--max-runs", 2)
    assert [(run["routine"], run["status"]) for run in result.json["runs"]] == [
        ("triage", "done"),
        ("triage", "silent"),
    ]
    assert "Add a dark theme" in result.stderr


@slow
def test_skills_get_their_arguments_and_max_cost_stops_the_loop(project):
    folder = script_agent(project, *['Seen.\nLOOP: 5m wait\n{"cost_usd": 0.4}'] * 4)
    project.write(
        {
            ".claude/skills/review/SKILL.md": "---\nname: review\n---\nReview PR $ARGUMENTS now.",
            ".claude/commands/tidy.md": "Tidy up.",
        }
    )
    result = loop(project, "/review", r"12 \1", "--max-cost", 1)
    assert (outputs(result), endings(result), result.json["tasks"][0]["spent"]) == (["Seen.\n"] * 3, ["max-cost"], 1.2)
    brief = (folder / "brief1").read_text()
    assert r"Review PR 12 \1 now." in brief
    assert "name: review" not in brief
    book = json.loads(project.git("show", "refs/dawnpatrol/local:logbook.json"))
    assert [run["granted"] for run in book["runs"]] == [1, 0.6, 0.2]
    loop(project, "--once", "1m", "/tidy docs")
    assert "Tidy up.\n\nArguments: docs" in (folder / "brief4").read_text()


@slow
def test_a_task_over_its_days_budget_is_told_what_it_can_do(project):
    script_agent(project, 'Seen.\n{"cost_usd": 11}')
    result = loop(project, "5m", "look at the build", "--max-runs", 2, expect=1)
    assert "Wait, or make it a routine in .github/routines/" in result.json["runs"][1]["reason"]


@slow
def test_a_paid_run_that_is_killed_counts_against_max_cost(project, start):
    folder = script_agent(project, "never")
    (folder / "then1").write_text("echo $$ > pid; sleep 600")
    child = start("5m", "look at the build", "--max-cost", 1)
    pid = int(wait_for(folder / "pid"))
    stop(child, signal.SIGKILL)
    result = loop(project, "--resume")
    assert (result.json["runs"], endings(result), result.json["tasks"][0]["spent"]) == ([], ["max-cost"], 1)
    assert not is_running(pid)


@slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_the_watcher_ends_with_its_loop(project, start, number):
    child = start("--watch", "sleep 600 & echo $! > pid; wait", "--run", "true")
    pid = int(wait_for(project.path / "pid"))
    stderr = stop(child, number)[1]
    if number != signal.SIGKILL:
        assert (child.returncode, "--resume" in stderr, is_running(pid)) == (130, True, False)
    assert [(task["held"], task["fires"]) for task in tasks(project)] == [(False, 0)]
    assert not is_running(pid)


@slow
def test_a_fire_waits_for_the_routines_lock_and_a_time_out_applies(project, start):
    body = "if [ ! -f busy ]; then echo yes > busy; until [ -f free ]; do sleep 0.05; done; else sleep 600; fi"
    project.write({".github/routines/job.md": f"---\nrun: {json.dumps(body)}\n---\n"})
    holder = project.start("run", "job")
    wait_for(project.path / "busy")
    skipping = project.at(project.path)
    skipping.env |= NO_WAITS
    child = start("1h", "job", "--timeout", "1s", "--max-runs", 1, where=skipping, until="Another run holds the lock")
    project.write({"free": "yes"})
    holder.communicate(timeout=60)
    child.communicate(timeout=60)
    assert statuses(project.run("runs", "--json")) == ["timed-out", "done"]
    assert child.returncode == 1


@slow
def test_a_failed_report_is_retried_at_the_next_fire(project):
    with Receiver() as receiver:
        receiver.fail(503)
        project.write({CONFIG: f"report_to: {receiver.url}\n"})
        result = loop(project, "5m", "true", "--max-runs", 2)
    arrived = [request.json["run_id"] for request in receiver.requests if request.status == 200]
    assert arrived == [run["run_id"] for run in result.json["runs"]]


@slow
def test_on_github_commands_stay_local_and_runs_still_shows_them(hosted, start):
    clone = hosted.clone()
    hosted.hub.requests.clear()
    loop(clone, "1m", "echo private", "--max-runs", 1, env={"GITHUB_TOKEN": ""})
    child = start("1m", "--run", "echo $$ > pid; sleep 600", where=clone)
    pid = int(wait_for(clone.path / "pid"))
    stop(child, signal.SIGKILL)
    assert (hosted.hub.requests, list(hosted.branches)) == ([], ["main"])
    assert statuses(clone.run("runs", "--json")) == ["interrupted", "done"]
    assert not is_running(pid)
    assert statuses(clone.run("runs", "--json", "--local")) == ["interrupted", "done"]
    assert "--local" in clone.run("runs", env={"GITHUB_TOKEN": ""}, expect=2).stderr
    clone.write({".github/routines/named.md": "---\nrun: echo hi\npublic: true\n---\n", CONFIG: "report_to: issue\n"})
    (run,) = loop(clone, "--once", "1s", "--run", "true").json["runs"]
    assert ([parcel["state"] for parcel in run["deliveries"]], list(hosted.branches)) == (["delivered"], ["main"])
    (run,) = loop(clone, "--once", "1s", "named").json["runs"]
    assert run["run_id"] in hosted.origin.git("show", "dawnpatrol/state:logbook.json")


@slow
def test_a_damaged_or_newer_task_is_kept_and_hides_no_other(project, start):
    stop(start("--once", "1h", "tea", until="It runs at"))
    project.write(
        {".git/dawnpatrol/tasks/bad.json": "{", ".git/dawnpatrol/tasks/new.json": '{"version": 99}', CONFIG: "["}
    )
    listed = project.run("tasks", "--json").json
    assert [task["task"] for task in listed["tasks"]] == ["tea"]
    assert ["--cancel bad" in listed["errors"][0], "Upgrade" in listed["errors"][1]] == [True, True]
    assert len(project.run("tasks", "--cancel", "bad", "--json").json["errors"]) == 1
    assert "There is no task" in project.run("tasks", "--cancel", "../tasks/new", expect=2).stderr


@slow
@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["10", "true"], "unit"),
        (["5min", "true"], "unit"),
        (["8d", "true"], "expires after 7 days"),
        (["1m", "touch the readme"], "--run"),
        (["1m", "/missing"], ".claude/skills/missing/SKILL.md"),
        (["1m", "--prompt", "hello"], "needs an agent"),
        (["1m", "--run", "echo", "hi"], "quotes"),
        (["1m", "ls", "-l"], "quotes"),
        (["1m", ""], "empty"),
        (["1m", "--once", "5m", "x"], "--once"),
        (["1m", "triage", "--tools", "Bash"], "--tools is for a prompt"),
        (["1m", "hello", "--agent", "claude", "--tools", "Bash("], "is not a tool"),
        (["--resume", "--until", "true"], "as they were"),
        (["--resume", "abcdef"], "There is no task"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_stored(project, args, message):
    assert message in loop(project, "--max-runs", 1, *args, expect=2).stderr
    assert not list(project.path.glob(".git/dawnpatrol/tasks/*.json"))


@slow
def test_until_is_checked_while_a_watcher_is_quiet(project):
    result = loop(project, "--watch", "touch goal; sleep 600", "--run", "true", "--until", "test -e goal")
    assert (endings(result), statuses(result)) == (["goal"], [])


@slow
def test_a_misspelt_routine_is_not_paid_for_as_a_prompt(project):
    assert "Did you mean `triage`?" in loop(project, "1m", "traige", "--agent", "claude", expect=2).json["errors"][0]


@slow
def test_an_until_that_cannot_start_runs_nothing(project):
    result = loop(project, "1m", "true", "--until", "no-such-program", expect=1)
    assert (result.json["runs"], endings(result)) == ([], ["failed"])


@pytest.mark.parametrize(
    ("text", "without_agent", "with_agent"),
    [
        ("triage", "routine", "routine"),
        ("git status --short", "command", "prompt"),
        ("git log --grep 'fix the build'", "command", "prompt"),
        ("CI=1 git status | wc -l", "command", "prompt"),
        ("/bin/sh -c true", "command", "command"),
        ("/bin/sh is broken, say why", None, None),
        ("./missing.sh", None, None),
        ("find flaky tests", None, "prompt"),
        ("rm the old logs", None, "prompt"),
        ("touch base with support", None, "prompt"),
        ("test what's new", None, "prompt"),
        ("summarize open issues", None, "prompt"),
    ],
)
def test_prose_is_never_taken_for_a_command(tmp_path, text, without_agent, with_agent):
    def kind(has_agent):
        try:
            return action_for(
                [text], tmp_path, load_catalog(tmp_path, Config()), has_agent=has_agent, is_once=False
            ).kind
        except UsageError:
            return None

    assert (kind(False), kind(True)) == (without_agent, with_agent)


@pytest.mark.parametrize(
    ("text", "rest", "pace_request"),
    [
        ("a\r\nLOOP: 5m busy\r\n\r\n", "a\n", PaceRequest(300, "busy")),
        ("a\n**LOOP:** next in 20 minutes - still quiet", "a\n", PaceRequest(1200, "still quiet")),
        ("a\n```text\nLOOP: 1h30m so it goes\n```\n", "a\n", PaceRequest(5400, "so it goes")),
        ("LOOP: Done.", "SILENT\n", PaceRequest(None, "it gave no reason")),
        ("LOOP: 0m now", "SILENT\n", PaceRequest(0, "now")),
        ("The log says:\nLOOP: done\nwhich is odd.", None, None),
        ("```\nlog\nLOOP: done\n```", None, None),
        ("LOOP: 5 dogs", None, None),
    ],
)
def test_only_a_last_pacing_line_counts(text, rest, pace_request):
    line_filter = LoopLineFilter()
    assert (line_filter(text), line_filter.pace_request) == (rest or text, pace_request)


def test_odd_intervals_are_rounded():
    steps = {1: 60, 61: 120, 420: 360, 600: 600, 2700: 3600, 5400: 7200, 86400: 86400, 90000: 86400}
    assert {seconds: clean_step(seconds) for seconds in steps} == steps


def test_jitter_is_bounded_and_any_gap_gives_one_fire():
    seeded, created = random.Random(6), datetime(2026, 3, 1, tzinfo=UTC)
    for number in range(200):
        step = clean_step(seeded.choice([60, 600, 3600, 86400]))
        task = LoopTask(
            id=f"{number}", job=TaskAction(kind="command"), folder="", created_at=created, pace="fixed", seconds=step
        )
        jitter, steps = jitter_of(task), seeded.randrange(1, 50)
        assert 0 <= jitter <= min(step / 2, 1800)
        task = task.but(next_at=fixed_timetable(task).next_after(created))
        due = created + timedelta(seconds=jitter + steps * step)
        fire = due_run_of(task, due + timedelta(seconds=seeded.randrange(step)))
        assert (fire.due_at, fire.missed) == (due, steps - 1)
        assert due_run_of(task, task.next_at - timedelta(seconds=1)) is None
