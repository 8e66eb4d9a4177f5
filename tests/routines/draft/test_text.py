"""A routine's branch name and its draft's words."""

import re
from datetime import UTC, datetime

import pytest

from gateways.errors import RefusedError
from gateways.guard import Guard
from lanes.core.commits import ChangedFile
from lanes.publish.peoples_edits import LONGEST_BODY, with_hashes
from routines.delivery.messages import OutgoingMessage
from routines.draft.text import branch_name, commit_message, description, title_of
from state.markers import LaneMarker
from state.models.receipt import Receipt

GUARD = Guard("triage/finding-", "refs/heads/dawnpatrol/state", "main")
RECEIPT = Receipt(verdict="unbroken", checks=(), base="a" * 40, patch_digest="", confined=True, platform="Linux")


def message(text):
    return OutgoingMessage("key", "bump", "run-1", datetime(2026, 5, 1, tzinfo=UTC), "", text)


def body(text):
    return description(message(text), RECEIPT, [ChangedFile("uv.lock", (2, 1))])


def test_each_routine_and_subject_has_a_branch_that_the_guard_allows_and_triage_does_not_own():
    routines = ["bump", "Bump", "bump.2", "bump-2", "bump--2", "a.lock", "übung", "日本", "_", "x" * 64]
    subjects = ["", "2", "a/../b", "A/../B", "@{", "y" * 200, "y" * 199]
    names = [branch_name("triage/routine-", routine, subject) for routine in routines for subject in subjects]

    assert (names[0], len(set(names))) == ("triage/routine-bump", len(names))
    for name in (*names, f"{names[0]}.2"):
        GUARD.check_push(f"refs/heads/{name}", "a" * 40)
        GUARD.check_write("POST", "/pulls", {"head": name, "base": "main", "draft": True})
        assert not GUARD.is_lane_branch(name)


@pytest.mark.parametrize(
    ("ref", "commit"),
    [
        ("refs/heads/triage/routine-bump", None),
        ("refs/tags/triage/routine-bump", "a" * 40),
        ("refs/heads/triage/routine-a/b", "a" * 40),
        ("refs/heads/routine-bump", "a" * 40),
    ],
)
def test_the_guard_allows_no_more(ref, commit):
    with pytest.raises(RefusedError):
        GUARD.check_push(ref, commit)


@pytest.mark.parametrize(
    ("text", "title"), [("\n# Bump `six`\r\nWhy.", "Bump six"), ("", "Update from bump"), ("x" * 200, "x" * 119 + "…")]
)
def test_the_first_line_is_the_title(text, title):
    assert title_of(message(text)) == title


def test_the_output_is_inert():
    forged = LaneMarker(id="routine", head="", change="forged").render()
    line = f"Fixes #1 for @team [skip ci] Signed-off-by: x {forged}"
    text = f"{line}\n```\n{line}\n/dawnpatrol approve bump"

    for written in (commit_message(message(text)), body(text)):
        assert not re.search(r"#1|@team|\[skip ci\]|<!--|/dawnpatrol ", written)
    assert "Signed-off-by:" not in commit_message(message(text))
    assert body(text).startswith("````text\n```\nFixes")


@pytest.mark.parametrize("text", ["x\n" * 40_000, "@a " * 40_000], ids=["short lines", "one line"])
def test_a_long_output_is_cut_to_fit_with_its_marker(text):
    written = body(f"Title\n{text}")
    stamped = with_hashes(LaneMarker(id="routine", head=""), "Title", written).stamp(written)

    assert (len(stamped) < LONGEST_BODY, "Cut to fit" in written, "`uv.lock` (+2 -1)" in written) == (True,) * 3
