"""Stories that make each command print its JSON. Each yields `(name, value)`, and expects the release's exit codes."""

import json
import signal
from datetime import UTC, datetime

from tests.support.fixing import BUGGY, CHEAT, GOOD, SOURCE, TESTS, writes
from tests.support.logs import PORT, SLUG, pytest_log
from tests.support.processes import wait_for

ISSUE = {"title": "slugify leaves a hyphen at the end", "body": f"{SLUG} fails."}


def printed(project, line, **options):
    return project.run(*line.split(), "--json", **options).json


def morning(hosted):
    hosted.hub.add_issue(**ISSUE, labels=["bug"])
    hosted.ci()
    hosted.ci(SLUG, PORT)
    clone = hosted.clone()
    yield "triage", printed(clone, "triage --max-lanes 1")
    yield "lanes", printed(clone, "lanes")
    yield "snooze", printed(clone, "snooze 1 3d")
    yield "report", printed(clone, "report")


def files(folder):
    issues = [ISSUE | {"number": 1}, ISSUE | {"number": 2, "body": "Duplicate of #1"}]
    folder.write({"ci.log": pytest_log(SLUG), "issues.json": json.dumps(issues)})
    yield "explain", printed(folder, "explain ci.log")
    yield "duplicates", printed(folder, "duplicates --issues issues.json")
    yield "triage --dry-run", printed(folder, "triage --dry-run --ci ci.log --issues issues.json")
    yield "a missing file", printed(folder, "explain missing.log", expect=2)


def approval(routines):
    source = routines.source("chat", 1, checkpoint="1")
    routines.write("draft", run="echo hi; echo log >&2", sources={"chat": source}, approval="required", deliver="$HOOK")
    yield "run", routines.run("draft")
    yield "approve", routines.do("approve")
    yield "approve NAME", routines.do("approve", "draft", "--yes")
    yield "deliver", routines.do("deliver")
    yield "webhook", routines.sent[0]


def steering(hosted):
    for title in ("The cart total is wrong", "Crash on start"):
        hosted.hub.add_issue(title, labels=["bug"])
    clone = hosted.clone()
    yield "worked", printed(clone, "triage")
    yield "unchanged", printed(clone, "triage")
    for line in ("go 1", "ignore 2", "retry 2", "join 1 2", "split 2", "pause"):
        yield line.split()[0], printed(clone, line)
    yield "paused", printed(clone, "triage")
    yield "resume", printed(clone, "resume")
    yield "no such finding", printed(clone, "go 99", expect=2)


def endings(hosted):
    hosted.ci()
    clone = hosted.clone()
    yield "empty", printed(clone, "triage")
    hosted.ci(SLUG)
    yield "dry run", printed(clone, "triage --dry-run")
    hosted.hub.actions_may_open_pulls = False
    yield "draft refused", printed(clone, "triage")
    hosted.hub.actions_may_open_pulls = True
    printed(clone, "triage")
    hosted.ci()
    yield "passed", printed(clone, "triage")
    yield "lanes --reap", printed(clone, "lanes --reap")
    hosted.hub.rerun(hosted.ci(PORT), {"test": hosted.ci().latest.jobs["test"].outcome})
    hosted.ci(PORT)
    yield "flaky", printed(clone, "triage --max-lanes 0")
    hosted.hub.fail("GET", "/actions/", 403)
    yield "degraded", printed(clone, "triage --max-lanes 0", expect=1)
    yield "runs", printed(clone, "runs")


def fixing(hosted, agent):
    hosted.push(TESTS | {SOURCE: BUGGY} | agent.will(writes(GOOD, cost=0.25)))
    hosted.ci((SLUG, "AssertionError: assert 'hello-world-' == 'hello-world'"))
    clone = hosted.clone()
    yield "triage", printed(clone, "triage")
    yield "lanes", printed(clone, "lanes")
    yield "report", printed(clone, "report --with-logs")


def jobs(hosted):
    hosted.ci(SLUG)
    clone = hosted.clone()
    outputs = clone.path.with_name("outputs")
    yield "job plan", printed(clone, "job plan --out ../plan", env={"GITHUB_OUTPUT": str(outputs)})
    yield "job publish", printed(clone, "job publish --plan ../plan --artifacts .. --digest 0 --seal 0", expect=1)


def verifying(buggy):
    for name, source, code in (("proven", GOOD, 0), ("suspect", CHEAT, 1)):
        buggy.write({SOURCE: source})
        patch = buggy.git("diff") + "\n"
        buggy.write({SOURCE: BUGGY})
        yield name, printed(buggy, f"verify --patch - --test {SLUG}", stdin=patch, expect=code)


def setting_up(hosted):
    clone = hosted.clone()
    yield "doctor", printed(clone, "doctor", expect=1)
    yield "init --diff", printed(clone, "init --yes --source . --diff")
    yield "init", printed(clone, "init --yes --source . --skill")
    clone.write({".github/dawnpatrol.yml": "no_such_key: 1\n"})
    yield "doctor with a wrong config", printed(clone, "doctor", expect=2)
    yield "wrong usage", printed(clone, "triage --no-such-flag", expect=2)
    clone.write({".github/dawnpatrol.yml": None, "broken.zip": b"PK\x03\x04broken"})
    yield "an unreadable file", printed(clone, "explain broken.zip", expect=1)


def demo(folder):
    yield "demo", printed(folder, "demo --no-drift")


def schedules(routines):
    routines.project.write({".github/dawnpatrol.yml": "report_to: $HOOK\n"})
    routines.write("collect", run="echo news", schedule="0 6 * * *", events=["push"], deliver="$HOOK")
    routines.write("draft", run="cat", schedule="0 6 * * *", after="collect", approval="required")
    routines.write("send", run="cat", schedule="0 6 * * *", after="draft")
    six, later = (datetime(2030, 1, 7, 6, minute, tzinfo=UTC) for minute in (0, 10))
    yield "tick --dry-run", routines.do("tick", "--dry-run", at=six)
    routines.receiver.down = True
    yield "tick", routines.do("tick", at=six, expect=1)
    yield "deliver fails", routines.do("deliver", at=six, expect=1)
    yield "report", routines.do("report", "--with-output", at=six)
    routines.receiver.down = False
    yield "tick retries", routines.do("tick", at=later)
    yield "end event", next(sent for sent in routines.sent if (sent["type"], sent["routine"]) == ("end", "collect"))
    yield "approve --reject", routines.do("approve", "draft", "--reject", at=later)
    yield "runs", routines.do("runs", at=later)
    routines.write("broken", no_such_key=1)
    yield "tick with a bad file", routines.do("tick", at=later, expect=2)


def routine_endings(routines):
    for name, keys, code in (
        ("silent", {"run": "echo SILENT"}, 0),
        ("skipped", {"run": "true", "when": "false"}, 0),
        ("failed", {"run": "false"}, 1),
        ("timed-out", {"run": "sleep 30", "timeout": "1s"}, 1),
    ):
        routines.write(name, **keys)
        yield name, routines.run(name, expect=code)
    agent = {"command": """echo hello; echo '{"cost_usd": 0.25}'""", "sandbox": False}
    routines.write("paid", "Say hello.", agent=agent)
    yield "an agent", routines.run("paid")
    routines.write("long", run="echo > started; sleep 30")
    child = routines.project.start("run", "long", "--json")
    wait_for(routines.project.path / "started")
    yield "locked", routines.run("long")
    yield "interrupted", _interrupted(child)


def loops(project):
    yield "loop", printed(project, "loop 1m --run date --max-runs 1 --max-cost 1")
    child = project.start("loop", "1h", "--run", "echo > started; sleep 30", "--until", "false", "--json")
    wait_for(project.path / "started")
    yield "interrupted", _interrupted(child)
    listed = printed(project, "tasks")
    yield "tasks", listed
    yield "tasks --cancel", printed(project, f"tasks --cancel {listed['tasks'][0]['id']}")
    yield "failed", printed(project, "loop 1m --run false --max-runs 1", expect=1)


def _interrupted(child):
    child.send_signal(signal.SIGINT)
    stdout, stderr = child.communicate(timeout=60)
    assert child.returncode == 130, stderr
    return json.loads(stdout)


QUICK = (files, approval)
SLOW = (morning, steering, endings, fixing, jobs, verifying, setting_up, demo, schedules, routine_endings, loops)
