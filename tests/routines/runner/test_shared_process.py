"""Routines that run in one tick, and what the earlier ones must not spoil for the later."""

import pytest


@pytest.mark.slow
def test_a_routines_comment_does_not_hide_a_later_command_from_triage(hosted):
    hosted.push(
        {
            ".github/dawnpatrol.yml": "max_lanes: 0\n",
            ".github/routines/a.md": "---\nevents: [go]\nrun: echo hi\ndeliver: [{issue: 1}]\n---\n",
            ".github/routines/triage.md": "---\nevents: [go]\n---\n",
        }
    )
    hosted.hub.add_issue("Login crashes", labels=["bug"])
    hosted.clone().run("tick", "--event", "go")
    hosted.hub.comment(1, "/dawnpatrol pause")
    assert hosted.morning().status == "paused"


def test_a_file_that_breaks_during_a_tick_keeps_the_approval_that_it_gained(routines):
    routines.write("a", events=["go"], run="sed -i.old '1a approval: required' .github/routines/c.md")
    routines.write("b", events=["go"], run="sed -i.old '1a typo: 1' .github/routines/c.md")
    routines.write("c", events=["go"], run="echo secret", deliver=[{"webhook": "${HOOK}"}])
    runs = routines.project.run("tick", "--event", "go", "--json").json["runs"]
    assert (runs[-1]["status"], routines.texts) == ("awaiting-approval", [])
