"""A command that never got to its tests, in a person's checkout and in a lane's."""

import pytest

from triage.readers.start_failure import could_not_start


@pytest.mark.parametrize(
    ("code", "opening", "in_own", "in_fresh"),
    [
        (127, b"", True, True),
        (1, b"/usr/bin/python3: No module named pytest\n", True, True),
        (2, b"/bin/sh: 1: Syntax error: Unterminated quoted string\n", True, True),
        (1, b'npm error Missing script: "test"\n', True, True),
        (2, b"make: *** No rule to make target 'test'.  Stop.\n", True, True),
        (2, b"make: *** No rule to make target 'a.c', needed by 'test'.  Stop.\n", False, True),
        (1, b"building\npython: No module named build\n", False, True),
        (0, b"python: No module named optional\n", False, False),
        (1, b"E   ModuleNotFoundError: No module named 'shop'\n", False, False),
    ],
)
def test_what_counts_as_not_starting(code, opening, in_own, in_fresh):
    assert [could_not_start(code, opening, in_fresh_checkout=fresh) for fresh in (False, True)] == [in_own, in_fresh]
