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
        ("./ci", "»Error: SHOP_API_KEY is empty", "infra"),
        ("./ci", "»KeyError: 'SHOP_TOKEN'", "infra"),
        ("./ci", "»KeyError: 'price'", "build"),
        ("./ci", "»Error: E42\nCan't reach the server at db.shop.org", "infra"),
        ("./ci", "»Error: tests/rate-limit.js is too large", "build"),
        ("./ci", "»Error: Node.js v16.1 is not supported", "dependency"),
        ("make lint", "»Error: this tool requires Go 1.30", "dependency"),
        ("./ci", "»Error: Cannot find module './x.node'\nRequire stack:\n- /w/node_modules/x/a.js", "dependency"),
        ("./ci", "»Error: Cannot find module './x.node'\nRequire stack:\n- /w/src/a.js", "build"),
        ("./ci", "»SyntaxError: The requested module 'cart' does not provide an export named 'x'", "dependency"),
        ("./ci", "»SyntaxError: The requested module './a.js' does not provide an export named 'x'", "build"),
        ("./ci", '  File "subprocess.py", line 9, in _execute_child\n»FileNotFoundError: no cartc', "dependency"),
        ("./ci", "»FileNotFoundError: no prices", "build"),
        ("./ci", "»Error: coverage of 71% is below 80%", "test"),
        ("./ci", "»a.out: a.c:2: main: Assertion `n == 2' failed.", "test"),
        ("make test", "»FAIL .... 9 files, 2 style issues", "lint"),
        ("npm test", '»npm error Missing script: "test"', "build"),
        ("./ci", "»Error: cart 1.0 has CVE-2030-1", "dependency"),
        ("./ci", "»Error: Dependency 'cart' requires SDK level 40", "dependency"),
        ("./ci", "»Waiting failed: Max attempts exceeded", "infra"),
        ("./ci", "»Error: environment variable SHOP_URL is not set", "infra"),
        ("./ci", "»base64: invalid input", "infra"),
        ("./ci", "»Error: failed to publish the site", "infra"),
        ("./ci", "1 high severity vulnerability\n»Error: no price", "build"),
        ("make lint", "»Error: the check for secrets found two", "lint"),
        ("git push", "»error: a.bin is over the size limit", "infra"),
        ("make test", "»error: unknown option '--fast'", "build"),
        ("make test", "»Error: could not read shop.toml", "build"),
        ("make test", "Running 3 tests\n»Error: could not read shop.toml", "test"),
        ("./ci", "»Error: expect(price).toBe(3)", "test"),
        ("./ci", "»Error: the index is out of date", "lint"),
        ("./ci", "Please update your bookmarks\n»TypeError: no price", "build"),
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


@pytest.mark.parametrize(
    ("script", "output", "failure_class"),
    [
        ("npm ci && ./pack", "", "dependency"),
        ("npm ci && ./pack", "added 3 packages", "build"),
        ("pip install -q six && ./pack", "", "build"),
        ("git commit -m data && git push", "", "infra"),
        ("./scrape && git push", "", "build"),
        ("npx shipit deploy", "", "infra"),
        ("mvn deploy", "", "build"),
        ("python scripts/check_prices.py", "", "lint"),
        ("python scripts/check_prices.py", "TypeError: no price", "build"),
        ("./health-check.sh", "", "build"),
        ("if grep -r TODO src; then exit 1; fi", "", "lint"),
        ("git diff --name-only main", "", "build"),
        ("./pack --format zip", "", "build"),
        ("./gradlew build -x test", "", "build"),
        ("./render -n 2 -o tests/out.png", "", "build"),
    ],
)
def test_an_error_that_says_nothing_is_classed_by_what_the_script_was_doing(script, output, failure_class):
    assert reading(actions_log(step(script, f"{output}\nError: no", failed=True))).failure_class == failure_class


def test_a_step_fails_though_a_secret_is_masked_inside_its_exit_line():
    log = actions_log(step("./ci", "no price", failed=True)).replace("completed", "com***eted")
    assert [failure.message for failure in reading(log).failures] == ["Step failed: ./ci"]


def test_the_first_failed_step_gives_the_class():
    first = step("./pack", "Error: no price", failed=True)
    assert reading(actions_log(first, step("./report", "Error: 2 tests failed", failed=True))).failure_class == "build"


@pytest.mark.parametrize(("later", "failure_class"), [("./save-logs", "build"), ("make test", "infra")])
def test_a_time_out_after_a_failed_step_counts_only_in_tests(later, failure_class):
    timed_out = step(later, "##[error]The action 'Later' has timed out after 2 minutes.")
    result = reading(actions_log(step("./pack", "Error: no price", failed=True), timed_out))
    assert result.failure_class == failure_class
    assert ("Error: no price" in [failure.message for failure in result.failures]) == (failure_class == "build")


@pytest.mark.parametrize(
    ("said", "failure_class", "runner"),
    [
        ("The deploy key has expired", "infra", None),
        ("This import violates the layers", "lint", None),
        ("The lint job found style issues", "build", "gate"),
        ("Something failed", "build", "gate"),
    ],
)
def test_a_step_that_only_says_its_own_reason_and_exits_is_no_gate(said, failure_class, runner):
    (failure,) = reading(actions_log(step(f'echo "{said}" && exit 1', said, failed=True))).failures
    assert (failure.failure_class, failure.runner) == (failure_class, runner)
