"""The kind of an issue. The examples are model-written and model-labelled."""

import pytest

from state.config.project import KindLabels
from state.models.issue import Issue
from triage.issues.kinds import kind_of

TITLES = {
    "bug": """
        slugify leaves a hyphen at the end
        Port from the config file is a string
        Cart total ignores shipping
        Crash on empty input
        Export fails for large files
        Update button does nothing
        KeyError in load_config
        Can't log in with SSO
        Emails are sent twice
        parse_duration gets minutes wrong
        `add_option` drops its default
        [BUG] Dark theme
        fix(cli): exit code
        Bug: add dialog
        Why does the server crash on start?
        Login page 500s
        Could not start
        Flaky test: cart total
        Data loss on export
        mean([]) divides by zero
        Trailing hyphen in slugs
        Negative stock counts in the warehouse report
        Date off by one in the report
        The docs site certificate has expired
        Search results out of order
    """,
    "feature": """
        Add a --version flag
        Support YAML config
        Add a retry when the upload fails
        cli: allow several config files
        [Feature Request] Show errors in red
        feat(parser): comments
        Option to hide the sidebar
        Dark mode
        [leak-checker] Add a summary
        CSV export
        Windows support
        Keyboard shortcuts for the editor
        Make the timeout configurable
        It would be nice to sort by date
        Is it possible to export as PDF?
        Upgrade to Python 3.13
        Better error messages for bad config
    """,
    "question": """
        How do I set the port?
        Question: which license applies
        What is the difference between run and tick?
        Does this work with Postgres?
    """,
}


def kind(title="Sidebar", config=None, **fields):
    return kind_of(Issue(number=1, title=title, **fields), KindLabels(**config or {}))


@pytest.mark.parametrize(
    ("expected", "title"), [(name, line.strip()) for name, text in TITLES.items() for line in text.strip().splitlines()]
)
def test_a_bare_title(expected, title):
    assert kind(title) == expected


@pytest.mark.parametrize(
    ("expected", "labels"),
    [
        ("bug", ["bug", "C-bug", "kind/bug", "Type: Bug", "\U0001f41b bug", "\U0001f41b", ":bug:", "type_defect"]),
        ("feature", ["kind/feature", "type: enhancement", "C-feature-request", "FeatureRequest", "New Feature"]),
        ("question", ["question", "type:support", "kind/question"]),
    ],
)
def test_a_label_outranks_the_text(expected, labels):
    title = "Add a flag" if expected == "bug" else "Crash on start"
    assert {label: kind(title, labels=("triage", label)) for label in labels} == dict.fromkeys(labels, expected)


@pytest.mark.parametrize(
    "label", ["not-a-bug", "Not a bug", "debugger", "area/crash-reporter", "windows support", "feature: search", "task"]
)
def test_other_labels_say_nothing(label):
    assert (kind("Add a flag", labels=(label,)), kind("Crash on start", labels=(label,))) == ("feature", "bug")


def test_config_outranks_the_type_which_outranks_labels():
    assert kind(type="Feature", labels=("bug",)) == "feature"
    assert kind(type="Feature", labels=("Sev-1",), config={"bug": ["sev-*"]}) == "bug"
    assert kind(type="Bug", config={"question": ["bug"]}) == "question"
    assert kind(type="Task", labels=("bug",)) == "bug"


@pytest.mark.parametrize(
    ("expected", "body"),
    [
        ("bug", "**Describe the bug**\nGrey.\n\n**To Reproduce**\nOpen it."),
        ("bug", "### Issue type\r\n\r\nBug\r\n\r\n### Details\r\n\r\nGrey."),
        ("bug", 'Traceback (most recent call last):\n  File "a.py", line 1'),
        ("feature", "**Is your feature request related to a problem?**\nIt fails me.\n**Describe the solution**"),
        ("feature", "### Issue type\n\nFeature Request\n\n### Steps to reproduce\n\nNone"),
        ("feature", "I'd like to pin it, as an error is easy to miss."),
        ("question", "### Issue type\n\nQuestion\n"),
    ],
)
def test_the_body_decides_where_the_title_does_not(expected, body):
    assert kind(body=body) == expected
