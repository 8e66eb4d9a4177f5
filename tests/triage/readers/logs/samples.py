"""A red and a green pytest log, and the red one in each form that a log arrives in."""

import gzip

RED = """\
============ test session starts ============
tests/test_menu.py F.                  [100%]

================= FAILURES ==================
_________________ test_name _________________
tests/test_menu.py:4: in test_name
    assert name() == "café"
E   AssertionError: assert 'cafe' == 'café'
========== short test summary info ==========
FAILED tests/test_menu.py::test_name - Ass...
======== 1 failed, 1 passed in 0.02s ========
"""
GREEN = "..                    [100%]\n2 passed in 0.01s\n"
STAMP = "2026-03-04T05:06:07.1234567Z"


def each_line(template):
    return "".join(template.format(line) + "\n" for line in RED.splitlines())


FORMS = {
    "gzip": gzip.compress(RED.encode()),
    **{name: RED.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "crlf": RED.replace("\n", "\r\n"),
    "cr": RED.replace("\n", "\r"),
    "progress": each_line("10%\r90%\r{}\r"),
    "actions": each_line(f"\ufeff{STAMP} {{}}"),
    "gh": each_line(f"unit (3.11)\tRun tests\t\ufeff{STAMP} {{}}"),
    "gh, with a garbled mark": each_line(f"unit\tRun tests\t∩╗┐{STAMP} {{}}"),
    "flutter --verbose": each_line(f"{STAMP} [  +12 ms] {{}}"),
    "colour": each_line("\x1b[1;31m{}\x1b[0m"),
    "spelled colour": each_line("^[[31m{}^[[0m"),
    "travis": each_line("travis_fold:end:install.1\r\x1b[0K{}"),
    "buildkit": each_line("#12 3.456 {}"),
    "compose": each_line("db-1    | checkpoint\ntests-1  | {}"),
    "ant": each_line("     [exec] {}"),
    "turbo": "@shop/api:test: cache miss, executing 1f\n" + each_line("@shop/api:test: {}"),
    "pnpm": "apps/api test$ pytest\n" + each_line("apps/api test: {}"),
    "long line": "x" * 500_000 + "\n" + RED,
}
