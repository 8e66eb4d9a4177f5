"""Reword a runner's stock message for a test that ran out of time, so that unrelated hangs do not read alike."""

import re

from state.models.reading import Failure
from triage.readers.text import MESSAGE_CHARS, clip_line

_LIMIT = r"(\d[\d.hm]*+ ?[a-z]*+)"
# Each alternative captures the limit. A hook's time-out is left alone: it is one cause for all the tests under it.
_STOCK_MESSAGE = re.compile(
    r"(?:thrown: \"|[\w.]*+(?: after [\d:.]+)?: )?(?:"
    rf"Exceeded timeout of {_LIMIT} for a test"  # Jest
    rf"|Timeout - Async (?:callback was not invoked|function did not complete) within (?:the )?{_LIMIT}"  # Jasmine
    rf"|[Tt]imeout of {_LIMIT} exceeded"  # Mocha
    rf"|Test timeout of {_LIMIT} exceeded\.$"  # Playwright
    rf"|'?(?:this t|[Tt])est timed out (?:after|in) {_LIMIT}"  # Go, Vitest, node:test, Bun, Dart, JUnit 4
    rf"|Timeout \(?>{_LIMIT}"  # pytest-timeout
    rf"|Time limit was exceeded: {_LIMIT}"  # Swift Testing
    r")"
)
_HOOK = re.compile(r'"(?:before|after) (?:all|each)" hook')


def with_test_named(failure: Failure) -> Failure:
    found = _STOCK_MESSAGE.match(failure.message)
    if not found or not failure.test or _HOOK.search(failure.test):
        return failure
    message = f"{failure.test} timed out after {found[found.lastindex or 0].strip(' .')}"
    return failure.but(message=clip_line(message, MESSAGE_CHARS), detail=failure.detail or failure.message)
