"""Name the class or suite that a test belongs to."""

import re

from triage.findings.fingerprint import without_parameters

_LAST_PART = re.compile(r"(?s)(.+)(?:::|#| [›>] ).+|([\w$.]+)\.[a-z_]\w*")


def group_of(test: str) -> str:
    """Return the test's class, suite or file. A name with no such part, such as a class's own, is its own group."""
    name = without_parameters(test)
    found = _LAST_PART.fullmatch(name)
    return (found[1] or found[2]) if found else name
