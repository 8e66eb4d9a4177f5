"""A hand-over that a person has edited gets a patch, in the repository's own style."""

import pytest

from tests.support.fake_github import Job
from tests.support.fixing import BUGGY, GOOD, SOURCE, TESTS, writes
from tests.support.logs import SLUG, pytest_log

SAYS = "Strip the hyphen at the end\n\nThe pattern also replaced the last mark, @acme.\nSigned-off-by: A Person"


@pytest.mark.slow
def test_a_shallow_clone_learns_the_style_and_an_update_keeps_what_a_person_wrote(hosted, agent):
    hosted.push(TESTS | {SOURCE: GOOD}, message="feat(slug): add slugs")
    hosted.push({SOURCE: BUGGY}, message="refactor(slug): simplify the pattern")
    hosted.push(agent.will({}, writes(GOOD, says=SAYS, cost=0.1)), message="chore: add an agent")
    hosted.push(message="Oops")
    hosted.hub.add_run("CI", {"test": Job("failure", pytest_log(SLUG))})
    hosted.morning("--stall-threshold", "1")
    pull = hosted.pull
    assert (pull.title, "`main` is red" in hosted.inbox.body) == (f"No fix yet: {SLUG} fails", True)
    assert "On its first line" in agent.calls[0]["brief"]

    hosted.hub.edit(pull.number, body="My note.\r\n\r\n" + pull.body.replace("**Error:**", "Not DNS.\n\n**Error:**"))
    hosted.hub.comment(pull.number, "/dawnpatrol retry")
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    message = hosted.origin.git("log", "-1", "--format=%B", pull.head)
    assert pull.title == message.splitlines()[0] == "fix(slug): strip the hyphen at the end"
    trailers = hosted.origin.git("log", "-1", "--format=%(trailers:keyonly)", pull.head)
    assert (trailers, "> The pattern also" in message, "@acme" in message + pull.body) == (
        "Dawnpatrol-Seal",
        True,
        False,
    )
    assert pull.body.startswith("My note.\n\n")
    assert [words in pull.body for words in ("Not DNS.", "> The pattern also", "no fix")] == [True, True, False]
