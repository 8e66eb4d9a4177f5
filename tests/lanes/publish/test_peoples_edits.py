"""Our text in a draft is replaced, and a person's stays."""

import json
from pathlib import Path

import pytest

from lanes.publish.peoples_edits import LONGEST_BODY, edited_draft, title_is_ours, with_hashes, with_our_text_replaced
from state.markers import CLOSING_MARKER, LaneMarker
from tests.triage.plan.builders import red

OLD = "**No fix** is in this draft.\n\n<details>\n\n```text\nthe old log, as it was\n```\n\n</details>\n"
NEW = "**Proven**, as the receipt shows.\n\n```text\nthe new log\n```\n"
ISSUE_TITLE = "slugify leaves a hyphen at the end"
RELEASED = Path(__file__).parents[2] / "stored/release-0.1.0/drafts/github.json"


def posted(text):
    return with_hashes(LaneMarker(id="f1", head="a"), "Our title", text).stamp(text)


def released_drafts():
    return [(pull["title"], pull["body"]) for pull in json.loads(RELEASED.read_text())["pulls"]]


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (posted(OLD), NEW),
        (posted(OLD).replace("\n", "\r\n"), NEW),
        (f"Closed. {CLOSING_MARKER}\n\n{posted(OLD)}", NEW),
        (f"Mine\n\n  too\n{posted(OLD)}", f"Mine\n\n  too\n\n{NEW}"),
        (f"{posted(OLD)}Mine", f"{NEW}\nMine\n"),
        (posted(OLD).replace("<details>", "```text\nmine\n```\n<details>"), f"{NEW}\n```text\nmine\n```\n"),
        (posted(OLD).replace("old log", "edited log"), f"{NEW}\nthe edited log, as it was\n"),
        ("All mine\n```\na\n```", f"All mine\n```\na\n```\n\n{NEW}"),
        (f"Mine, with no marker\n\n{NEW}", f"Mine, with no marker\n\n{NEW}"),
        ("", NEW),
    ],
)
def test_what_a_person_wrote_stays_through_two_edits(edited, expected):
    once = with_our_text_replaced(edited, NEW)
    assert once == expected
    assert with_our_text_replaced(once + posted(NEW).removeprefix(NEW), NEW) == expected


@pytest.mark.parametrize(
    "note", ["I am on it.", "- [ ] ask Kim", "## Notes\n\nSee the wiki.", "```sh\nmake test\n```", "```\nmy log\n```"]
)
def test_a_note_stays_wherever_it_is_put_and_none_of_our_old_text_does(note):
    released = [body for _, body in released_drafts()]
    proven = "**Proven:** the check fails on the base, so review it as you would any other.\n\n"
    for body in (posted(OLD), *released, proven + released[0].partition("\n\n")[2]):
        paragraphs = body.split("\n\n")
        for place in range(len(paragraphs) + 1):
            if "".join(paragraphs[:place]).count("```") % 2 == 0:
                edited = "\n\n".join([*paragraphs[:place], note, *paragraphs[place:]])
                assert with_our_text_replaced(edited, NEW, ISSUE_TITLE).replace(NEW, "").strip() == note


def test_a_title_is_ours_until_a_person_changes_it():
    assert [title_is_ours(title, posted(OLD), red()) for title in ("Our title", "Mine")] == [True, False]
    for title, body in released_drafts():
        finding = red(title=ISSUE_TITLE)
        answers = [title_is_ours(each, body, finding) for each in (title, f"{title} (on hold)", "Mine")]
        assert answers == [True, False, False]


@pytest.mark.parametrize(("title", "expected"), [("Our title", "Third"), ("Mine", "Mine")])
def test_a_persons_title_stays_through_two_edits(title, expected):
    pull = {"title": title, "body": posted(OLD)}
    for ours in ("Second", "Third"):
        pull = edited_draft(pull, red(), LaneMarker(id="f1", head="b"), ours, NEW)
    assert pull["title"] == expected


def test_our_folded_text_gives_way_to_a_persons_at_the_limit():
    note = "x" * (LONGEST_BODY - 1000)
    pull, longer = {"title": "Mine", "body": f"{note}\n{posted(OLD)}"}, f"{NEW}\n<details>{'y' * 1000}</details>\n"
    body = edited_draft(pull, red(), LaneMarker(id="f1", head="b"), "Title", longer)["body"]
    assert (body.startswith(f"{note}\n\n{NEW}"), len(body) <= LONGEST_BODY) == (True, True)
