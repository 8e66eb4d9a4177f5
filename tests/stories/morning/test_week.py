"""A week of mornings, each on a fresh shallow clone."""

from datetime import timedelta

import pytest

from tests.support.hosted import STATE_BRANCH
from tests.support.logs import PORT, SLUG

pytestmark = pytest.mark.draft_at_once


@pytest.mark.slow
def test_a_week(hosted):
    hub = hosted.hub

    def next_morning(**options):
        hub.advance(timedelta(days=1))
        return hosted.morning(**options)

    hosted.configure("labels: [triage]\nreviewers: maintainer\n")
    hub.add_issue("Slugs end in a hyphen", f"`{SLUG}` fails.", number=14)
    hub.add_issue("The port is a string", f"See {PORT}", number=15)
    hub.add_issue("Add a --version flag", number=19)
    green = hosted.ci().sha
    red = hosted.ci(SLUG, PORT).sha

    monday = next_morning()
    assert (monday.status, monday.states) == (
        "worked",
        {"14": "awaiting-review", "15": "awaiting-review", "19": "inbox"},
    )
    slug, port = (hub.pulls[monday.findings[name]["lane"]["pr"]] for name in ("14", "15"))
    assert (slug.head, slug.base, slug.draft) == ("triage/finding-14", "main", True)
    assert (list(port.labels), list(port.reviewers)) == (["triage"], ["maintainer"])
    for words in ("Refs #14", f"python -m pytest {SLUG}", "git fetch origin triage/finding-14", f"{green}...{red}"):
        assert words in slug.body
    assert hosted.origin.git("diff", "main", "triage/finding-14") == ""
    assert "[skip ci]" in hosted.origin.git("log", "-1", STATE_BRANCH)
    assert "skip ci" not in hosted.origin.git("log", "-1", "triage/finding-14")
    assert hosted.origin.git("rev-list", "--max-parents=0", STATE_BRANCH) != hosted.origin.git(
        "rev-list", "--max-parents=0", "main"
    )
    assert len(hosted.inbox.comments) == 1

    tuesday = next_morning()
    assert (tuesday.status, tuesday.states) == ("unchanged", monday.states)
    assert hub.writes == []
    assert len(hub.requests) == tuesday.json["usage"]["api_requests"] == 5 + 2

    hub.close(slug.number)
    wednesday = next_morning()
    assert (wednesday.status, wednesday.states["14"]) == ("worked", "vetoed")
    assert "maintainer closed PR" in hosted.section("blocked")[0]

    theirs = hosted.commit_to("triage/finding-15", {"fix.py": "PORT = 8080\n"})
    assert next_morning().states == {"14": "vetoed", "15": "claimed", "19": "inbox"}

    hosted.ci(passed=5)
    hub.fail("GET", r"/issues$", 503)
    friday = next_morning(expect=1)
    assert (friday.status, friday.states) == ("degraded", {"14": "vetoed", "15": "claimed", "19": "inbox"})
    assert "Could not read issues" in hosted.inbox.body
    assert hosted.section("passed") == []

    hub.heal()
    saturday = next_morning()
    assert (saturday.status, saturday.states, saturday.json["passed"]) == ("worked", {"19": "inbox"}, ["14", "15"])
    assert "Could not read" not in hosted.inbox.body
    assert "triage/finding-14" not in hosted.branches
    assert (hosted.branches["triage/finding-15"], port.state, port.comments) == (theirs, "open", [])

    for number in (14, 15, 19):
        hub.close(number)
    assert next_morning().status == "empty"
    assert hosted.section("tried")[-1].endswith("read CI (0 failing) + issues (0 open) -> nothing to triage; archived")
    assert (len(hub.pulls), len(hosted.inbox.comments)) == (2, 1)
    statuses = [run["status"] for run in hosted.stored_runs()]
    assert statuses == ["worked", "unchanged", "worked", "worked", "degraded", "worked", "empty"]
