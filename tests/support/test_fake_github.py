"""The fake GitHub keeps GitHub's rules and traps, and its contract can fail."""

import io
import os
import subprocess
import zipfile
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import pytest
import requests
from github import Auth, Github

from tests.support.fake_github import BOT, FakeGitHub, Job, payloads, routing

pytestmark = pytest.mark.skipif(
    not os.environ.get("DAWNPATROL_OPENAPI"),
    reason="DAWNPATROL_OPENAPI is unset: run .ci/fetch-openapi DIR and set it to DIR/api.github.com.json",
)


class Clone:
    def __init__(self, root):
        self.path, self.origin = root, root / "origin.git"
        self.git("init", "-q", "--bare", "-b", "main", "origin.git")
        self.git("clone", "-q", "origin.git", "clone")
        self.path = root / "clone"
        self.git("commit", "--allow-empty", "-m", "Start")
        self.git("push", "origin", "HEAD:main")

    def git(self, *args):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *args]
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(command, cwd=self.path, env=env, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def push(self, branch, text, *, start="main", message="Change"):
        self.git("fetch")
        self.git("checkout", "--detach", f"origin/{start}")
        (self.path / "file.txt").write_text(text)
        self.git("add", "file.txt")
        self.git("commit", "-m", message)
        self.git("push", "--force", "origin", f"HEAD:refs/heads/{branch}")
        return self.git("rev-parse", "HEAD")

    def on_origin(self, *args):
        return self.git("--git-dir", str(self.origin), *args)


class Client(requests.Session):
    def __init__(self, hub):
        super().__init__()
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {hub.token}"
        self.base = f"{hub.url}/repos/{hub.full_name}"

    def request(self, method, url, **options):
        return super().request(method, url if url.startswith("http") else self.base + url, timeout=30, **options)

    def read(self, path, **query):
        reply = self.get(path, params=query)
        reply.raise_for_status()
        return reply.json()

    def numbers(self, path, **query):
        return [item["number"] for item in self.read(path, **query)]

    def run_ids(self, path="/actions/runs", **query):
        return [run["id"] for run in self.read(path, **query)["workflow_runs"]]

    def pages(self, path, **query):
        reply = self.get(path, params=query)
        yield reply.json()
        while "next" in reply.links:
            reply = self.get(reply.links["next"]["url"])
            yield reply.json()

    def open_pull(self, head, **fields):
        return self.post("/pulls", json={"title": "Fix", "head": head, "base": "main", **fields})


def refusal(reply):
    assert reply.status_code == 422
    error = reply.json()["errors"][0]
    return error.get("message") or error["field"]


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.fixture
def hub(clone):
    with FakeGitHub(clone.origin) as hub:
        yield hub


@pytest.fixture
def api(hub):
    with Client(hub) as client:
        yield client


def test_a_workflow_token_and_its_limits(hub, api):
    assert api.get("", headers={"Authorization": "token wrong"}).json()["message"] == "Bad credentials"
    assert api.get(f"{hub.url}/user").status_code == 403
    assert api.get(f"{hub.url}/repos/acme/other").status_code == 404
    hub.rate_limit.used = 1000
    limited = api.get("")
    assert (limited.status_code, limited.headers["x-ratelimit-remaining"]) == (403, "0")
    hub.advance(timedelta(days=2))
    reply = api.get("")
    assert reply.json()["default_branch"] == "main"
    assert parsedate_to_datetime(reply.headers["Date"]) > datetime.now(UTC) + timedelta(days=1)


def test_an_association_is_not_a_permission(hub, api):
    hub.permissions["reader"] = "read"
    hub.add_issue("Bug", author="reader")
    assert api.read("/issues/1")["author_association"] == "COLLABORATOR"
    found = [api.read(f"/collaborators/{login}/permission")["permission"] for login in ("maintainer", "reader", "x")]
    assert found == ["admin", "read", "read"]


def test_an_issue_from_filing_to_deletion(hub, api):
    filed = api.post("/issues", json={"title": "Inbox", "labels": ["triage"], "type": "Bug"}).json()
    assert (filed["user"]["login"], filed["user"]["type"], filed["body"]) == (BOT, "Bot", None)
    labels = api.post("/issues/1/labels", json={"labels": ["p1", "triage"]}).json()
    assert [label["name"] for label in labels] == ["triage", "p1"]
    assert "256" in refusal(api.patch("/issues/1", json={"title": "x" * 257, "state": "closed"}))
    assert "65536" in refusal(api.post("/issues/1/comments", json={"body": "x" * 65_537}))
    assert hub.issues[1].state == "open"
    api.patch("/issues/1", json={"body": "Done", "state": "closed", "state_reason": "not_planned"})
    closed = api.read("/issues/1")
    assert (closed["body"], closed["closed_by"]["login"], closed["state_reason"]) == ("Done", BOT, "not_planned")
    hub.reopen(1)
    assert api.read("/issues/1")["state_reason"] == "reopened"
    hub.delete_issue(1)
    assert [api.get(f"/issues/{number}").status_code for number in (1, 2)] == [410, 404]
    assert hub.add_issue("Next").number == 2


def test_issue_and_comment_lists(hub, api):
    hub.add_issue("Old", labels=["bug", "p1"], assignees=["maintainer"])
    hub.add_issue("Liked", labels=["bug"], author="stranger")
    hub.add_pull("main", "From a fork", author="stranger", fork=True)
    hub.comment(3, "early")
    hub.advance(timedelta(hours=1))
    since = payloads.iso(hub.now)
    api.post("/issues/1/comments", json={"body": "late"})
    hub.edit(2, reactions=3)
    assert api.numbers("/issues") == [3, 2, 1]
    assert api.numbers("/issues", since=since) == api.numbers("/issues", labels="BUG,p1") == [1]
    assert api.numbers("/issues", creator="stranger") == [3, 2]
    assert api.numbers("/issues", sort="updated", direction="asc") == [2, 3, 1]
    assert [comment["body"] for comment in api.read("/issues/comments")] == ["early", "late"]
    assert api.read("/issues/comments", since=since) == api.read("/issues/1/comments")
    hub.close(2)
    assert api.numbers("/issues", state="closed") == [2]
    hub.has_issues = False
    assert api.numbers("/issues", state="all") == [3]
    assert api.post("/issues", json={"title": "Inbox"}).status_code == 410


def test_a_cursor_survives_changes_to_the_list(hub, api):
    for number in range(1, 251):
        hub.add_issue(f"Issue {number}")
    pages = api.pages("/issues", per_page=500)
    first = next(pages)
    hub.close(250)
    assert [issue["number"] for page in (first, *pages) for issue in page] == list(range(250, 0, -1))
    assert [request.path.startswith("/repositories/") for request in hub.requests] == [False, True, True]
    assert api.get("/issues?per_page=100&page=100").status_code == 422


def test_pygithub_pages_through_an_enterprise_prefix(clone):
    with FakeGitHub(clone.origin, prefix="/api/v3") as hub:
        for title in "abc":
            hub.add_issue(title)
        with Github(base_url=hub.url, auth=Auth.Token(hub.token), per_page=2, seconds_between_requests=0) as github:
            assert [issue.title for issue in github.get_repo("acme/widgets").get_issues()] == ["c", "b", "a"]
    assert (hub.requests[1].path, hub.requests[1].query) == ("/repos/acme/widgets/issues", {"per_page": "2"})


def test_refused_pull_requests(hub, api, clone):
    assert refusal(api.open_pull("lane")) == "head"
    clone.git("push", "origin", "HEAD:refs/heads/lane")
    assert refusal(api.open_pull("lane")) == "No commits between main and lane"
    clone.push("lane", "fix")
    hub.drafts_supported = False
    assert "not supported" in refusal(api.open_pull("lane", draft=True))
    hub.actions_may_open_pulls = False
    assert api.open_pull("lane").status_code == 403
    hub.actions_may_open_pulls = True
    assert api.open_pull("acme:lane").status_code == 201
    assert "already exists" in refusal(api.open_pull("lane"))
    assert list(hub.pulls) == [1]


def test_a_pull_request_follows_its_branch_until_closed(hub, api, clone):
    clone.push("lane", "one")
    opened = api.open_pull("lane", draft=True).json()
    hub.advance(timedelta(minutes=5))
    second = clone.push("lane", "two", start="lane")
    pull = api.read("/pulls/1")
    assert (pull["head"]["sha"], pull["draft"], pull["commits"]) == (second, True, 2)
    assert pull["updated_at"] > opened["updated_at"]
    api.patch("/pulls/1", json={"state": "closed"})
    third = clone.push("lane", "three", start="lane")
    assert api.read("/pulls/1")["head"]["sha"] == second
    assert api.patch("/pulls/1", json={"state": "open"}).json()["head"]["sha"] == third
    clone.git("push", "origin", ":lane")
    assert (hub.pulls[1].state, hub.pulls[1].merged) == ("closed", False)
    assert "deleted" in refusal(api.patch("/pulls/1", json={"state": "open"}))
    clone.push("lane", "anew")
    assert "recreated" in refusal(api.patch("/pulls/1", json={"state": "open"}))


def test_the_head_filter_needs_an_owner(hub, api, clone):
    clone.push("lane", "fix")
    hub.add_pull("lane", "Ours")
    hub.add_pull("lane", "Theirs", author="stranger", fork=True)
    assert api.numbers("/pulls", head="acme:lane") == [1]
    assert api.numbers("/pulls", head="anything") == [2, 1]
    assert api.read("/pulls/2")["head"]["repo"]["full_name"] == "stranger/widgets"


def test_mergeable_is_unknown_at_first(hub, api, clone):
    clone.push("lane", "ours")
    assert [api.open_pull("lane").json()["mergeable"], api.read("/pulls/1")["mergeable"]] == [None, True]
    clone.push("main", "theirs")
    assert [api.read("/pulls/1")["mergeable"] for _ in range(2)] == [None, False]
    assert api.put("/pulls/1/merge").status_code == 405


def test_a_squash_merge_closes_the_issues_that_it_names(hub, api, clone):
    for title in ("body", "commit", "reference", "code span"):
        hub.add_issue(title)
    head = clone.push("lane", "fix", message="Resolves: acme/widgets#2")
    hub.add_pull("lane", "Fix", "Fixes #1. Refs #3, `closes #4`")
    hub.merge(5)
    assert [issue.state for issue in hub.issues.values()] == ["closed", "closed", "open", "open"]
    assert clone.on_origin("show", "main:file.txt") == "fix"
    assert head not in clone.on_origin("rev-list", "main")
    assert clone.on_origin("branch", "--format=%(refname:short)") == "main"
    assert api.read("/issues", state="closed")[0]["pull_request"]["merged_at"]
    (listed,) = api.read("/pulls", state="all")
    assert (listed["head"]["sha"], "merged" in listed) == (head, False)


@pytest.mark.parametrize("method, path, body", [("PUT", "/pulls/1/merge", {}), ("POST", "/merges", {"base": "main"})])
def test_the_token_can_merge(hub, api, clone, method, path, body):
    head = clone.push("lane", "fix")
    api.open_pull("lane")
    reply = api.request(method, path, json=body and body | {"head": "lane"})
    assert clone.on_origin("rev-parse", "main", "main^2").split() == [reply.json()["sha"], head]
    assert api.read("/pulls/1")["merged_by"]["login"] == BOT
    assert [write.method for write in hub.writes] == ["POST", method]


def test_reviews(hub, api, clone):
    head = clone.push("lane", "fix")
    api.open_pull("lane")
    asked = [api.post("/pulls/1/requested_reviewers", json={"reviewers": [name]}) for name in ("x", "maintainer")]
    assert [reply.status_code for reply in asked] == [422, 201]
    assert [user["login"] for user in api.read("/pulls/1/requested_reviewers")["users"]] == ["maintainer"]
    hub.review(1, "CHANGES_REQUESTED", "Not yet", "maintainer")
    assert hub.pulls[1].reviewers == []
    assert api.post("/pulls/1/reviews", json={"event": "APPROVE"}).status_code == 422
    api.post("/pulls/1/reviews", json={"event": "COMMENT", "body": "Revised"})
    reviews = [(review["state"], review["commit_id"]) for review in api.read("/pulls/1/reviews")]
    assert reviews == [("CHANGES_REQUESTED", head), ("COMMENTED", head)]
    parent = hub.review(1, "COMMENTED", remarks=[("a.txt", 1, "Rename this")])
    assert [item["pull_request_review_id"] for item in api.read("/pulls/1/comments")] == [parent.id]


def test_run_lists(hub, api):
    red = hub.add_run(jobs={"test": Job("failure"), "lint": Job()}, created_at=datetime(2026, 3, 1, 12, tzinfo=UTC)).id
    fork = hub.add_run(fork=True, event="pull_request").id
    docs = hub.add_run("Docs", branch="next", status="in_progress")
    assert api.run_ids(branch="main") == api.run_ids("/actions/workflows/ci.yml/runs") == [fork, red]
    assert api.run_ids(status="failure") == api.run_ids(event="push", status="completed") == [red]
    for created in ("2026-03-01", "<=2026-03-01", "2026-03-01T12:00:00Z..2026-03-01", "*..2026-03-02"):
        assert api.run_ids(created=created) == [red]
    assert api.run_ids(created=">=2026-03-01T12:00:01Z") == [docs.id, fork]
    assert api.read(f"/actions/runs/{fork}")["head_repository"]["fork"]
    hub.finish(docs, {"test": Job("timed_out")})
    assert api.read(f"/actions/runs/{docs.id}")["conclusion"] == "timed_out"
    hub.workflows["CI"].state = "disabled_manually"
    del hub.workflows["Docs"]
    assert [workflow["state"] for workflow in api.read("/actions/workflows")["workflows"]] == ["disabled_manually"]
    assert api.run_ids(head_sha=docs.sha) == [docs.id, fork, red]


def test_filtered_runs_stop_at_a_thousand(hub, api):
    oldest, *_ = [hub.add_run() for _ in range(1001)]
    assert api.run_ids(per_page=100, page=11) == [oldest.id]
    assert api.run_ids(per_page=100, page=11, branch="main") == []


def test_a_rerun_keeps_its_id_and_its_history(hub, api):
    run = hub.add_run(jobs={"test": Job("failure"), "lint": Job()})
    hub.rerun(run, {"test": Job()})
    path = f"/actions/runs/{run.id}"

    def jobs(suffix, **query):
        return [(job["name"], job["conclusion"]) for job in api.read(path + suffix, **query)["jobs"]]

    attempts = [api.read(path + suffix) for suffix in ("/attempts/1", "")]
    assert [(each["run_attempt"], each["conclusion"]) for each in attempts] == [(1, "failure"), (2, "success")]
    assert jobs("/attempts/1/jobs") == [("test", "failure"), ("lint", "success")]
    assert jobs("/jobs") == [("test", "success"), ("lint", "success")]
    assert jobs("/jobs", filter="all") == jobs("/attempts/1/jobs") + jobs("/jobs")
    assert api.get(f"{path}/attempts/3").status_code == 404


def test_jobs_have_chosen_steps_and_may_share_a_name(hub, api):
    steps = {"Build": "success", "Test": "skipped"}
    run = hub.add_run(jobs={"a": Job(steps=steps, name="test"), "b": Job("failure", name="test")})
    first, second = api.get(f"/actions/runs/{run.id}/jobs").json()["jobs"]
    assert (first["name"], second["name"]) == ("test", "test")
    assert {step["name"]: step["conclusion"] for step in first["steps"][1:-1]} == steps


def test_a_job_that_exceeds_its_time_limit_ends_cancelled(hub, api):
    run = hub.add_run(jobs={"test": Job.timed_out("collected 3 items", limit=90)})
    [job] = api.get(f"/actions/runs/{run.id}/jobs").json()["jobs"]
    assert (job["conclusion"], api.get(f"/actions/runs/{run.id}").json()["conclusion"]) == ("cancelled", "cancelled")
    lasted = datetime.fromisoformat(job["completed_at"]) - datetime.fromisoformat(job["started_at"])
    assert lasted == timedelta(minutes=90, seconds=15)
    notes = [note["message"] for note in api.get(f"/check-runs/{job['id']}/annotations").json()]
    assert notes == ["The job has exceeded the maximum execution time of 1h30m0s", "The operation was canceled."]
    assert "##[error]The operation was canceled." in api.get(f"/actions/jobs/{job['id']}/logs").text


def test_artifacts_are_dated_by_their_attempt(hub, api):
    run = hub.add_run(conclusion="failure", artifacts={"first": b"1"})
    hub.rerun(run, {"test": Job()}, artifacts={"second": b"2"})
    first, second = api.get(f"/actions/runs/{run.id}/artifacts").json()["artifacts"]
    assert first["created_at"] < api.get(f"/actions/runs/{run.id}").json()["run_started_at"] <= second["created_at"]


@pytest.mark.parametrize(("old", "states"), [("deleted", ["deleted", "active"]), ("gone", ["active"])])
def test_a_workflow_whose_file_is_renamed_gets_a_new_id(hub, api, old, states):
    before = hub.add_run("CI")
    hub.rename_workflow("CI", ".github/workflows/tests.yml", old=old)
    assert hub.add_run("CI").workflow.id != before.workflow.id
    assert [workflow["state"] for workflow in api.get("/actions/workflows").json()["workflows"]] == states


def test_a_list_can_come_back_empty_once(hub, api):
    hub.add_run()
    hub.list_nothing("/actions/workflows$")
    assert [api.get("/actions/workflows").json()["total_count"] for _ in range(2)] == [0, 1]


def test_logs_come_from_a_host_that_refuses_the_token(hub, api):
    long_log = ("x" * 1023 + "\n") * 2100
    run = hub.add_run(jobs={"a": Job(log=long_log), "b": Job(log_status=410), "c": Job(log_status=404)})
    paths = [f"/actions/jobs/{job['id']}/logs" for job in api.read(f"/actions/runs/{run.id}/jobs")["jobs"]]
    replies = [api.get(path, allow_redirects=False) for path in paths]
    assert [reply.status_code for reply in replies] == [302, 410, 404]
    url = replies[0].headers["Location"]
    assert urlsplit(url).port != urlsplit(hub.url).port
    assert api.get(url).status_code == 401
    log = api.get(url, headers={"Authorization": None}).content.decode()
    assert log.startswith(f"\ufeff{run.created_at:%Y-%m-%dT%H:%M:%S}.0000000Z xxx")
    assert log.count("\n\ufeff") == 1
    hub.advance(timedelta(seconds=61))
    assert api.get(url, headers={"Authorization": None}).status_code == 403
    assert len(hub.requests) == 4


def test_an_artifact_is_a_zip_or_one_raw_file(hub, api):
    run = hub.add_run(artifacts={"zipped": {"junit.xml": b"<a/>"}, "raw": b"<b/>"})
    artifacts = api.read(f"/actions/runs/{run.id}/artifacts")["artifacts"]
    zipped, raw = (api.get(artifact["archive_download_url"]).content for artifact in artifacts)
    assert (zipfile.ZipFile(io.BytesIO(zipped)).read("junit.xml"), raw) == (b"<a/>", b"<b/>")


def test_checks_and_statuses(hub, api):
    assert api.read("/commits/main/status")["state"] == "pending"
    hub.add_status("jenkins", "error")
    assert api.read("/commits/main/status")["state"] == "failure"
    hub.add_status("jenkins", "success")
    assert api.read("/commits/main/status")["state"] == "success"
    run = hub.add_run()
    hub.add_check_run("build", "success")
    hub.add_check_run("build", "failure", summary="Broken")
    checks = api.read(f"/commits/{run.sha}/check-runs")["check_runs"]
    found = [(check["app"]["slug"], check["conclusion"], check["output"]["summary"]) for check in checks]
    assert found == [("circleci-checks", "failure", "Broken"), ("github-actions", "success", None)]
    assert [api.get(f"/commits/nowhere/{what}").status_code for what in ("check-runs", "status")] == [422, 404]


def test_faults(hub, api):
    hub.fail("POST", "/issues$", 429, times=1, headers={"Retry-After": "7"})
    hub.lose_reply("POST", "/issues$")
    assert api.post("/issues", json={"title": "Refused"}).headers["retry-after"] == "7"
    with pytest.raises(requests.ConnectionError):
        api.post("/issues", json={"title": "Lost"})
    hub.before("POST", "/issues$", lambda: Client(hub).post("/issues", json={"title": "Rival"}))
    api.post("/issues", json={"title": "Late"})
    assert [issue.title for issue in hub.issues.values()] == ["Lost", "Rival", "Late"]
    hub.fail("GET", "/issues")
    assert [api.get("/issues").status_code for _ in range(2)] == [500, 500]
    hub.heal()
    assert api.get("/issues").status_code == 200


def test_a_closed_hub_answers_no_kept_connection(clone):
    with FakeGitHub(clone.origin) as hub:
        api = Client(hub)
        api.read("")
    with pytest.raises(requests.ConnectionError):
        api.get("")


@pytest.mark.parametrize(
    "method, path, body, complaint",
    [
        ("GET", "/issues?status=open", None, "unknown query parameter 'status'"),
        ("GET", "/issues?state=merged", None, "parameter state"),
        ("GET", "/issues?per_page=many", None, "parameter per_page"),
        ("GET", "/issues?since=yesterday", None, "not a date-time"),
        ("GET", "/actions/runs?created=>yesterday", None, "parameter created"),
        ("GET", "/issues", {"state": "all"}, "takes no body"),
        ("POST", "/issues", None, "a body is required"),
        ("POST", "/issues", {"title": "x", "label": "bug"}, "'label' was unexpected"),
        ("POST", "/pulls", {"base": "main", "head": "lane", "draft": "yes"}, "body.draft"),
        ("PATCH", "/pulls/1", {"draft": False}, "'draft' was unexpected"),
    ],
)
def test_the_contract_catches_a_wrong_request(clone, method, path, body, complaint):
    with pytest.raises(AssertionError, match=complaint), FakeGitHub(clone.origin) as hub:
        Client(hub).request(method, path, json=body)


@pytest.mark.parametrize(
    "reply, complaint",
    [
        (routing.Reply(200, {"permission": "read", "role_name": "read", "user": {}}), "reply 200.user"),
        (routing.Reply(200, {"permission": None, "role_name": "read", "user": None}), "reply 200.permission"),
        (routing.Reply(202, {}), "undocumented status 202"),
    ],
)
def test_the_contract_catches_a_wrong_reply(clone, monkeypatch, reply, complaint):
    route, _ = routing.find_route("GET", "/repos/acme/widgets/collaborators/x/permission")
    monkeypatch.setattr(route, "handler", lambda *_: reply)
    for _ in range(2):  # What was wrong once is not remembered as valid.
        with pytest.raises(AssertionError, match=complaint), FakeGitHub(clone.origin) as hub:
            Client(hub).get("/collaborators/x/permission")


@pytest.mark.parametrize(
    "path, complaint",
    [("/deployments", "unknown route"), ("/issues", "ZeroDivisionError"), ("/actions/runs?actor=x", "cannot filter")],
)
def test_unknown_routes_and_crashes_fail_even_without_the_contract(clone, monkeypatch, path, complaint):
    monkeypatch.delenv("DAWNPATROL_OPENAPI")
    with pytest.raises(AssertionError, match=complaint), FakeGitHub(clone.origin) as hub:
        hub.before("GET", "/issues", lambda: 1 / 0)
        Client(hub).get(path)
