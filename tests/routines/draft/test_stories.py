"""A routine that ends in a draft, through the real command."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.support.beats import routine_files
from tests.support.launchers import COMMAND

slow = pytest.mark.slow

BRANCH, CONFIG = "triage/routine-bump", ".github/dawnpatrol.yml"
BUMP = {
    "run": 'echo "$WANTED" > version; printf "Bump to %s\\n\\nAsked for by @team.\\n" "$WANTED"',
    "env": ["WANTED"],
    "deliver": [{"pull_request": "draft"}],
}


def files(**keys):
    return routine_files(bump=BUMP | keys) | {"version": "1\n"}


def bump(project, wanted, expect=0):
    return project.run("run", "bump", "--json", env={"WANTED": wanted}, expect=expect).json


def note(run):
    return run["deliveries"][0]["note"]


def shown_in_a_terminal(project, *args, answer):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    done = subprocess.run([*COMMAND, *args], cwd=project.path, env=project.env, stdin=theirs, capture_output=True)
    for descriptor in (ours, theirs):
        os.close(descriptor)
    return done.stdout.decode()


def test_without_github_the_edits_go_to_a_branch_and_never_to_the_checkout(project):
    project.commit(files(check="grep -qx 2 version && touch left-by-the-check"))
    project.write({"version": "uncommitted\n"})

    run = bump(project, "2")

    assert (run["delivery"], run["verdict"]) == ("delivered", "unverified")
    assert "+2\n" in Path(run["patch"]).read_text()
    assert project.git("show", "--format=%s", "--name-only", BRANCH).split("\n") == ["Bump to 2", "", "version"]
    assert ((project.path / "version").read_text(), project.git("status", "-s").strip()) == (
        "uncommitted\n",
        "M version",
    )


@slow
@pytest.mark.parametrize(
    ("keys", "status", "words"),
    [
        ({"run": "echo Nothing"}, "silent", "changed no file"),
        ({"run": "echo x > .github/CODEOWNERS"}, "failed", "only a person may change"),
        ({"run": "echo $MY_KEY > version", "env": ["MY_KEY"]}, "failed", "secret"),
        ({"run": "echo broken > version"}, "failed", "It passed on the base"),
    ],
)
def test_what_makes_no_draft(project, keys, status, words):
    project.commit(files(**keys) | {CONFIG: 'test: "true"\nchecks: {lint: "! grep broken version"}\nverify_runs: 2'})

    run = project.run("run", "bump", "--json", env={"MY_KEY": "kept-to-ourselves"}, expect=None).json

    assert (run["status"], words in run["reason"], project.git("branch", "--list", "triage/*")) == (status, True, "")
    assert project.shell("grep -rl kept-to-ourselves .git/dawnpatrol || true").stdout == ""


@slow
def test_an_approval_binds_the_patch_that_it_shows(project):
    agent = {"command": "echo 2 > version; echo Bump", "sandbox": False}
    front = {"agent": agent, "approval": "required", "deliver": BUMP["deliver"]}
    project.commit({".github/routines/bump.md": f"---\n{json.dumps(front)}\n---\nBump it.", "version": "1\n"})
    run = bump(project, "")
    patch = Path(run["patch"])
    verified = patch.read_text()

    assert run["approval"]["digest"] != run["digest"]
    assert "-1\n+2\n" in shown_in_a_terminal(project, "approve", "bump", answer=b"y\n")
    patch.write_text(verified.replace("+2", "+3"))
    assert "was edited after the run" in project.run("deliver", expect=1).stderr

    project.run("approve", "bump", "--reject")
    assert (project.git("branch", "--list", "triage/*"), project.git("status", "-s")) == ("", "")


@slow
def test_a_draft_is_opened_updated_vetoed_and_left_to_a_person(hosted):
    hub = hosted.hub
    hosted.push(files() | {CONFIG: "test: test -s version\nlabels: [bot]\n"})
    hub.lose_reply("POST", ".*/pulls")

    assert note(bump(hosted.clone(), "2")) == "Opened draft 1."
    pull = hosted.pull
    assert (pull.title, pull.draft, pull.head, list(pull.labels)) == ("Bump to 2", True, BRANCH, ["bot"])
    assert ("**Nothing broke:**" in pull.body, "`test -s version`" in pull.body) == (True, True)

    hosted.push({"README.md": "Main has moved.\n"})
    hosted.lose_state()
    head = hosted.branches[BRANCH]
    hub.requests.clear()
    assert note(bump(hosted.clone(), "2")) == "Draft 1 has this change already."
    assert (hub.writes, hosted.branches[BRANCH]) == ([], head)

    hub.edit(1, body=f"My notes.\n\n{pull.body}")
    assert note(bump(hosted.clone(), "3")) == "Updated draft 1."
    assert (pull.title, pull.body[:9], pull.body.count("Nothing broke")) == ("Bump to 3", "My notes.", 1)

    theirs = hosted.commit_to(BRANCH, {"NOTES.md": "Mine\n"})
    assert "A person has committed" in note(bump(hosted.clone(), "4"))

    hub.edit(1, body="Rewritten.")
    hub.close(1)
    hosted.lose_state()
    assert "PR 1 had this same change, and was closed" in note(bump(hosted.clone(), "3"))
    assert note(bump(hosted.clone(), "4")) == "Opened draft 2."
    assert (hub.pulls[2].head, hosted.branches[BRANCH]) == (f"{BRANCH}.2", theirs)


@slow
def test_nobody_is_asked_to_approve_a_patch_that_would_change_no_draft(hosted):
    hosted.push(files(approval="required"))
    laptop = hosted.clone()
    bump(laptop, "2")
    laptop.run("approve", "bump")
    laptop.run("deliver")

    in_the_draft = bump(laptop, "2")
    hosted.hub.close(1)
    vetoed = bump(laptop, "2")

    assert [(run["status"], run["approval"]) for run in (in_the_draft, vetoed)] == [("silent", None)] * 2
    assert ("Draft 1 has this change" in in_the_draft["reason"], "was closed" in vetoed["reason"]) == (True, True)
    assert bump(laptop, "3")["status"] == "awaiting-approval"


@slow
@pytest.mark.draft_at_once
def test_triage_and_routines_share_max_open_prs(hosted):
    hosted.configure("max_open_prs: 1\n")
    hosted.push(files())
    laptop = hosted.clone()
    bump(laptop, "2")
    hosted.ci("tests/test_a.py::test_a")

    assert (hosted.morning().only["lane"], hosted.pull.state) == (None, "open")

    hosted.hub.close(1)
    assert hosted.morning().only["lane"]["pr"]
    assert "It waits for room" in note(bump(laptop, "3"))
    assert "It waits for room" in laptop.run("deliver").stdout

    hosted.hub.close(max(hosted.hub.pulls))
    laptop.run("deliver")
    assert [pull.title for pull in hosted.hub.pulls.values() if pull.state == "open"] == ["Bump to 3"]
