"""Find the sessions in a log, leaving out those that a test ran inside another."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from triage.readers.logs.runners.pytest.session import PytestSession
from triage.readers.logs.runners.pytest.stack_dumps import DUMP_OPENING

_HEADER = re.compile(r"(?<!=)=++ test session starts =++$")
_COUNT = r"\d++ (?:subtests )?[a-z-]++"
_FOOTER = re.compile(
    rf"(?P<rule>=++ )?(?P<counts>no tests ran|{_COUNT}(?:, {_COUNT})*+) in [\d.]++(?:s| seconds)"
    r"(?: \([^()]{1,30}\))?(?: =++)?$"
)
_RESULT_WORDS = re.compile(r"\b(?:x?passed|x?failed|skipped|deselected|errors?|warnings?|no tests ran)\b")
_QUIET_PROGRESS = re.compile(r"[.FEsxXRu,-]++ ++\[ *+\d+%\]$")
_REPORT_OPENING = re.compile(r"=++ (?:FAILURES|ERRORS|short test summary info) =++$")
_QUIET_DUMP = re.compile(rf"[.FEsxXR]*+\+*?(?:{DUMP_OPENING.pattern})")
# With -q, or where the log's start is lost, there is no header.
_FIRST_RESULT = re.compile(r"(?:FAILED|ERROR) [^\s:]+\.py::|[^\s:]+\.py::\S|\[gw\d++\] (?:\[|[A-Z]{4})")


def sessions_in(lines: Sequence[str]) -> Iterator[PytestSession]:
    footers = {at: found for at, line in enumerate(lines) if " in " in line and (found := _footer(line))}
    headers = {at for at, line in enumerate(lines) if "test session starts" in line and _HEADER.search(line)}
    nesting = _Nesting(headers, footers)
    session, resume_at = None, 0
    for at, line in enumerate(lines):
        if at < resume_at:
            continue
        if session and (end := nesting.end_of_inner(session, at, line)) is not None:
            resume_at = end + 1
        elif at in headers:
            if session:
                yield session
            session = PytestSession(at)
        elif at in footers:
            session = session or PytestSession(at)
            session.finish(at, footers[at]["counts"])
            yield session
            session = None
        elif session or _opens_session(line):
            session = session or PytestSession(at)
            session.take(at, line)
    if session and (
        session.start in headers or session.results or session.tracebacks or session.dump or session.unfinished
    ):
        yield session


def _footer(line: str) -> re.Match[str] | None:
    found = _FOOTER.match(line)
    return found if found and _RESULT_WORDS.search(found["counts"]) else None


def _opens_session(line: str) -> bool:
    if "Timeout" in line and _QUIET_DUMP.match(line):
        return True
    return bool(_REPORT_OPENING.match(line) or _QUIET_PROGRESS.match(line) or _FIRST_RESULT.match(line))


class _Nesting:
    def __init__(self, headers: set[int], footers: dict[int, re.Match[str]]) -> None:
        self._headers, self._footers, self._footer_order = headers, footers, list(footers)
        self._closing: dict[int, int] = {}
        unclosed: list[int] = []
        # Only a session with a header draws a rule round its last line, so these pair up like brackets.
        for at in sorted(headers | {at for at, found in footers.items() if found["rule"]}):
            if at in headers:
                unclosed.append(at)
            elif unclosed:
                self._closing[unclosed.pop()] = at

    def end_of_inner(self, outer: PytestSession, at: int, line: str) -> int | None:
        """Give the last line to skip, if this line starts a session inside `outer`."""
        enclosed = self._closing.get(outer.start, -1) > at
        if at in self._footers:
            return at if enclosed else None
        if at in self._headers:
            if enclosed:
                return self._closing.get(at, at)
            if not outer.in_captured_output:
                return None
            end = self._closing.get(at, at)
            return end if outer.start not in self._headers and self._footers_after(end) else at
        if outer.in_captured_output and (_QUIET_PROGRESS.match(line) or outer.repeats_section(line)):
            following = self._footers_after(at)
            if len(following) > 1 and not self._footers[following[0]]["rule"]:
                return following[0]
        return None

    def _footers_after(self, at: int) -> list[int]:
        first = bisect_right(self._footer_order, at)
        return self._footer_order[first : first + 2]
