import pytest

from tests.triage.readers.logs.samples import RED
from tests.triage.readers.logs.tools.samples import FAILING, HARMLESS
from tests.triage.readers.support import actions_log, messages, reading, step
from triage.readers.logs.tools import MOST_FAILURES


def failed(output, command="./ci"):
    return reading(actions_log(step(command, output, failed=True)))


def causes(result):
    return [(failure.failure_class, failure.runner) for failure in result.failures]


@pytest.mark.parametrize(("failure_class", "tool", "marked"), FAILING, ids=[row[1] for row in FAILING])
def test_each_tool_is_named_with_its_error(failure_class, tool, marked):
    error = marked.partition("»")[2].splitlines()[0].replace("##[error]", "").replace("[javac]", "").strip()
    result = failed(marked.replace("»", ""))
    assert causes(result) == [(failure_class, tool)]
    assert error in result.failures[0].message
    assert error in result.excerpt
    assert result.failures[0].test is None


@pytest.mark.parametrize("output", HARMLESS)
def test_harmless_output_is_no_failure(output):
    assert reading(output).failure_class == "none"


def test_no_output_fails_a_green_job():
    output = "\n".join(row[2].replace("»", "") for row in FAILING if row[0] != "infra")
    assert reading(actions_log(step("./ci || true", output))).outcome == "passed"
    assert reading(f"$ ./ci\n{output}\n\nDone. Your build exited with 0.\n").outcome == "passed"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("./ci", "Connection reset by peer\nSuccessfully installed six\nError: too big", ("build", None)),
        ("./ci", "Could not resolve host: registry.example\n" + "working\n" * 99 + "Error: too big", ("build", None)),
        ("./ci", "Connection timed out\n1 test failed", ("test", None)),
        ("./ci", "a.py:1:1: E501 long\n" + "working\n" * 200 + "KeyError: 'version'", ("build", None)),
        ("./ci", "Running tests\nSegmentation fault (core dumped)", ("test", None)),
        ("./ci", RED.replace("AssertionError", "OSError: Network is unreachable"), ("test", "pytest")),
        ("./ci", RED + "##[error]The operation was canceled.", ("test", "pytest")),
        ("./ci", "a.py:1:1: E501 long\n##[error]The operation was canceled.", ("lint", "flake8")),
        ("./ci", "a.py:1:1: E501 long\n" + "ok\n" * 40 + "##[error]The operation was canceled.", ("infra", "runner")),
        ("./ci", "Connection reset\nFailed to execute goal a:maven-surefire-plugin: VM crash", ("test", "tests")),
        ("make test", "Error: connect to localhost:5432: Connection refused", ("test", None)),
        ("pip install -r test.txt", "it went wrong", ("dependency", None)),
        ("make lint", "two files are bad", ("lint", None)),
        ("npm test", "> shop@1.0.0 pretest\n> oddlint src\nbad\nnpm ERR! Test failed.", ("lint", None)),
        ("tsc --noEmit", "a.ts(1,7): error TS2322: Wrong type.", ("build", "tsc")),
        ("./ci", "./ci: line 2: ccache: command not found\nError: too big", ("build", None)),
        ("make test", "./ci: line 2: ccache: command not found\n" + "working\n" * 40, ("test", None)),
        ("make test", "sh: 1: jest: not found\nError: failed with exit code 127", ("dependency", "program")),
        ("./ci", "Updating the changelog\nNo changelog needed\nError: too big", ("build", None)),
        ("./ci", "fatal: detected dubious ownership in repository at '/w'\n" + "working\n" * 99, ("infra", None)),
        ("./ci", "torch.OutOfMemoryError: CUDA out of memory.\n" + "loading\n" * 99, ("infra", "memory")),
        ("python test.py", "ModuleNotFoundError: No module named 'yaml'", ("dependency", None)),
        ("npm test", "Error: Cannot find module './cart'", ("build", None)),
        ("git diff --exit-code", "diff --git a/go.sum b/go.sum\n+x", ("lint", "generated-files")),
        ("./ci", "Obtaining file:///w\nz.c:1:1: error: no\nERROR: Failed building wheel for z", ("build", "cc")),
    ],
)
def test_the_cause_is_told_from_what_surrounds_it(command, output, expected):
    assert causes(failed(output, command)) == [expected]


def test_an_upload_that_fails_after_the_tests_is_not_the_cause():
    log = actions_log(step("pytest", RED, failed=True), step("./upload", "401 Unauthorized", failed=True))
    assert causes(reading(log)) == [("test", "pytest")]


def test_the_root_cause_at_the_end_of_a_long_line_is_seen():
    line = f"[ERROR] Could not resolve dependencies for {'a:b:jar:1 -> ' * 80}: Name or service not known"
    assert causes(failed(line)) == [("infra", "network")]


def test_without_a_verdict_an_outage_counts_only_as_the_last_word():
    assert causes(reading("curl: (28) Operation timed out\n")) == [("infra", "network")]
    assert causes(reading("curl: (28) Operation timed out\nfetched from the mirror\n")) == []


def test_errors_are_distinct_and_capped():
    assert len(failed("a.c:1:1: error: no\na.c:2:1: error: nor\n" * 2).failures) == 2
    assert len(failed("".join(f"a.c:{n}:1: error: no\n" for n in range(99))).failures) == MOST_FAILURES


def test_an_error_under_a_heading_names_its_file():
    assert messages(failed("/w/a.js\n  2:1  error  Bad  no-undef")) == {None: "/w/a.js:2:1  error  Bad  no-undef"}


def test_lint_errors_leave_no_room_to_warnings():
    excerpt = failed("/w/a.js\n  1:1  error  Bad  no-undef\n" + "  2:1  warning  Meh  no-console\n" * 40).excerpt
    assert "Bad" in excerpt
    assert "Meh" not in excerpt


def test_a_rare_error_is_shown_among_many_alike():
    output = "".join(f"a.c:{n}:1: error: no\n" for n in range(15)) + "b.c:1:1: error: rare"
    assert "error: rare" in failed(output).excerpt


@pytest.mark.parametrize(
    ("steps", "is_gate"),
    [
        (["exit 1"], True),
        (['echo "A job failed" && exit 1'], True),
        (['if [ "failure" != "success" ]; then exit 1; fi'], True),
        (["re-actors/alls-green@release/v1", "python -m decide"], True),
        (["make", "exit 1"], False),
        (['echo "$(./check)" && exit 1'], False),
        (["test -f dist/app"], False),
    ],
)
def test_gate_jobs(steps, is_gate):
    log = actions_log(*(step(script, "", failed=script is steps[-1]) for script in steps))
    assert (causes(reading(log)) == [("build", "gate")]) == is_gate
