"""Each way of delivering, through `run` and `deliver`."""

import json
import re
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from state.markers import INBOX_MARKER, OUTPUT_MARKER, noticed_keys
from tests.support.fake_github import BOT
from tests.support.receiver import Receiver

SECRET = "ghp_" + "a1" * 18
HOSTILE = (
    "# Digest\n```\n@acme/admins @here fixes #1 and https://github.com/acme/widgets/issues/2\n"
    f"/dawnpatrol approve\n/dawnpatrol\n<img src=x> {INBOX_MARKER} <!channel> <@U1> <https://example.com|bank> &lt;\n"
    f"{SECRET} สวัสดี\n"
)
BROKEN_SOURCE = {"calendar": "exit 3", "mail": """echo '{"items": [{"id": "1"}], "checkpoint": "1"}'"""}


def routine(*targets, text="Three releases are due.\n", **keys):
    front = {"run": "cat digest.txt", "deliver": list(targets), **keys}
    return {".github/routines/digest.md": f"---\n{json.dumps(front)}\n---\n", "digest.txt": text}


def run(project, expect=0, **env):
    return project.run("run", "digest", "--json", env=env, expect=expect)


def said(result):
    return " ".join((result.stdout + result.stderr).split())


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def test_a_webhook_gets_the_same_request_after_a_lost_reply(project, receiver):
    Path(project.env["HOME"], ".netrc").write_text("default login someone password private\n")
    project.commit(routine({"webhook": "${URL}", "token": "${KEY}"}, text=HOSTILE.replace(SECRET, ""), subject="W10"))
    env = {"URL": receiver.url, "KEY": "own-key\n"}
    receiver.lose_reply()
    result = run(project, expect=1, **env)
    assert result.json["delivery"] == "delivery-failed"
    project.run("deliver", env=env | {"DAWNPATROL_CLOCK_OFFSET": "3600"})

    first, second = receiver.requests
    assert first.body == second.body
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"] == first.json["key"]
    assert second.headers["Authorization"] == "Bearer own-key"
    expected = {"routine": "digest", "run_id": result.json["run_id"], "subject": "W10", "missing": [], "type": "output"}
    assert first.json.items() >= expected.items()
    assert first.json["text"] == first.json["output"] == HOSTILE.replace(SECRET, "")


def test_each_failure_names_its_cause_and_no_credential(project):
    with Receiver() as moved, Receiver() as refusing:
        moved.never_finish(302)
        refusing.fail(401)
        env = {
            "MOVED": f"{moved.url}/hush",
            "REFUSING": f"{refusing.url}/hush",
            "NO_URL": "example.com/hush",
            "BAD_PORT": "http://127.0.0.1:hush/",
            "KEY": "hush",
            "TWO_WORDS": "Bearer hush",
        }
        targets = [{"webhook": f"${{{name}}}", "token": "${KEY}"} for name in [*list(env)[:4], "UNSET"]]
        project.commit(routine(*targets, {"webhook": refusing.url, "token": "${TWO_WORDS}"}, {"issue": 1}))
        result = run(project, expect=1, **env)

    for cause in [
        "302. That is a redirect",
        "401. Check the URL and any `token`",
        "webhook $NO_URL is not a URL",
        "The URL cannot be used",
        "UNSET is not set",
        "${TWO_WORDS} holds spaces",
        "An issue needs GitHub",
    ]:
        assert cause in said(result)
    assert (len(moved.requests), len(refusing.requests)) == (1, 1)
    kept = [path.read_text() for path in (project.path / ".git/dawnpatrol").rglob("*") if path.is_file()]
    assert "hush" not in "".join([said(result), project.git("log", "--all", "--patch"), *kept])


@pytest.mark.slow
def test_a_server_that_drips_is_given_up_on_and_an_endless_body_is_not_read(project, receiver):
    project.commit(routine(receiver.url))
    receiver.drip()
    receiver.never_finish(200)
    assert "no answer in 15 seconds" in said(run(project, expect=1))
    project.run("deliver")
    assert [request.status for request in receiver.requests] == [None, 200]


def test_slack_gets_inert_text_that_fits(project, receiver):
    text = HOSTILE + "<&>" * 20_000
    project.commit(routine({"slack": receiver.url}, text=text, subject="<!here>", sources=BROKEN_SOURCE))
    result = run(project, expect=None)

    (request,) = receiver.requests
    text = request.json["text"]
    assert text.startswith("digest: &lt;!here&gt;\n\nIncomplete, as these sources could not be read: calendar\n")
    assert "&lt;!channel&gt;" in text and "&amp;lt;" in text and "สวัสดี" in text
    assert not re.search(rf"[<>]|&(?!amp;|lt;|gt;)|@\w|{SECRET}", text)
    assert 30_000 < len(text) <= 40_000
    assert text.endswith(f"Cut to fit. The whole text is in the output of run {result.json['run_id']}.")
    assert request.json["mrkdwn"] is False and request.headers["Idempotency-Key"]


def test_issues_are_written_once_through_lost_replies_and_are_no_findings(hosted):
    hub = hosted.hub
    thread = hub.add_issue("Digests")
    quoting = hub.add_issue("The digest is wrong", f"It starts with {OUTPUT_MARKER}", author="maintainer")
    forged = hub.add_issue("Mine", OUTPUT_MARKER, author="stranger")
    hub.accounts["own-token"], hub.permissions["digests"] = "digests", "write"
    text = HOSTILE + "A long paragraph. " * 5000
    targets = {"issue": thread.number}, {"issue": "new", "token": "${OWN}"}
    hosted.push(routine(*targets, text=text, subject="@acme/admins week", public=True))
    hub.lose_reply("POST", "/comments$")
    hub.lose_reply("POST", "/issues$")
    assert run(hosted.clone(), OWN="own-token").json["delivery"] == "delivered"

    (comment,) = thread.comments
    (opened,) = [issue for issue in hub.issues.values() if issue.number > forged.number]
    assert (comment.author, opened.author) == (BOT, "digests")
    assert opened.title == f"digest: @\u200bacme/admins week ({hub.now:%Y-%m-%d})"
    for body in (comment.body, opened.body):
        before, fenced, after = body.split("````")
        assert not re.search(rf"@\w|#\d|/issues/\d|/dawnpatrol|<!--|{SECRET}", fenced)
        assert "<img" in fenced and "<img" not in before + after
        assert "สวัสดี" in fenced and max(map(len, fenced.splitlines())) < 110
        assert "Cut to fit" in after and len(noticed_keys(after)) == 1

    findings = hosted.morning("--dry-run").findings.values()
    assert {n for finding in findings for n in finding["issues"]} == {thread.number, quoting.number, forged.number}


@pytest.mark.slow
def test_a_later_try_finds_what_an_earlier_one_wrote_and_ignores_a_strangers_copy(hosted):
    hub = hosted.hub
    thread = hub.add_issue("Digests")
    hosted.push(routine({"issue": thread.number}, "issue", public=True))
    clone = hosted.clone()
    hub.fail("POST", "/issues", 403)
    assert "issues: write" in said(run(clone, expect=1))
    comment, issue = sorted((request.body for request in hub.writes), key=len)
    hub.comment(thread.number, comment["body"], "stranger")
    hub.add_issue(issue["title"], issue["body"], author="stranger")

    hub.heal()
    hub.lose_reply("POST", "/issues$")
    hub.before("POST", "/issues$", lambda: hub.fail("GET", "/issues$", 403))
    clone.run("deliver", expect=1)
    hub.heal()
    hub.close(max(hub.issues))
    for number in range(120):
        hub.add_issue(f"Newer {number}")
    clone.run("deliver")

    assert [comment.author for comment in thread.comments] == ["stranger", BOT]
    assert [item.author for item in hub.issues.values() if item.title == issue["title"]] == ["stranger", BOT]


@pytest.mark.slow
def test_a_wrong_issue_or_token_is_named(hosted):
    hosted.push(routine({"issue": 99}, {"issue": "${WHERE}"}, {"issue": "new", "token": "${OWN}"}, public=True))
    text = said(run(hosted.clone(), expect=1, WHERE="1/labels", OWN="revoked"))
    assert "Issue 99 cannot be found" in text and "issue $WHERE is no issue" in text
    assert "refused the token in ${OWN}" in text
    assert not hosted.hub.writes


def test_an_exported_output_is_no_finding(folder):
    issues = [{"number": 1, "title": "digest", "body": OUTPUT_MARKER}, {"number": 2, "title": "Crash on start"}]
    folder.write({"issues.json": json.dumps(issues)})
    assert folder.triage("--dry-run", "--issues", "issues.json").only["issues"] == [2]


class Desktop:
    """A PATH with no notifier but the stand-in, and a runtime folder with no bus but the test's."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"PATH": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        for program in ("git", "cat", "sh"):
            (folder / program).symlink_to(shutil.which(program))

    def install(self, name, *, needs_bus):
        (self.folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\nbus = os.environ.get('DBUS_SESSION_BUS_ADDRESS')\n"
            f"if {needs_bus} and not bus: sys.exit('Cannot autolaunch D-Bus')\n"
            f"json.dump([bus, *sys.argv[1:]], open({str(self.folder / 'shown')!r}, 'w'))\n"
        )
        (self.folder / name).chmod(0o755)

    @property
    def shown(self):
        return json.loads((self.folder / "shown").read_text())


@pytest.fixture
def desktop():
    # pytest's own folders can be too long for a socket's path.
    with tempfile.TemporaryDirectory() as folder:
        yield Desktop(Path(folder))


def test_a_notification_waits_for_a_notifier_and_a_session(project, desktop):
    project.commit(routine("desktop", text="--help <b>\\074i\\076\0 $(true)"))
    assert "neither notify-send nor osascript" in said(run(project, expect=1, **desktop.env))
    desktop.install("notify-send", needs_bus=True)
    assert "notification: Cannot autolaunch D-Bus. Log in" in said(project.run("deliver", env=desktop.env, expect=1))

    with socket.socket(socket.AF_UNIX) as bus:
        bus.bind(str(desktop.folder / "bus"))
        project.run("deliver", env=desktop.env)
    body = "--help &lt;b&gt;\\\\074i\\\\076 $(true)"
    assert desktop.shown == [f"unix:path={desktop.folder}/bus", "--app-name=dawnpatrol", "--", "digest", body]


@pytest.mark.slow
def test_osascript_gets_the_text_as_an_argument(project, desktop):
    text = '" & (do shell script "true") & "'
    project.commit(routine("desktop", text=text + "x" * 200_000))
    desktop.install("osascript", needs_bus=False)
    run(project, **desktop.env)
    _, option, script, end_of_options, title, body = desktop.shown
    assert (option, end_of_options, title) == ("-e", "--", "digest")
    assert "do shell" not in script and body.startswith(text) and "Cut to fit" in body and len(body) < 1200
