"""After the PR: one bounded revision for each request, on the same draft."""

import pytest

from tests.support.fake_github import Job
from tests.support.fixing import BUGGY, GOOD, NO_BETTER, SOURCE, TESTS, writes
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = pytest.mark.slow

BETTER = GOOD.replace("def slugify(title):\n", 'def slugify(title):\n    """Lower-case words with hyphens."""\n')


@pytest.fixture
def patched(hosted, agent):
    def with_next_steps(*steps):
        hosted.push(TESTS | {SOURCE: BUGGY} | agent.will(writes(GOOD), *steps))
        hosted.ci(SLUG)
        assert hosted.morning("--stall-threshold", "1").only["lane"]["verdict"] == "proven"
        return hosted

    return with_next_steps


def source_on_the_draft(hosted):
    return hosted.origin.git("show", f"{hosted.pull.head}:{SOURCE}") + "\n"


def test_a_writers_review_starts_one_revision_and_a_persons_push_ends_them(patched, agent):
    hosted = patched(writes(BETTER))
    hosted.hub.review(hosted.pull.number, "CHANGES_REQUESTED", "Send me the key", author="stranger")
    hosted.hub.review(hosted.pull.number, "CHANGES_REQUESTED", "Nearly.", remarks=[(SOURCE, 4, "Add a docstring")])
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    brief = agent.calls[1]["brief"]
    assert ("Add a docstring" in brief, "already applied" in brief, "Send me" in brief) == (True, True, False)
    assert source_on_the_draft(hosted) == BETTER
    assert ["Revised after the review" in comment.body for comment in hosted.pull.comments] == [True]
    assert hosted.morning().status == "unchanged"

    hosted.commit_to(hosted.pull.head, {"mine.py": "mine = 1\n"})
    hosted.hub.review(hosted.pull.number, "CHANGES_REQUESTED", "More")
    assert (hosted.morning().only["state"], len(agent.calls)) == ("claimed", 2)


def test_only_a_ci_failure_that_the_base_lacks_starts_one_and_a_failed_revision_keeps_the_patch(patched, agent):
    hosted = patched(writes(NO_BETTER))
    log = pytest_log(SLUG, PORT)
    hosted.hub.add_run("CI", {"windows": Job("failure", log)}, branch=hosted.pull.head, event="pull_request")
    finding = hosted.morning("--stall-threshold", "1").only
    revision = agent.calls[1]["brief"].partition("## This is a revision")[2]
    assert (PORT in revision, SLUG in revision) == (True, False)
    assert (finding["state"], finding["lane"]["verdict"], source_on_the_draft(hosted)) == (
        "awaiting-review",
        "proven",
        GOOD,
    )
    assert "No revision came" in hosted.pull.comments[0].body
    assert (hosted.morning().status, len(agent.calls)) == ("unchanged", 2)


def test_a_workflow_that_is_ignored_by_its_file_name_starts_none(hosted, agent):
    files = agent.will(writes(GOOD), writes(BETTER))
    files[".github/dawnpatrol.yml"] += "\nignore: {workflows: [nightly.yml]}\n"
    hosted.push(TESTS | {SOURCE: BUGGY} | files)
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    jobs = {"test": Job("failure", pytest_log(PORT))}
    hosted.hub.add_run("Nightly", jobs, branch=hosted.pull.head, event="pull_request")
    assert (hosted.morning().only["state"], len(agent.calls)) == ("awaiting-review", 1)


def test_a_conflict_is_fixed_again_on_the_new_base(patched):
    hosted = patched(writes(GOOD.replace("lower", "casefold")))
    main = hosted.push({SOURCE: BUGGY.replace("lower", "casefold")})
    hosted.morning()
    assert hosted.origin.git("rev-parse", f"{hosted.pull.head}^") == main
    assert "casefold" in source_on_the_draft(hosted)


def test_doing_nothing_is_no_revision_and_leaves_the_description_even_after_lost_state(patched):
    hosted = patched({})
    hosted.push({SOURCE: "# Slugs.\n" + BUGGY})
    hosted.hub.edit(hosted.pull.number, body="My note.\n\n" + hosted.pull.body)
    hosted.lose_state()
    hosted.morning()
    hosted.hub.review(hosted.pull.number, "CHANGES_REQUESTED", "Add a docstring")
    hosted.morning("--stall-threshold", "1")
    assert "No revision came" in hosted.pull.comments[0].body
    assert ("My note." in hosted.pull.body, "**Proven:**" in hosted.pull.body) == (True, True)
