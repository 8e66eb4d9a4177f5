import pytest

from tests.triage.readers.support import reading, run_pytest

OUTAGE = "fatal: unable to access 'https://git.shop.org/a': Could not resolve host: git.shop.org"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(:", "build"),
        ("import shop.gone", "build"),
        ("from shop import gone", "build"),
        ("import absent_library", "dependency"),
        ("raise ImportError('libcart.so.1: cannot open shared object file')", "dependency"),
        ("raise ValueError('bad table')", "test"),
        ("def test_a(): compile('(', 'x', 'exec')", "test"),
        ("def test_a(): raise RuntimeError('CUDA out of memory.')", "infra"),
        (f"def test_a(): raise OSError({OUTAGE!r})", "infra"),
        (f"def test_a(): assert {OUTAGE!r} == ''", "test"),
        (f"def test_a(): raise OSError({OUTAGE.replace('shop.org', 'invalid')!r})", "test"),
        ("def test_a(): raise OSError('Failed to connect to localhost port 80')", "test"),
    ],
)
def test_the_log_and_the_report_give_the_true_class(tmp_path, source, expected):
    log = run_pytest(tmp_path, {"shop/__init__.py": "", "test_a.py": source}, "--junitxml=report.xml")
    for result in reading(log), reading((tmp_path / "report.xml").read_bytes()):
        assert [(f.test.partition("::")[0], f.failure_class) for f in result.failures] == [("test_a.py", expected)]


@pytest.mark.parametrize(("error_text", "expected"), [("exit code 128", "infra"), ("wrong total", "test")])
def test_captured_output_counts_only_for_a_program_that_failed(tmp_path, error_text, expected):
    source = f"OUTAGE = {OUTAGE!r}\ndef test_a():\n    print(OUTAGE)\n    assert False, {error_text!r}"
    result = reading(run_pytest(tmp_path, {"test_a.py": source}))
    assert [(f.test, f.failure_class) for f in result.failures] == [("test_a.py::test_a", expected)]
    assert (OUTAGE in result.excerpt) == (expected == "infra")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("Cannot find module './cart' from 'a.test.js'", "build"),
        ("Cannot find module '@/cart' from 'a.test.js'", "build"),
        ("Cannot find module 'left-pad' from 'a.test.js'", "dependency"),
        ("a.ts:1:7 - error TS2322: Wrong type.", "build"),
        ("Your test suite must contain at least one test.", "test"),
    ],
)
def test_a_jest_file_that_does_not_load(error, expected):
    log = f"FAIL a.test.js\n  ● Test suite failed to run\n\n    {error}\n\nTest Suites: 1 failed, 1 total\n"
    assert reading(log).failure_class == expected


def test_a_module_that_unittest_cannot_import():
    log = (
        f"{'=' * 70}\nERROR: test_a (unittest.loader._FailedTest.test_a)\n{'-' * 70}\n"
        "ImportError: Failed to import test module: test_a\nTraceback (most recent call last):\n"
        '  File "/w/test_a.py", line 1, in <module>\n    import yaml\n'
        f"ModuleNotFoundError: No module named 'yaml'\n\n{'-' * 70}\nRan 1 test in 0.000s\n\nFAILED (errors=1)\n"
    )
    assert reading(log).failure_class == "dependency"


@pytest.mark.parametrize(("unloadable", "expected"), [(1, "test"), (2, "build")])
def test_files_that_do_not_load_give_the_class_only_if_they_outnumber_the_failing_tests(tmp_path, unloadable, expected):
    files = {"test_a.py": "def test_a(): assert False", **{f"test_{n}.py": "def f(:" for n in range(unloadable)}}
    result = reading(run_pytest(tmp_path, files, "--continue-on-collection-errors"))
    assert result.failure_class == expected
    assert sorted(failure.failure_class for failure in result.failures) == ["build"] * unloadable + ["test"]
