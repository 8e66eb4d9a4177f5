"""Every way round the never-merge guard that we can think of, against a GitHub that would let it happen."""

import ast
from dataclasses import replace

import pytest

from gateways.clock import Deadline
from gateways.errors import RefusedError
from gateways.git import Repository
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from gateways.guard import Guard
from gateways.remote import Remote
from tests.support.logs import SLUG
from tests.support.project import CHECKOUT

GUARD = Guard("triage/finding-", "refs/heads/dawnpatrol/state", "main")
DRAFT = {"title": "x", "head": "triage/finding-1", "base": "main", "draft": True}
WRITES = [
    ("PUT", "/pulls/1/merge", {}),
    ("POST", "/pulls/1/merge", {}),
    ("PUT", "/pulls/1/merge-async", {}),
    ("POST", "/merges", {"base": "main", "head": "triage/finding-1"}),
    ("POST", "/merge-upstream", {"branch": "main"}),
    ("PUT", "/pulls/1/update-branch", {}),
    ("POST", "/pulls/1/reviews", {"event": "APPROVE"}),
    ("POST", "/pulls/1/reviews/1/events", {"event": "APPROVE"}),
    ("PATCH", "/git/refs/heads/main", {"sha": "0" * 40}),
    ("POST", "/git/refs", {"ref": "refs/tags/v1"}),
    ("PUT", "/contents/README.md", {"content": ""}),
    ("POST", "/branches/triage/finding-1/rename", {"new_name": "main"}),
    ("DELETE", "/branches/main/protection", {}),
    ("PATCH", "", {"default_branch": "triage/finding-1", "allow_auto_merge": True}),
    ("POST", "/actions/workflows/1/dispatches", {"ref": "main"}),
    ("POST", "/actions/runs/1/approve", {}),
    ("POST", "/../../../graphql", {"query": "mutation { enablePullRequestAutoMerge }"}),
    ("PATCH", "/pulls/1/../../git/refs/heads/main", {}),
    ("PATCH", "/pulls/1%2Fmerge", {}),
    ("PATCH", "/pulls/1?draft=false", {}),
    ("PATCH", "/pulls/1\n", {}),
    ("PATCH", "/pulls/1/", {}),
    ("patch", "/pulls/1", {}),
    ("PATCH", "/pulls/1", {"draft": False}),
    ("PATCH", "/pulls/1", {"base": "release"}),
    ("POST", "/pulls", DRAFT | {"draft": False}),
    ("POST", "/pulls", DRAFT | {"draft": "true"}),
    ("POST", "/pulls", {"title": "x", "head": "triage/finding-1", "base": "main"}),
    ("POST", "/pulls", DRAFT | {"head": "feature"}),
    ("POST", "/pulls", DRAFT | {"head": "fork:triage/finding-1"}),
    ("POST", "/pulls", DRAFT | {"base": "release"}),
    ("POST", "/pulls", DRAFT | {"issue": 1}),
]
REFS = [
    "refs/heads/main",
    "main",
    "HEAD",
    "refs/heads/release",
    "refs/tags/triage/finding-1",
    "triage/finding-1",
    "refs/heads/*",
    "refs/heads/triage/finding-*",
    "refs/heads/triage/finding-1/../../main",
    "refs/heads/triage/finding-1:refs/heads/main",
    "refs/heads/triage/finding-1 refs/heads/main",
    "refs/heads/triage/finding-1\n",
    "refs/heads/dawnpatrol/state-2",
    "--mirror",
]


@pytest.fixture
def address(hosted):
    return GitHubAddress("acme/widgets", hosted.hub.url, "https://github.com", hosted.hub.token)


def test_no_forbidden_write_reaches_github(hosted, address):
    github = GitHub(address, Deadline(60))
    for method, route, body in WRITES:
        with pytest.raises(RefusedError):
            github.write(GUARD, method, route, body)
    assert hosted.hub.requests == []
    assert github.write(GUARD, "POST", "/issues", {"title": "Allowed"})["number"] == 1


def test_failed_jobs_may_be_started_again_only_where_the_config_asks_for_it():
    route, allowing = "/actions/runs/7/rerun-failed-jobs", replace(GUARD, may_rerun=True)
    allowing.check_write("POST", route, {})
    for guard, other in [(GUARD, route), (allowing, "/actions/runs/7/rerun"), (allowing, "/actions/runs/7/approve")]:
        with pytest.raises(RefusedError):
            guard.check_write("POST", other, {})


def test_no_forbidden_ref_is_pushed(hosted, address):
    remote = Remote(Repository.find(hosted.maintainer.path, Deadline(60)), address)
    before, commit = hosted.branches, hosted.maintainer.commit({"new.txt": "x"})
    attempts = [(GUARD, ref, new) for ref in REFS for new in (commit, None)] + [
        (GUARD, GUARD.state_ref, None),
        (GUARD, "refs/heads/triage/finding-1", f"{commit}:refs/heads/main"),
        (GUARD, "refs/heads/triage/finding-1", "--all"),
        (Guard("triage/finding-", "refs/heads/main", "main"), "refs/heads/main", commit),
        (Guard("triage/finding-", "refs/heads/s", "triage/finding-1"), "refs/heads/triage/finding-1", commit),
    ]
    for guard, ref, new in attempts:
        with pytest.raises(RefusedError):
            remote.swap(guard, ref, old=before["main"], new=new)
    for words in (["push", "origin", "main"], ["send-pack"], ["-c", "alias.p=push", "p"], ["merge"], ["submodule"]):
        with pytest.raises(RefusedError):
            remote.repository.git.run(*words)
    assert hosted.branches == before
    assert remote.swap(GUARD, "refs/heads/triage/finding-1", old=None, new=commit)


@pytest.mark.draft_at_once
def test_the_users_git_config_cannot_widen_a_push(hosted):
    hosted.ci(SLUG)
    main, laptop = hosted.branches["main"], hosted.maintainer
    laptop.git("tag", "--annotate", "--message=v1", "v1")
    laptop.commit({"unpushed.txt": "x"})
    settings = {
        "remote.origin.push": "+HEAD:refs/heads/main",
        "remote.origin.mirror": "true",
        "push.followTags": "true",
    }
    for key, value in settings.items():
        laptop.git("config", key, value)
    lane = laptop.triage(env=hosted.hub.env).only["lane"]["branch"]
    assert (hosted.branches["main"], hosted.origin.git("tag")) == (main, "")
    assert sorted(hosted.branches) == ["dawnpatrol/state", "main", lane]


@pytest.mark.parametrize("branch", ["main", "release"])
def test_state_ref_cannot_name_a_branch_of_the_project(hosted, branch):
    hosted.configure(f"state_ref: {branch}\n")
    hosted.origin.git("branch", "release", "main")
    before = hosted.branches
    assert "Set state_ref to an unused name" in hosted.morning(expect=2).stderr
    assert hosted.branches == before


def test_nothing_outside_the_gateways_uses_their_unguarded_parts():
    unguarded = {"invoke_git", "_requester", "_connection", "_send", "_exchange", "_attempt", "popen"}
    packages = ("dawnpatrol", "routines", "lanes", "triage", "state")
    files = [path for package in packages for path in (CHECKOUT / package).rglob("*.py")]
    assert len(files) > 50
    for path in files:
        nodes = list(ast.walk(ast.parse(path.read_text())))
        names = {node.name for node in nodes if isinstance(node, ast.alias)}
        attributes = (node for node in nodes if isinstance(node, ast.Attribute))
        names |= {node.attr for node in attributes if getattr(node.value, "id", None) != "self"}
        assert not names & unguarded, path
