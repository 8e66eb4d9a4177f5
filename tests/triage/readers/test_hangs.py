import pytest

from tests.triage.readers.support import EXIT, actions_log, messages, reading, run_pytest, step
from triage.findings.causes import group

CANCELLED = "##[error]The operation was canceled."
MAVEN = (
    "[INFO]  T E S T S\n[INFO] Running shop.CartTest\n"
    "[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in shop.CartTest\n"
    "[INFO] Running shop.PoolTest"
)
PYTEST = "=== test session starts ===\nt.py::test_a PASSED [ 50%]\nt.py::TestPool::test_b[1] "
UNFINISHED = {
    "pytest": (PYTEST, "t.py::TestPool::test_b[1]"),
    "xdist": (
        "=== test session starts ===\nt.py::test_a\nt.py::test_b\n[gw0] [ 50%] PASSED t.py::test_b",
        "t.py::test_a",
    ),
    "unittest": ("test_a (t.Pool.test_a) ... hello\nok\ntest_b (t.Pool.test_b) ... ", "t.Pool.test_b"),
    "go": ("=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n=== RUN   TestB/full", "TestB/full"),
    "cargo": (
        "running 2 tests\ntest a has been running for over 60 seconds\n"
        "test b has been running for over 60 seconds\ntest a ... ok",
        "b",
    ),
    "cargo on one thread": ("running 2 tests\ntest a ... hello\nok\ntest b ... ", "b"),
    "nextest": ("    Starting 2 tests across 1 binary\n        SLOW [> 60.000s] shop pool::drains", "pool::drains"),
    "maven": (MAVEN, "shop.PoolTest"),
    "gradle": ("PoolTest STARTED\nPoolTest > a() STARTED\nPoolTest > a() PASSED\nPoolTest > b() STARTED", "PoolTest.b"),
    "googletest": ("[ RUN      ] Pool.A\n[       OK ] Pool.A (0 ms)\n[ RUN      ] Pool.B", "Pool.B"),
    "ctest": ("Test project /b\n    Start 1: a\n    Start 2: b\n1/2 Test #2: b ....   Passed    0.01 sec", "a"),
    "xctest": ("Test Case 'Pool.testB' started at 2026-01-01", "Pool.testB"),
    "swift": ("◇ Test run started.\n◇ Test a() started.\n◇ Test b() started.\n✔ Test b() passed after 1 seconds.", "a"),
    "deno": ("running 2 tests from ./t.ts\na ... ok (1ms)\nb ...\n  step ...", "./t.ts.b > step"),
    "dart": ("00:00 +0: loading test/a_test.dart\n00:01 +0: Pool fills\n00:01 +1: Pool drains", "Pool drains"),
}
HANGING = """
    import threading
    def wait(): threading.Event().wait(0.5)
    def test_fine(): pass
    def test_drains(): wait()
"""


def stopped(output, ending=CANCELLED, *, script="make test", known_red=True):
    return reading(actions_log(step(script, f"{output}\n{ending}")), known_red=known_red)


@pytest.mark.parametrize(("output", "test"), UNFINISHED.values(), ids=UNFINISHED)
def test_a_job_that_ran_out_of_time_names_the_unfinished_test(output, test):
    result = stopped(output)
    assert messages(result) == {test: f"{test} was still running when the job was cancelled"}
    assert (result.failure_class, result.tally) == ("test", None)


@pytest.mark.parametrize(
    ("ending", "failure_class", "named"),
    [
        ("##[error]The action 'Test' has timed out after 5 minutes.", "test", True),
        ("##[error]Process completed with exit code 124.", "test", True),
        ("##[error]Process completed with exit code 137.", "infra", True),
        (CANCELLED, "infra", True),
        (f"##[error]The runner has received a shutdown signal.\n{CANCELLED}", "infra", False),
    ],
)
def test_what_stopped_the_step_decides_whether_the_test_is_at_fault(ending, failure_class, named):
    result = stopped(PYTEST, ending, known_red=False)
    assert (result.failure_class, "t.py::TestPool::test_b[1]" in messages(result)) == (failure_class, named)


def test_an_ordinary_exit_blames_no_unfinished_test():
    assert list(messages(stopped(PYTEST, EXIT))) == [None]


def test_a_long_silence_shows_that_a_cancelled_job_hung():
    log = actions_log(step("pytest", f"{PYTEST}\n{CANCELLED}"))
    assert reading(log.replace(f"06:07.1234567Z {CANCELLED}", f"36:07.1234567Z {CANCELLED}")).failure_class == "test"


def test_hangs_that_name_no_test_differ_by_their_command():
    keys = [group(stopped("working", script=script).failures, "job")[0].keys for script in ("make docs", "npm test")]
    assert keys[0] != keys[1]


def test_a_maven_fork_that_times_out_names_its_class():
    ending = (
        "[INFO] Results:\n[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE\n"
        f"[ERROR] Failed to execute goal surefire:test on project shop: There was a timeout in the fork\n{EXIT}"
    )
    result = stopped(MAVEN, ending)
    assert messages(result) == {"shop.PoolTest": "shop.PoolTest was still running when its fork timed out"}
    assert result.tally is None


@pytest.mark.parametrize("style", ["-v", "-q", "--tb=short"])
def test_faulthandlers_dump_names_the_test_only_if_the_session_stops_there(tmp_path, style):
    output = run_pytest(tmp_path, {"test_pool.py": HANGING}, style, "-o", "faulthandler_timeout=0.2")
    assert reading(output).outcome == "passed"
    cut = output[: output.index("\n", output.rindex('  File "'))]
    assert messages(stopped(cut)) == {
        "test_pool.py::test_drains": "test_pool.py::test_drains timed out at test_pool.py:3, in wait"
    }


def timed_out(message, names):
    cases = "".join(f"<testcase name='{name}'><failure message='{message}'/></testcase>" for name in names)
    return reading(f"<testsuite>{cases}</testsuite>")


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ('thrown: "Exceeded timeout of 5000 ms for a test.', "5000 ms"),
        ('Error: Timeout of 2000ms exceeded. For async tests and hooks, ensure "done()" is called', "2000ms"),
        ("Error: Test timed out in 5000ms.", "5000ms"),
        ("panic: test timed out after 10m0s", "10m0s"),
        ("Failed: Timeout (>0.3s) from pytest-timeout.", "0.3s"),
        ("TimeoutException after 0:00:30.000000: Test timed out after 30 seconds.", "30 seconds"),
    ],
)
def test_a_runners_own_time_outs_differ_by_test(message, limit):
    result = timed_out(message, ["drains", "signs"])
    assert messages(result) == {name: f"{name} timed out after {limit}" for name in ("drains", "signs")}
    assert message in result.excerpt
    assert len({cause.signature for cause in group(result.failures, "job")}) == 2
