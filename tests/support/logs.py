"""CI output for stories in which its exact shape does not matter."""

from xml.sax.saxutils import quoteattr

SLUG = "tests/test_slugify.py::test_trailing_hyphen"
PORT = "tests/test_config.py::test_port_is_int"
TOTAL = "tests/test_cart.py::test_total_with_discount"


def pytest_log(*failing, passed=None, skipped=0):
    """Each failure is a test id, or an id and its error. By default, the rest of a suite of four pass."""
    passed = max(4 - len(failing) - skipped, 0) if passed is None else passed
    cases = [(case, "AssertionError: assert 1 == 2") if isinstance(case, str) else case for case in failing]
    lines = ["============================= test session starts ==============================", ""]
    if cases:
        lines.append("=================================== FAILURES ===================================")
    for test, error in cases:
        file, _, name = test.partition("::")
        lines += [f"________ {name} ________", "", f"    def {name}():", ">       check()", f"E       {error}", ""]
        lines.append(f"{file}:7: {error.partition(':')[0]}")
    if cases:
        lines.append("=========================== short test summary info ============================")
    lines += [f"FAILED {test} - {error}" for test, error in cases]
    counts = {"failed": len(cases), "passed": passed, "skipped": skipped}
    return "\n".join(
        [*lines, f"======== {', '.join(f'{n} {word}' for word, n in counts.items() if n)} in 0.12s ========\n"]
    )


def junit(failed=(), passed=(), skipped=()):
    def case(test, inner):
        file, _, name = test.partition("::")
        owner = file.removesuffix(".py").replace("/", ".")
        return f"<testcase classname={quoteattr(owner)} name={quoteattr(name)}>{inner}</testcase>"

    cases = [case(test, '<failure message="assert 1 == 2">assert 1 == 2</failure>') for test in failed]
    cases += [case(test, "") for test in passed] + [case(test, "<skipped/>") for test in skipped]
    return f'<testsuites><testsuite name="pytest">{"".join(cases)}</testsuite></testsuites>'
