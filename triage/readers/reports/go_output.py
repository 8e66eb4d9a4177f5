"""The error in what a Go test or package printed."""

import re
from collections.abc import Iterable

from state.models.reading import Failure
from triage.readers.reports.failures import failure_of, main_error_line, plain_dedented
from triage.readers.text import headline

_FRAMING = re.compile(r"\s*+(?:=== [A-Z]++ |--- (?:FAIL|PASS|SKIP): |(?:FAIL|PASS)$|FAIL\t|exit status \d++$)")
CRASH = re.compile(r"^(?:panic: |fatal error: |WARNING: DATA RACE).*", re.MULTILINE)
_TESTIFY = re.compile(r"^[ \t]*+Error: ++\t(.*+(?:\n.*)?)", re.MULTILINE)
_LOGGED = re.compile(r"^[ \t]*+[\w.-]++(?<=\.go):\d++:", re.MULTILINE)
_COMPILER = re.compile(r"^\S++(?<=\d:) .*", re.MULTILINE)
_DEPENDENCY = re.compile(r"no required module provides|missing go\.sum entry|cannot find (?:module|package)")


def go_failure(test: str | None, output: str) -> Failure:
    text = without_framing(output)
    if crash := CRASH.search(text):
        message = crash[0].partition(" [recovered")[0]
    elif testify := _TESTIFY.search(text):
        message = " ".join(headline(testify[1]).split())
    elif logged := list(_LOGGED.finditer(text)):
        # `t.Log` and `t.Error` print alike, and logging mostly comes before the check.
        message = text[logged[-1].start() :]
    else:
        message = main_error_line(text)
    return failure_of(test, "", text, runner="go").but(message=headline(message))


def go_build_failure(package: str, output: str) -> Failure:
    text = without_framing(output)
    stated = _COMPILER.search(text)
    message_lines = "\n".join(line for line in text.splitlines() if not line.startswith("# "))
    message = stated[0] if stated else main_error_line(message_lines) if message_lines else f"{package} does not build"
    failure = failure_of(None, message, text, runner="go")
    return failure.but(failure_class="dependency" if _DEPENDENCY.search(text) else "build")


def without_framing(output: str) -> str:
    return plain_dedented("\n".join(line for line in output.splitlines() if not _FRAMING.match(line)))


def parents_of(tests: Iterable[str]) -> set[str]:
    """List the tests above these subtests. Go fails them all when a subtest fails."""
    return {test[: slash.start()] for test in tests for slash in re.finditer("/", test[:2_000])}
