"""Issues in plain prose, against real pytest output and other runners' messages."""

import random

import pytest

from state.models.issue import Issue
from state.models.reading import Failure
from tests.triage.issues.joining import prose_cases
from tests.triage.issues.joining.pytest_runs import run_pytest
from triage.issues.joining import JoinResult, match_issues

CASES = [(key, line.strip()) for key, lines in prose_cases.ISSUES.items() for line in lines.strip().splitlines()]
DESCRIPTIONS = [(key, line[2:]) for key, line in CASES if line.startswith("+")]
NEAR_MISSES = [(key, line[2:]) for key, line in CASES if line.startswith("-")]
SUGGESTED_ONLY = [(key, line[2:]) for key, line in CASES if line.startswith("?")]
SLUG, PORT = "test_trailing_hyphen", "test_port_is_int"


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    failures = run_pytest(tmp_path_factory.mktemp("project"), prose_cases.MODULES) | prose_cases.OTHER_RUNNERS
    return {key: [failure] for key, failure in failures.items()}


def issue(number, line, **fields):
    title, _, body = line.partition(" | ")
    return Issue(number=number, title=title, body=body, **fields)


def near_misses():
    return [issue(number, line) for number, (_, line) in enumerate(NEAR_MISSES, 100)]


def joins(problems, issues):
    matches = match_issues(problems, issues)
    assert matches.keys() == problems.keys()
    return {key: [link.number for link in match.joined] for key, match in matches.items() if match.joined}


@pytest.mark.parametrize(("key", "line"), DESCRIPTIONS)
def test_a_description_joins_its_failure_alone_and_among_near_misses(problems, key, line):
    assert joins(problems, [issue(1, line)]) == {key: [1]}
    assert joins(problems, [issue(1, line), *near_misses()]) == {key: [1]}


@pytest.mark.parametrize(("key", "line"), NEAR_MISSES)
def test_a_near_miss_does_not_join_even_as_the_only_issue(problems, key, line):
    assert joins({key: problems[key]}, [issue(1, line)]) == {}


@pytest.mark.parametrize(("key", "line"), SUGGESTED_ONLY)
def test_similar_wording_is_only_suggested(problems, key, line):
    assert match_issues(problems, [issue(1, line)])[key] == JoinResult(possibly_same=(1,))


def test_descriptions_join_in_a_large_tracker_that_shares_their_words(problems):
    chance = random.Random(1)
    common = ["config", "file", "string", "port", "end", "number", "slug"]
    words = [f"topic{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    backlog = [
        issue(n, " ".join([*chance.sample(words, 4), chance.choice(common), "|", *chance.sample(words + common, 8)]))
        for n in range(20, 2000)
    ]
    issues = [issue(14, "slugify leaves a hyphen at the end"), issue(15, "Port from the config file is a string")]
    assert joins(problems, backlog + issues) == {SLUG: [14], PORT: [15]}


def test_the_link_says_what_is_shared_and_does_not_claim_the_name(problems):
    (link,) = match_issues(problems, [issue(14, "slugify leaves a hyphen at the end")])[SLUG].joined
    assert link.why == "describes the failure (slugify, hyphen, end)"
    assert not link.names_test


def test_of_two_equally_good_issues_neither_joins(problems):
    issues = [issue(1, "slugify leaves a hyphen at the end"), issue(2, "slugify leaves a trailing dash")]
    assert match_issues(problems, issues)[SLUG] == JoinResult(possibly_same=(1, 2))


def test_an_issue_that_fits_two_problems_equally_joins_neither(problems):
    twin = problems[SLUG][0].but(test="tests/test_slugify.py::test_hyphen_at_end")
    assert joins({"a": problems[SLUG], "b": [twin]}, [issue(1, "slugify leaves a hyphen at the end")]) == {}


def test_an_issue_that_fits_one_problem_better_joins_only_that(problems):
    other = problems[PORT][0].but(test="tests/test_config.py::test_port_is_int_in_nested_section")
    assert joins({"a": problems[PORT], "b": [other]}, [issue(1, "Config port is a string")]) == {"a": [1]}


@pytest.mark.parametrize("fields", [{"labels": ("enhancement",)}, {"type": "Feature"}])
def test_a_feature_is_only_suggested(problems, fields):
    assert match_issues(problems, [issue(1, "Trailing hyphen in slugs", **fields)])[SLUG] == JoinResult(
        possibly_same=(1,)
    )


EXAMPLE = 'For example: slugify("Hello, World!") gives hello-world- with a trailing hyphen'


@pytest.mark.parametrize(
    ("template", "copies"), [(f"<!--\n{EXAMPLE}\n-->", 1), (f"- [x] I have read this. {EXAMPLE}", 1), (EXAMPLE, 8)]
)
def test_a_template_is_no_evidence(problems, template, copies):
    assert match_issues(problems, [issue(1, f"Odd result | {EXAMPLE}")])[SLUG] == JoinResult(possibly_same=(1,))
    issues = [issue(n, f"Odd result | {template}\nReport {n}") for n in range(copies)]
    assert match_issues(problems, issues)[SLUG] == JoinResult()


@pytest.mark.parametrize("seed", range(5))
def test_order_does_not_matter(problems, seed):
    chance = random.Random(seed)
    issues = [issue(number, line[2:]) for number, (_, line) in enumerate(chance.sample(CASES, 30))]
    problems = problems | {"several": [*problems[SLUG], *problems["go"], *problems["java"], *problems["jest"]]}
    shuffled = {key: chance.sample(problems[key], len(problems[key])) for key in sorted(problems, reverse=True)}
    assert match_issues(shuffled, chance.sample(issues, len(issues))) == match_issues(problems, issues)


def test_a_wordy_title_joins_if_it_alone_says_all_of_the_tests_name():
    failure = Failure(test="shop.BasketTest.copiesDiscountVouchers", message="java.lang.AssertionError")
    fault = "one mutable voucher map is shared by unrelated customers, so discounts spill across tenants and regions"
    wordy = issue(1, f"Basket.copy(): {fault}")
    rival = issue(2, "Basket page on small phones hides voucher banner, discount badge and copy button behind a footer")
    others = [issue(2, "Basket icon overlaps the menu"), issue(3, "Voucher mails lack a subject")]
    assert joins({"a": [failure]}, [wordy, *others]) == {"a": [1]}
    assert joins({"a": [failure]}, [wordy, rival]) == {}


def test_other_faults_of_the_same_class_do_not_join_when_ours_has_no_issue():
    failure = Failure(test="shop.BasketTest.mergesGuestVouchers", message="java.lang.AssertionError")
    titles = ["Basket merge loses vouchers", "Guest basket vouchers never expire", "Basket.merge() drops guest notes"]
    for title in titles:
        assert match_issues({"a": [failure]}, [issue(1, title)])["a"] == JoinResult(possibly_same=(1,))
    issues = [issue(n, title) for n, title in enumerate([*titles, "Basket merge loses a guest's vouchers"], 1)]
    assert joins({"a": [failure]}, issues) == {"a": [4]}


def test_a_crash_joins_only_the_one_issue_with_its_exception_and_function(problems):
    java = {"java": problems["java"]}
    ours = issue(1, "Checkout is broken | A null pointer exception in refundPayment.")
    assert joins(java, [ours, issue(2, "NullPointerException in OrderService.cancel")]) == {"java": [1]}
    assert joins(java, [issue(1, "Checkout is broken | TimeoutException in refundPayment.")]) == {}
    second = issue(2, "NullPointerException in OrderService.refundPayment for gift cards")
    assert match_issues(java, [ours, second])["java"] == JoinResult(possibly_same=(2, 1))


def test_one_word_of_a_functions_name_does_not_name_the_code():
    failure = Failure(
        test="audio.MixerTest.mutesChannel",
        message="java.lang.IllegalStateException",
        detail="\tat audio.Mixer.createBus(Mixer.java:9)",
    )
    assert joins({"a": [failure]}, [issue(1, "Cannot create a muted chat channel")]) == {}
    assert joins({"a": [failure]}, [issue(1, "createBus fails for a muted channel")]) == {"a": [1]}
