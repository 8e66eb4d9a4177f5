"""One message with the cause and the remedy, no traceback, and nothing lost."""

import codecs
import gzip
import json

import pytest

from gateways.errors import UsageError
from state.config.project import load_config
from tests.support.logs import SLUG, junit
from tests.support.project import Project
from triage.readers.start_failure import could_not_start
from triage.sources.issue_file import read_issue_file

CONFIG = ".github/dawnpatrol.yml"
ISSUES = '[{"number": 1, "title": "Café crashes"},\n {"number": 2, "title": "007"}]\n'
BOMB = "a: &a [x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join(['*' + a] * 9)}]\n" for a, b in zip("abcdef", "bcdefg", strict=True)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("test: [unclosed\n", "not valid YAML"),
        ("only:\n\tjobs: x\n", "line 2"),
        ("- test\n", "one YAML mapping"),
        ("tets: pytest\n", "unknown key `tets`. Did you mean `test`?"),
        ("ignore:\n  workflow: x\n", "Did you mean `workflows`?"),
        ("test: a\ntest: b\n", "sets `test` a second time"),
        ("max_lanes: many\n", "`max_lanes`: 'many'"),
        ("max_duration: 30\n", "such as 30m"),
        ("handover: email\n", "'confirmed', 'pr' or 'inbox'"),
        ("state_ref: 'a:b'\n", "`state_ref`"),
        (BOMB, "20,000 values"),
    ],
)
def test_a_bad_config_is_explained(folder, text, words):
    folder.write({CONFIG: text})
    with pytest.raises(UsageError) as raised:
        load_config(folder.path)
    assert words in str(raised.value)
    assert CONFIG in str(raised.value)


def test_config_text_stays_text(folder):
    folder.write({CONFIG: "---\r\ntest: true\r\nlabels: [no, 1.10, 010]\r\nsetup:\r\n".encode("utf-16")})
    config = load_config(folder.path)
    assert (config.test, config.labels, config.setup) == ("true", ("no", "1.10", "010"), None)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + ISSUES.replace("\n", "\r\n").encode(),
        ISSUES.encode("utf-16"),
        ISSUES.encode("cp1252"),
        gzip.compress(ISSUES.encode(), mtime=0),
        ISSUES.replace(",\n ", "][").encode(),
        "\n\n".join(map(json.dumps, json.loads(ISSUES))).encode(),
    ],
)
def test_an_issues_file_reads_the_same_however_it_was_saved(folder, content):
    folder.write({"issues": content})
    assert [(i.number, i.title) for i in read_issue_file(folder.path / "issues")] == [(1, "Café crashes"), (2, "007")]


BAD_INPUTS = [
    ({CONFIG: "tets: x\n"}, [], 2, "Did you mean `test`?"),
    ({"issues.json": ISSUES[:30]}, [], 2, "not valid JSON at line 1"),
    ({"issues.json": '[{"title": "x"}]'}, [], 2, "Entry 1 of the issues file"),
    ({"issues.json": ""}, [], 2, "write [] for no issues"),
    ({"issues.json": None}, [], 2, "No such file"),
    ({"ci.xml": junit(passed=[SLUG])[:70]}, [], 1, "Cannot tell a result"),
    ({}, ["--max-duration", "soon"], 2, "such as 30m"),
    ({}, ["--finding", "99"], 2, "no open finding 99"),
    ({}, ["--repo", "acme/widgets"], 2, "Set GITHUB_TOKEN"),
]


@pytest.mark.slow
def test_bad_input_loses_nothing(project):
    good = {"issues.json": ISSUES, "ci.xml": junit([SLUG]), CONFIG: ""}
    usual = ["--issues", "issues.json", "--ci", "ci.xml", "--max-lanes", "0"]
    project.write(good)
    project.triage(*usual)
    ledger = project.git("rev-parse", "refs/dawnpatrol/local:ledger.json")
    for files, arguments, code, words in BAD_INPUTS:
        project.write(good | files)
        result = project.triage(*usual, *arguments, expect=code)
        (message,) = result.stderr.splitlines()
        assert words in message
        assert result.status in ("failed", "degraded"), words
        assert project.git("rev-parse", "refs/dawnpatrol/local:ledger.json") == ledger, words


@pytest.mark.parametrize("command", ["./README.md", "python -m no_such_runner"])
def test_a_test_command_that_cannot_start_is_not_a_finding(project, command):
    project.write({CONFIG: f"test: {command}\n"})
    result = project.triage(expect=1)
    assert (result.status, result.findings) == ("degraded", {})
    assert "cannot start" in result.stderr
    assert "Fix `test`" in result.stderr


@pytest.mark.parametrize("command", ["no-such-runner -q", "echo 'unclosed", "make no-such-target"])
def test_real_programs_that_never_reach_their_tests_are_recognised(folder, command):
    result = folder.shell(command)
    assert could_not_start(result.code, (result.stdout + result.stderr).encode(), in_fresh_checkout=False)


def test_no_repository_no_commits_and_nothing_to_read(folder, project):
    assert "not in a git repository" in folder.triage(expect=2).stderr
    assert "no commits" in Project.create(folder.path / "new", folder.env, {}).triage(expect=2).stderr
    assert "nothing to read" in project.triage(expect=2).stderr


@pytest.mark.slow
@pytest.mark.draft_at_once
def test_a_bad_token_is_one_message(hosted):
    hosted.ci(SLUG)
    for _ in ("before any state", "with state"):
        result = hosted.morning(env={"GITHUB_TOKEN": "not-a-real-token"}, expect=1)
        (message,) = result.stderr.splitlines()
        assert "401" in message
        assert "Set GITHUB_TOKEN" in message
        assert hosted.morning().only["state"] == "awaiting-review"


def test_a_cost_that_is_not_a_number_is_a_usage_error(project):
    assert "not a number" in project.run("triage", "--max-cost", "nan", expect=2).stderr
