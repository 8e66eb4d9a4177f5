import pytest

from tests.triage.readers.support import actions_log, reading, step


@pytest.mark.parametrize(
    ("command", "marked", "failure_class"),
    [
        ("./ci", "»Error: you have hit the rate limit, try again in 60 s", "infra"),
        ("./ci", "»Error: failed to download the model", "infra"),
        ("./ci", "»Error: failed to connect to localhost", "build"),
        ("make test", "»Error: quota is wrong", "test"),
        ("./ci", "»OSError: [Errno 24] Too many open files: 'a.c'", "infra"),
        ("docker compose up --wait", "Container db Healthy\n»container shop-1 is unhealthy", "infra"),
        ("netlify deploy", "»Error: site unknown", "infra"),
        ("acme/setup-zig@v1", "»Error: no release 99", "dependency"),
        ("python -m cart", "»/usr/bin/python: No module named cart", "dependency"),
        ("make test", "»Can't locate Shop/Cart.pm in @INC (you may need to install it)", "dependency"),
        ("make test", "»ImportError: libGL.so.1: cannot open shared object file", "dependency"),
        ("./ci", "»ImportError: cannot import name 'a' from 'b' (/v/site-packages/b.py)", "dependency"),
        ("make test", "»ImportError: cannot import name 'a' from 'b' (/w/b.py)", "build"),
        ("./ci", "»Package cart was not found in the pkg-config search path.", "dependency"),
        ("make test", "»a.x:1:19: error: 'y' undeclared\nmake: *** [Makefile:4: test] Error 1", "build"),
        ("make lint", "»a.x:1:19: error: line too long", "lint"),
        ("./ci", "»a.x:1:19: error: too long [line-length]", "lint"),
        ("./ci", "»Error: 3 style violations", "lint"),
        ("./ci", "»./ci: line 1: VERSION: unbound variable", "build"),
        ("./ci", "»tar: a.tgz: Cannot open: No such file\ntar: Error is not recoverable: exiting now", "build"),
        ("./ci", "NOTICE: table a does not exist, skipping\n»The path 'dist' does not exist", "build"),
    ],
)
def test_an_unknown_tool_is_titled_and_classed_by_its_error(command, marked, failure_class):
    (failure,) = reading(actions_log(step(command, marked.replace("»", ""), failed=True))).failures
    error = marked.partition("»")[2].splitlines()[0]
    assert (failure.message, failure.failure_class, failure.runner) == (error, failure_class, None)


@pytest.mark.parametrize(("status", "failure_class"), [(124, "infra"), (143, "infra"), (1, "build")])
def test_a_command_that_was_stopped_is_an_outage(status, failure_class):
    log = actions_log(step("./ci", "working", failed=True)).replace("exit code 1.", f"exit code {status}.")
    assert reading(log).failure_class == failure_class
