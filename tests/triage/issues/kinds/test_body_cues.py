"""What an issue's body says of its kind. The examples are model-written and model-labelled."""

import random

import pytest

from triage.issues.kinds.body_parts import prose_and_template
from triage.issues.kinds.by_wording import POINTS, kind_by_wording
from triage.issues.kinds.cues import body_cues, title_cues
from triage.issues.kinds.pasted_output import has_error_line, has_trace, is_mostly_pasted
from triage.issues.kinds.phrases import PROSE, REQUEST_VERBS, TEMPLATE, TITLE
from triage.sources.payloads import issue_from

# The names hold a request's words, which are not the author's.
PASSING = "".join(f"tests/test_cart.py::test_new_feature_allows_better_use_case[{n}] PASSED\n" for n in range(160))
ENDINGS = [
    "FAILED tests/test_cart.py::test_total - assert 3 == 4",
    "--- FAIL: TestTotal (0.00s)",
    "error[E0308]: mismatched types",
    "npm ERR! code ELIFECYCLE",
    "[ERROR] Tests run: 4",
    "not ok 7 - total",
    "Process completed with exit code 2.",
    "fatal: reference is not a tree",
    "Tests: 1 failed, 8 passed",
]
TRACES = [
    'Traceback (most recent call last):\n  File "cart.py", line 4, in total',
    "\tat shop.Cart.total(Cart.java:12)",
    "    at async total (cart.js:3:9)",
    "goroutine 1 [running]:",
    "thread 'main' panicked at src/cart.rs:4:9",
    "#3  0x00005555 in total ()",
    "\tfrom cart.rb:4:in 'total'",
]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("form", ["{}", "```text\n{}\n```", "From last night:\n\n{}"])
@pytest.mark.parametrize("title", ["Nightly", "Update the cart"])
def test_a_pasted_failing_log_is_a_bug(title, form, ending):
    assert kind_by_wording(title, form.format(PASSING + ending)) == "bug"


def test_a_log_is_a_bug_though_the_limit_on_bodies_cuts_it():
    body = "Running 160 checks\n" + "".join(f"tests/test_cart.py::test_price[{n}] PASSED\n" for n in range(270))
    assert len(body) > 11_000
    issue = issue_from({"title": "Nightly", "body": body + ENDINGS[0]}, 1)
    assert kind_by_wording(issue.title, issue.body) == "bug"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Add a quiet mode", PASSING),
        ("[Feature] Shorter output", PASSING + ENDINGS[0]),
        ("Hide passing tests", f"It would be nice to see less.\n```\n{PASSING}{ENDINGS[0]}\n```"),
    ],
)
def test_a_request_may_paste_a_log(title, body):
    assert kind_by_wording(title, body) == "feature"


@pytest.mark.parametrize("trace", TRACES)
def test_a_trace_alone_is_a_bug(trace):
    assert kind_by_wording("Cart", trace) == "bug"


def test_long_prose_is_not_output():
    prose = "at the till, a clerk is told of each error and of the cards that failed to scan.\n" * 60
    assert (is_mostly_pasted(prose), has_trace(prose), has_error_line(prose)) == (False, False, False)


def test_prose_leaves_out_the_template_code_and_links():
    body = "## steps\none <!-- a hint --> two\n```\n## code\n```\n**a *bold* line**\n- [x] i looked\n"
    prose, template = prose_and_template(body + "https://a.example/bug three")
    assert prose.split() == ["one", "two", "three"]
    assert " ".join(template.split()) == "## steps **a *bold* line** - [x] i looked a hint"


def test_a_template_s_instructions_are_not_the_author_s_words():
    hint = "<!-- If it is broken, crashes or no longer works, paste the error that you are seeing. -->\n"
    assert kind_by_wording("Sidebar", hint + "A pin for it.") == "feature"
    assert kind_by_wording("Sidebar", "<!-- Logs would be helpful. -->\nIt crashes.") == "bug"


@pytest.mark.parametrize(
    ("expected", "title", "body"),
    [
        ("bug", "Cart badge", "1. Open the cart\n2. Press escape\n\n![shot](a.png)"),
        ("bug", "Rounding of refunds", "A refund of zero results in a null total."),
        ("feature", "Price lookup is slow", "Currently each row is fetched alone, which is expensive."),
        ("feature", "Avoid a second query when the cart is empty", ""),
    ],
)
def test_everyday_wording(expected, title, body):
    assert kind_by_wording(title, body) == expected


def test_the_cues_that_can_be_found_are_those_with_points():
    chance = random.Random(0)
    lists = (TITLE, PROSE, TEMPLATE)
    phrases = [phrase for each in lists for text in each.lists.values() for phrase in text.split(",")]
    phrases += [*sorted(REQUEST_VERBS), "KeyError", "how do", "[bug]", "[feature]", "[question]", "![a](b)", *TRACES]
    texts = [*phrases, *(f"## {phrase.strip()}" for phrase in phrases), PASSING + ENDINGS[0], "1. a\n2. b"]
    texts += [f"Type: {kind}" for kind in ("bug", "feature", "question")]
    texts += [" ".join(chance.sample(phrases, 4)) for _ in range(200)]
    assert {cue for text in texts for cue in title_cues(text) | body_cues(text)} == POINTS.keys()
