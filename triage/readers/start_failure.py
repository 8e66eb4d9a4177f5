"""Tell a test command that never got to its tests from one whose tests failed."""

import re

from gateways.process import CANNOT_START

PYTEST_FOUND_NO_TESTS = 5

_NO_RUNNER = re.compile(
    rb"(?m)^(?:\S*python[\w.]*: (?:No module named|can't open file) |/bin/sh: .*(?:yntax error|can't cd)|bwrap: "
    rb"|npm (?:error|ERR!) (?:Missing script|code ENOENT|could not determine exec|npx canceled)"
    rb"|make.*: \*\*\* (?:No rule to make target(?!.*needed by)|No targets|.*Error 12[67]$)|error: Failed to spawn"
    rb"|\S+: error: unrecognized arguments)"
)
_NO_PREREQUISITE = re.compile(rb"(?m)^make.*: \*\*\* No rule to make target.*needed by")


def could_not_start(code: int, opening: bytes, *, in_fresh_checkout: bool) -> bool:
    """Judge by the exit code and the output's start. In a person's checkout only line 1 counts, to lose no finding."""
    if code == 0 or code in CANNOT_START:
        return code != 0
    if in_fresh_checkout:
        # What make misses here may be a file that git ignores, and no fault of the commit.
        return bool(_NO_RUNNER.search(opening) or _NO_PREREQUISITE.search(opening))
    return bool(_NO_RUNNER.match(opening))
