"""Which token a request carries, and where a redirect may take it."""

import pytest

from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.github import GitHub
from gateways.github_address import GitHubAddress, find_address
from gateways.github_errors import GitHubError
from gateways.guard import Guard
from gateways.secrets import environment_without_credentials
from tests.support.fake_github import FakeGitHub

GUARD = Guard("triage/finding-", "refs/heads/dawnpatrol/state", "main")
CHECKS = "/commits/main/check-runs"


def client(hub, token=None, read_token=""):
    return GitHub(GitHubAddress("acme/widgets", hub.url, hub.url, token or hub.token, read_token), Deadline(60))


def tokens_sent(hub):
    return [request.headers["Authorization"].split()[1] for request in hub.requests]


def test_reads_carry_the_read_token_and_writes_the_other(hosted):
    hub, personal = hosted.hub, hosted.hub.add_fine_grained_token()
    hub.is_private = True
    github = client(hub, personal, hub.token)
    assert github.get(CHECKS)["check_runs"] == []
    assert github.write(GUARD, "POST", "/issues", {"title": "Hello"})["user"]["login"] == "maintainer"
    assert tokens_sent(hub) == [hub.token, personal]


def test_a_fine_grained_token_alone_is_told_why_it_cannot_read_checks(hosted):
    hosted.hub.is_private = True
    with pytest.raises(GitHubError, match=r"No fine-grained token can read .* `dawnpatrol init` .*_READ_TOKEN"):
        client(hosted.hub, hosted.hub.add_fine_grained_token()).get(CHECKS)


def test_what_the_read_token_may_not_read_is_read_with_the_other(hosted):
    hub, personal = hosted.hub, hosted.hub.add_fine_grained_token()
    hub.is_private = True
    hub.fail("GET", "/issues|/check-runs", 403, times=1, message="Resource not accessible by integration")
    assert client(hub, personal, hub.token).get("/issues") == []
    assert tokens_sent(hub) == [hub.token, personal]
    hub.fail("GET", "/check-runs", 403, times=1, message="Resource not accessible by integration")
    with pytest.raises(GitHubError, match="`checks: read`"):
        client(hub, personal, hub.token).get(CHECKS)


def test_the_read_token_is_cleaned_and_kept_from_commands(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "for-writing")
    monkeypatch.setenv("DAWNPATROL_READ_TOKEN", "for-reading\n")
    address = find_address("acme/widgets", None, Deadline(5))
    assert (address.token, address.read_token) == ("for-writing", "for-reading")
    assert "for-" not in repr(address)
    assert "DAWNPATROL_READ_TOKEN" not in environment_without_credentials()
    monkeypatch.setenv("DAWNPATROL_READ_TOKEN", "two words")
    with pytest.raises(UsageError, match="DAWNPATROL_READ_TOKEN holds spaces"):
        find_address("acme/widgets", None, Deadline(5))


@pytest.mark.parametrize("first", ["GET", "POST"])
def test_a_moved_repository_is_used_under_its_new_name(hosted, caplog, first):
    hub = hosted.hub
    hub.move_to("megacorp/gadgets")
    github = client(hub)
    if first == "GET":
        assert github.get("/issues", state="all") == []
        assert hub.requests[-1].query == {"state": "all"}
    issue = github.write(GUARD, "POST", "/issues", {"title": "Hello"})
    assert (len(hub.issues), github.is_here(issue), github.address.owner) == (1, True, "megacorp")
    assert hub.requests[-1].path == "/repos/megacorp/gadgets/issues"
    (notice,) = caplog.messages
    assert "is now megacorp/gadgets" in notice and "git remote set-url origin" in notice


@pytest.mark.parametrize("status", [301, 307])
def test_a_write_does_not_follow_an_issue_to_another_repository(hosted, status):
    hub = hosted.hub
    hub.fail("PATCH", "/issues/1", status, headers={"Location": f"{hub.url}/repos/acme/other/issues/7"})
    with pytest.raises(GitHubError, match="moved to another repository"):
        client(hub).write(GUARD, "PATCH", "/issues/1", {"body": "New"})
    assert len(hub.writes) == 1


def test_no_redirect_takes_the_token_to_another_server(hosted):
    with FakeGitHub(hosted.origin.path) as other:
        moved = {"Location": f"{other.url}/repos/acme/widgets/issues"}
        hosted.hub.fail("GET", "/issues", 301, headers=moved)
        hosted.hub.fail("POST", "/issues", 307, headers=moved)
        github = client(hosted.hub)
        for ask in (lambda: github.get("/issues"), lambda: github.write(GUARD, "POST", "/issues", {"title": "Hi"})):
            with pytest.raises(GitHubError, match=r"another server.*GITHUB_API_URL"):
                ask()
        assert other.requests == []


def test_endless_redirects_end(hosted):
    hosted.hub.fail("GET", "/issues", 301, headers={"Location": f"{hosted.hub.url}/repos/acme/widgets/issues"})
    with pytest.raises(GitHubError):
        client(hosted.hub).get("/issues")
    assert sum(request.path.endswith("/issues") for request in hosted.hub.requests) == 4


def test_no_next_page_takes_the_token_to_another_server(hosted):
    with FakeGitHub(hosted.origin.path) as other:
        hosted.hub.fail("GET", "/issues", 200, headers={"Link": f'<{other.url}/repos/acme/widgets>; rel="next"'})
        with pytest.raises(GitHubError, match="gets no token"):
            list(client(hosted.hub).replies("/issues"))
        assert other.requests == []


def test_a_login_in_netrc_does_not_replace_the_token(hosted, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login someone password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    client(hosted.hub).get("/issues")
    assert tokens_sent(hosted.hub) == [hosted.hub.token]


def test_what_is_left_of_the_limit_comes_from_the_last_reply_that_was_not_refused(hosted):
    github = client(hosted.hub)
    github.get("/issues")
    hosted.hub.fail("GET", "/pulls", 403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999"})
    with pytest.raises(GitHubError):
        github.get("/pulls")
    assert github.requests_left == 999
