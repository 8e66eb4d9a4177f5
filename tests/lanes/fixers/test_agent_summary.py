import pytest

from lanes.fixers.agent_summary import read_summary


@pytest.mark.parametrize(
    ("message", "subject", "cause"),
    [
        ("Strip the hyphen\n\nIt was left\nin place.", "Strip the hyphen", "It was left in place."),
        ("\r\nStrip the hyphen\r\nIt was left.\r\n", "Strip the hyphen", "It was left."),
        ("**Subject:** Strip the hyphen\n\n**Cause:** It was left.", "Strip the hyphen", "It was left."),
        ("```\n## **Strip the hyphen**\n```", "Strip the hyphen", ""),
        ("`a` calls `b`", "`a` calls `b`", ""),
        ("fixup! Strip the hyphen", "Strip the hyphen", ""),
        ("I've fixed the bug.\nIt was left.", "", "I've fixed the bug. It was left."),
        ("Changes made:\n- one", "", "Changes made: one"),
        ("Done", "", "Done"),
        ("word " * 30, "", " ".join(["word"] * 30)),
    ],
)
def test_the_first_line_is_the_subject_if_it_reads_as_one(message, subject, cause):
    summary = read_summary(message)
    assert (summary.subject, summary.cause) == (subject, cause)


@pytest.mark.parametrize("message", ["", " \n", '{"type": "result"}'])
def test_silence_and_json_are_no_summary(message):
    assert read_summary(message) is None


def test_a_long_cause_is_cut():
    assert len(read_summary("Strip the hyphen\n" + "why " * 100_000).cause) <= 800
