"""Suggestions of older issues that read alike."""

import random
from datetime import UTC, datetime

import pytest

from state.models.issue import Issue
from triage.issues.duplicates import similar_issues

REPORTS = [
    ("slugify leaves a hyphen at the end", "A title that closes with punctuation gets a trailing hyphen."),
    ("Invoice PDF has no logo", "The header is blank when printed."),
    ("Login loops with SSO", "The identity provider redirects forever."),
    ("Cart total ignores shipping", "Postage is never charged."),
    ("Trailing hyphen from slugify", "Punctuation at the end of a title leaves a hyphen."),
]
TEMPLATES = [
    "{}",
    "<!-- Search the tracker before filing -->\n### What happened?\n{}\n### Version\nshop 4.2 stable\n- [x] I searched",
    "Thank you for taking the time to fill in this report!\n\nSummary of the trouble: {}\n\nOS: Ubuntu Linux 24.04",
    "**Describe the bug**\r\n{}\r\n\r\n**Screenshots**\r\nIf applicable, attach screenshots.\r\n_No response_",
]


def tracker(reports, template="{}"):
    return [Issue(number=n, title=title, body=template.format(body)) for n, (title, body) in enumerate(reports, 1)]


def suggested(issues):
    return {number: [s.number for s in found] for number, found in similar_issues(issues).items() if found}


def backlog(size):
    chance = random.Random(1)
    words = [f"topic{a}{b}" for a in "bcdfg" for b in "bcdfghjkmnp"]
    return [(" ".join(chance.sample(words, 4)), " ".join(chance.sample(words, 12))) for _ in range(size)]


@pytest.mark.parametrize("template", TEMPLATES)
def test_only_what_authors_wrote_is_likeness(template):
    issues = tracker(REPORTS, template)
    assert suggested(issues) == {5: [1]}
    assert similar_issues(issues)[5][0].near
    assert suggested(issues[:2]) == {}


def test_a_template_that_two_of_five_use_is_no_likeness():
    assert suggested(tracker(REPORTS[:2], TEMPLATES[2]) + tracker(REPORTS)[2:]) == {5: [1]}


def test_words_that_any_report_has_are_no_likeness():
    assert suggested(tracker([("Bug: login fails with an error", ""), ("Error: export fails, a bug", "")])) == {}


def test_the_same_subject_is_suggested_but_not_near():
    (found,) = similar_issues(tracker([*REPORTS[:4], ("Cart forgets coupons after a reload", "")]))[5]
    assert (found.number, found.near) == (4, False)


def test_an_issue_posted_twice_keeps_its_body():
    body = "The exporter writes semicolons between the columns."
    assert suggested(tracker([("Odd file", body), *REPORTS[:3], ("CSV trouble", body)])) == {5: [1]}


def test_an_error_that_many_quote_is_no_template():
    error = "LedgerError: journal checksum differs from its header"
    reports = [(f"topic{letter}", f"{error}\nother{letter}") for letter in "bcdfghjk"]
    assert len(suggested(tracker(reports))[8]) == 5


def test_identifiers_match_their_words():
    assert suggested(tracker([("loadConfig rejects tabs", ""), ("Cannot load config", "")])) == {2: [1]}


def test_older_is_by_date_and_then_by_number():
    first, *_, last = tracker(REPORTS)
    dated = [
        first.but(created_at=datetime(2024, 2, 1, tzinfo=UTC)),
        last.but(created_at=datetime(2024, 1, 1, tzinfo=UTC)),
    ]
    assert suggested(dated) == {1: [5]}
    assert suggested([last, dated[0]]) == {5: [1]}


def test_an_original_is_found_far_back():
    issues = tracker([REPORTS[0], *backlog(400), REPORTS[4]])
    assert [found.number for found in similar_issues(issues, only=[402])[402]] == [1]


def test_neither_order_nor_only_changes_an_answer():
    issues = tracker(backlog(60))
    whole = similar_issues(issues)
    assert similar_issues(issues[::-1], only={7, 60, 999}) == {7: whole[7], 60: whole[60]}
    assert len(whole[60]) == 5
    for number, found in whole.items():
        assert all(similar.number < number for similar in found)
        assert found == sorted(found, key=lambda similar: -similar.score)


def test_nothing_to_compare():
    assert similar_issues([]) == {}
    assert similar_issues(tracker([("", ""), ("?", "")])) == {1: [], 2: []}
