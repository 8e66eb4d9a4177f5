"""`dawnpatrol backtest` as a user runs it."""

import os
import pty
import subprocess
from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.launchers import COMMAND
from tests.support.logs import PORT, SLUG, pytest_log


def ci(hub, days_ago, *failing, **options):
    job = Job("failure" if failing else "success", pytest_log(*failing), **options)
    return hub.add_run("CI", {"test": job}, created_at=hub.now.replace(hour=12) - timedelta(days=days_ago))


def break_and_mend(hosted):
    """Red on the mornings 5 to 3 days ago, each time on a new commit."""
    for days_ago, failing in ((7, ()), (6, (SLUG,)), (5, (SLUG,)), (4, (SLUG,)), (3, ())):
        hosted.push()
        ci(hosted.hub, days_ago, *failing)


@pytest.fixture
def anywhere(hosted, folder):
    """A folder that is no clone, with a token."""
    folder.env |= hosted.hub.env
    del folder.env["GITHUB_REPOSITORY"]
    return folder


def backtest(place, *args, **options):
    return place.run("backtest", "--repo", "acme/widgets", "--days", 8, *args, **options)


def test_it_shows_a_draft_that_healed_and_writes_nothing(hosted, anywhere):
    hub = hosted.hub
    hosted.configure("agent: claude\n")
    break_and_mend(hosted)
    result = backtest(anywhere, "--json")
    mornings, totals = result.json["mornings"], result.json["totals"]

    assert (result.status, result.stderr) == ("complete", "")
    assert [[f["tests"] for f in morning["findings"]] for morning in mornings] == [[]] * 2 + [[[SLUG]]] * 3 + [[]] * 3
    (draft,) = [draft for morning in mornings for draft in morning["drafts"]]
    assert [(one["later"], one["later_on"]) for one in draft["findings"]] == [("healed", mornings[5]["date"])]
    assert SLUG in draft["text"] and "<!--" not in draft["text"]
    assert (totals["findings"], totals["healed"], totals["drafts"], totals["drafts_healed"]) == (1, 1, 1, 1)
    assert totals["notices"] == sum(len(morning["notices"]) for morning in mornings)
    assert totals["jobs"] == 8 + 3 * totals["lanes"] > 8
    assert totals["backtest_requests"] == len(hub.requests) < totals["requests"]
    assert (hub.writes, list(anywhere.path.iterdir()), list(hosted.branches)) == ([], [], ["main"])


def test_the_text_and_the_page_say_what_is_unknown_and_keep_outside_text_as_text(hosted, anywhere):
    hub = hosted.hub
    break_and_mend(hosted)
    hub.rerun(ci(hub, 2, PORT), {"test": Job("success", pytest_log())})
    hub.add_run("Docs", {"<script>": Job("failure", log_status=410)})
    text = backtest(anywhere, "--out", "site/backtest.html").stdout
    page = (anywhere.path / "site/backtest.html").read_text()

    for shown in (text, page.replace("<wbr>", "")):
        assert "healed unaided by" in shown and "It ran no lane" in shown and "no longer has 1 log " in shown
        assert PORT in shown.partition("Flakiest tests")[2]
    assert text.splitlines()[-1].startswith("BACKTEST: ")
    assert "&lt;script&gt;" in page.partition('id="timeline"')[2] and "<script" not in page


def test_in_another_projects_clone_the_repositorys_own_config_counts(hosted, anywhere, sitekit):
    hosted.configure("ignore: {workflows: [CI]}\n")
    ci(hosted.hub, 2, SLUG)
    sitekit.env = anywhere.env
    sitekit.write({".github/dawnpatrol.yml": "max_lanes: 1\n"})
    anywhere.write({".github/dawnpatrol.yml": "max_lanes: 1\n"})
    assert backtest(sitekit, "--json").json["totals"]["findings"] == 0
    assert backtest(anywhere, "--json").json["totals"]["findings"] == 1


def test_it_stops_short_of_the_rate_limit_with_a_partial_result(hosted, anywhere):
    hub = hosted.hub
    break_and_mend(hosted)
    hub.rate_limit.limit = 41
    result = backtest(anywhere, "--json", expect=1)
    replayed = len(result.json["mornings"])

    assert result.status == "partial" and 0 < replayed < 8
    assert f"It stopped after {replayed} of 8 days. The token's rate limit" in result.stderr
    assert hub.rate_limit.limit - hub.rate_limit.used == 30


def test_a_token_that_cannot_read_actions_is_told_so(hosted, anywhere):
    hosted.hub.fail("GET", ".*/actions/.*", 403)
    result = backtest(anywhere, expect=1)
    assert "`actions: read`" in result.stderr and "no morning was replayed" in result.stdout


@pytest.mark.parametrize(
    ("args", "said"),
    [((), "pass --repo"), (("--repo", "acme/widgets"), "no token"), (("--days", "401"), "1<=x<=400")],
)
def test_wrong_usage_is_refused(folder, args, said):
    assert said in folder.run("backtest", *args, expect=2).stderr


def test_a_terminal_gets_a_progress_bar(anywhere):
    ours, theirs = pty.openpty()
    argv, env = [*COMMAND, "backtest", "--repo", "acme/widgets", "--days", "2"], anywhere.env | {"TERM": "xterm"}
    done = subprocess.run(argv, cwd=anywhere.path, env=env, stdout=subprocess.PIPE, stderr=theirs, text=True)
    shown = os.read(ours, 1 << 16).decode(errors="replace")
    os.close(ours), os.close(theirs)
    assert "Replaying mornings" in shown and "1/2" in shown
    assert "Replaying" not in done.stdout and "lists no run of the default branch" in done.stdout
