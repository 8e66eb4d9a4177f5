"""Past each limit in docs/limits.md, input is refused or cut, and the user is told."""

import gzip
import json
import tarfile

import pytest

from gateways.errors import UsageError
from routines.runner.events import read_event
from state.config.project import Config
from state.config.yaml_file import load_yaml
from tests.support.fake_github import Job
from tests.triage.readers.reports.samples import JUNIT
from tests.triage.readers.support import reading
from triage.readers.preprocessing import document
from triage.sources.issue_file import read_issue_file

MB = 1 << 20


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 21 + "b" + "]" * 21,
        "a: &a [*a]",
        f"a: &a [{'~,' * 200}]\nb: [{'*a,' * 200}]",
        f"a: &a {'x' * 10_000}\nb: [{'*a,' * 200}]",
        f"a: &a {'[' * 12}b{']' * 12}\nb: {'[' * 12}*a{']' * 12}",
    ],
    ids=["deep", "holds itself", "aliased nulls", "aliased text", "deep by alias"],
)
def test_yaml_past_a_limit_is_refused(text):
    with pytest.raises(UsageError, match="20 deep, or holds over 20,000 values or 2,000,000 characters"):
        load_yaml(text, Config, "config")


def test_yaml_is_not_read_beyond_the_limit():
    with pytest.raises(UsageError, match="20 deep"):
        load_yaml("a: " + "[" * 30 + "\n" + "b,\n" * 9 + "@ not YAML", Config, "config")


def test_aliases_within_the_limits_work():
    config = load_yaml("only: {jobs: &jobs [a, b], workflows: *jobs}", Config, "config")
    assert config.only.workflows == ("a", "b")


def test_a_cut_issue_says_so(tmp_path):
    issues = [{"number": size, "title": "Crash", "body": "x" * size} for size in (8000, 8001)]
    (path := tmp_path / "issues.json").write_text(json.dumps(issues))
    whole, cut = read_issue_file(path)
    assert whole.body == "x" * 8000
    assert 7990 < len(cut.body) <= 8000
    assert cut.body.strip("x") == "\n[...]\n"


def test_a_payload_that_nests_too_deep_is_passed_on_as_text(tmp_path):
    for depth, kind in ((200, list), (201, str), (5000, str)):
        (path := tmp_path / "payload").write_text("[" * depth + "]" * depth)
        assert isinstance(read_event("push", path).payload, kind)


def test_only_a_line_that_was_cut_gives_a_notice():
    assert reading("é" * 4000 + "\n").notices == ()
    assert reading("é" * 4001 + "\n").notices == ("Lines over 4,000 characters lost their middle (1 of them).",)


def test_a_gzip_bomb_is_cut_with_a_notice(monkeypatch):
    monkeypatch.setattr(document, "MOST_UNPACKED_BYTES", MB)
    result = reading(gzip.compress(b"all is well\n" * (MB // 4)))
    assert result.outcome == "unreadable"
    assert "of the gzip file were read" in result.notices[0]


def test_xml_nested_too_deeply_keeps_its_failures_with_a_notice():
    result = reading('<testsuite><testcase name="a"><failure/></testcase>' + "<testsuite>" * 300)
    assert [failure.test for failure in result.failures] == ["a"]
    assert "nested too deeply" in result.notices[0]


def test_a_morning_says_what_it_cut_and_left_unread(hosted):
    artifacts = {f"junit-{number}": JUNIT.encode() for number in range(12)} | {"junit-0": b"<testsuite><test"}
    run = hosted.hub.add_run("CI", {"test": Job("failure", "x" * 5000)}, artifacts=artifacts)
    hosted.hub.upload(run, "last", JUNIT.encode())
    shown = " ".join(hosted.clone().run("triage", "--dry-run").stderr.split())
    assert "CI / test: Lines over 4,000 characters" in shown
    assert "Only 12 of 13 artifacts were read" in shown
    assert "Artifact junit-0: The XML is cut off" in shown


@pytest.mark.slow
def test_an_artifact_that_is_too_large_is_named_and_not_downloaded(hosted):
    run = hosted.hub.add_run("CI", {"test": Job("failure", "no")})
    hosted.hub.upload(run, "junit", b"x").content = bytes(101 * MB)
    assert "Artifact junit: It is over 100 MB" in json.dumps(hosted.morning("--dry-run").json["sources"])
    assert not [request for request in hosted.hub.requests if request.path.endswith("/zip")]


def tar_bomb():
    member = tarfile.TarInfo("core")
    member.size = 513 * MB
    return gzip.compress(member.tobuf()) + gzip_bomb(513)


def gzip_bomb(megabytes):
    return gzip.compress(b" " * MB) * megabytes


ROUTINE = ".github/routines/big.md"
REFUSALS = {
    "config": (".github/dawnpatrol.yml", lambda: "#" * (MB + 1), "triage", "larger than 1 MB"),
    "env file": ("env", lambda: "#" * (MB + 1), "--env-file env runs", "larger than 1 MB"),
    "issues": ("issues", lambda: gzip_bomb(257), "duplicates --issues issues", "larger than 256 MB"),
    "nested issues": ("issues", lambda: "[" * 5000, "duplicates --issues issues", "nests too deep"),
    "archive": ("out.tgz", tar_bomb, "explain out.tgz", "unpacks to over 512 MiB"),
    "JSON report": ("r", lambda: gzip.compress(b'{"numTotalTests": ') + gzip_bomb(65), "explain r", "over 64 MiB"),
    "patch": ("p", lambda: bytes(64 * MB + 1), "verify --patch p --test a", "larger than 64 MB"),
    "payload": ("p", lambda: gzip_bomb(9), "tick --event push --payload p", "larger than 8 MB"),
    "routine": (ROUTINE, lambda: "#" * (MB + 1), "run big", "larger than 1 MB"),
    "source": (
        ROUTINE,
        lambda: f"---\nrun: cat\nsources: {{a: {{required: true, run: 'echo {'[' * 201}{']' * 201}'}}}}\n---\n",
        "run big",
        "nests over 200 deep",
    ),
    "output": (ROUTINE, lambda: f"---\nrun: yes | head -c {8 * MB + 1}\n---\n", "run big", "printed over 8 MB"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", REFUSALS)
def test_the_command_refuses_and_names_the_limit(project, name):
    path, content, command, words = REFUSALS[name]
    project.write({path: content()})
    result = project.run(*command.split(), expect=None)
    assert result.code in (1, 2)
    assert words in " ".join((result.stdout + result.stderr).split())
