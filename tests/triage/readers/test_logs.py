import gzip
import random

import pytest

from state.config.project import LogPattern
from state.models.reading import Failure, Tally
from tests.triage.readers.logs.samples import FORMS, GREEN, RED
from tests.triage.readers.support import actions_log, messages, reading, step
from triage.readers.logs import runners
from triage.readers.protocols import ToolRun


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_log(form):
    assert messages(reading(RED)) == {"tests/test_menu.py::test_name": "AssertionError: assert 'cafe' == 'café'"}
    result = reading(FORMS[form])
    assert result.but(notices=()) == reading(RED)
    assert bool(result.notices) == (form == "long line")


def test_a_byte_that_is_not_utf_8_spoils_only_itself():
    assert reading(b"\x93 built\n" + RED.encode()).failures == reading(RED).failures
    assert list(messages(reading(RED.encode("cp1252"))).values()) == ["AssertionError: assert 'cafe' == 'café'"]


def test_only_the_failed_step_counts():
    log = actions_log(
        step("pytest || true", RED + "##[error]an annotation"),
        step("echo 'fatal: in the script'; ./pack", "packing\nError: the bundle is too big", failed=True),
        step("./report", "fatal: no report"),
        clean_up="fatal: not a git repository",
    )
    result = reading(log)
    assert messages(result) == {None: "Error: the bundle is too big"}
    assert "fatal" not in result.excerpt
    assert result.tally is None


def test_a_job_that_ends_with_no_failed_step_passed():
    assert reading(actions_log(step("./probe", "error: retrying"))).outcome == "passed"


def test_travis_names_the_command_that_failed():
    start = "travis_time:start:0a\r\x1b[0K$ "
    log = f'{start}a\nfatal: harmless\nThe command "a" exited with 0.\n{start}b\nError: real\n'
    assert messages(reading(log + 'The command "b" exited with 2.\n')) == {None: "Error: real"}


def test_green_tests_do_not_hide_what_broke_next():
    log = GREEN + "FAIL Required test coverage of 90% not reached\n"
    assert messages(reading(log)) == {None: "FAIL Required test coverage of 90% not reached"}
    result = reading(GREEN, known_red=True)
    assert (result.outcome, result.tally) == ("failed", Tally(passed=2))
    assert result.failures
    assert result.excerpt


def test_text_with_no_sign_is_unknown():
    assert reading("building\n0 errors\ndone\n").outcome == "unknown"


@pytest.mark.parametrize("content", [b"", b" \n", b"\0" * 99, b"PK\x03\x04zip", random.Random(1).randbytes(4000)])
def test_no_text_is_unreadable_unless_known_red(content):
    assert reading(content).outcome == "unreadable"
    assert reading(content).notices
    red = reading(content, known_red=True)
    assert (red.outcome, len(red.failures), red.excerpt) == ("failed", 1, "")


def test_a_cut_off_gzip_can_fail_but_never_pass():
    assert reading(gzip.compress(RED.encode())[:-6]).failures == reading(RED).failures
    assert reading(gzip.compress(GREEN.encode())[:-6]).outcome == "unreadable"


def test_the_fallback_finds_a_cause_far_from_the_end():
    cause = "src/net.c:14:3: error: unknown type name 'sock'"
    for filler in (5, 3000):
        output = f"{cause}\n" + "compiled one more\n" * filler + "make: *** [all] Error 2"
        result = reading(actions_log(step("make", output, failed=True)))
        assert messages(result) == {None: cause}
        assert cause in result.excerpt


def test_with_no_error_line_the_fallback_names_the_command():
    log = actions_log(step("./check.sh", "took 3.2s", failed=True))
    assert messages(reading(log)) == {None: "Step failed: ./check.sh"}


def test_reruns_that_end_green_are_flaky():
    log = """\
=== test session starts ===
t/test_n.py::test_net RERUN     [ 50%]
t/test_n.py::test_net PASSED    [ 50%]
t/test_n.py::test_bad RERUN     [100%]
t/test_n.py::test_bad FAILED    [100%]
=== 1 failed, 1 passed, 2 rerun in 0.10 seconds ===
"""
    result = reading(log)
    assert (result.flaky, list(messages(result))) == (("t/test_n.py::test_net",), ["t/test_n.py::test_bad"])


def test_a_large_log_keeps_a_failure_in_its_middle():
    noise = ("ERROR retrying " + "." * 200 + "\n") * 25_000
    result = reading(actions_log(step("a", noise), step("pytest", RED, failed=True), step("b", noise)))
    assert result.failures == reading(RED).failures
    assert "large" in result.notices[0]


def test_several_tools_in_one_log(monkeypatch):
    def rule(word, failure_class, **options):
        return lambda lines: [
            ToolRun(range(at, at + 1), [Failure(message=line, failure_class=failure_class)], **options)
            for at, line in enumerate(lines)
            if word in line
        ]

    extra = (rule("cafe", "infra"), rule("unused", "lint"), rule("gave up", "build", is_secondary=True))
    monkeypatch.setattr(runners, "RUNNER_READERS", runners.RUNNER_READERS + extra)
    result = reading(f"a.py: unused import\n{RED}wrapper gave up\n")
    assert [failure.failure_class for failure in result.failures] == ["lint", "test"]
    assert result.failure_class == "test"
    assert "unused import" in result.excerpt
    assert messages(reading("wrapper gave up\n")) == {None: "wrapper gave up"}


def test_a_projects_pattern_names_tests_and_outranks_the_readers():
    patterns = [LogPattern(match=r"^BAD (?P<test>\S+): (?P<message>.+)"), LogPattern(match="BAD", failure_class="lint")]
    result = reading("a.c:1:2: error: only a probe\nBAD login: no cookie\n", patterns=patterns)
    assert (messages(result), result.failure_class) == ({"login": "no cookie"}, "test")
    assert reading(actions_log(step("./probe", "BAD login: no cookie")), patterns=patterns).outcome == "passed"


def test_a_pattern_inside_a_failing_test_sets_its_class():
    result = reading(RED, patterns=[LogPattern(match="AssertionError: assert 'cafe'", failure_class="infra")])
    assert [(f.test, f.failure_class) for f in result.failures] == [("tests/test_menu.py::test_name", "infra")]


def test_a_pattern_is_found_in_the_middle_of_a_large_log():
    noise = ("." * 2000 + "\n") * 2500
    log = actions_log(step("./run", f"{noise}#7 1.25 \x1b[31mlicence\x1b[0m seat taken\n{noise}", failed=True))
    result = reading(log, patterns=[LogPattern(match="^licence seat taken$", failure_class="infra")])
    assert (messages(result), result.failure_class) == ({None: "licence seat taken"}, "infra")
    assert "large" in result.notices[0]
