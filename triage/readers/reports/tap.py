"""A report in the Test Anything Protocol, versions 12 to 14."""

import re

from state.markup import count
from state.models.reading import Reading
from triage.readers.logs.error_lines import states_an_error
from triage.readers.preprocessing.document import Document
from triage.readers.reports.cases import reading_of, run_error
from triage.readers.reports.failures import failure_of
from triage.readers.reports.lines import is_job_log, is_preamble, lines_of
from triage.readers.reports.tap_cases import tap_cases
from triage.readers.reports.tap_parser import BAIL_OUT, PLAN, POINT, VERSION, TapStream, parse_tap
from triage.readers.text import plain

_NUMBERED = re.compile(r"\s*+(?:not ok\b|ok \d++(?:\s|$))")


def read_tap(document: Document) -> Reading | None:
    if not _is_tap(plain(document.head.replace("\r\n", "\n").replace("\r", "\n"))):
        return None
    streams = parse_tap(plain(line).rstrip() for line in lines_of(document))
    cases = [case for stream in streams for _, case in tap_cases(stream.points)]
    errors = [run_error(failure_of(None, why)) for stream in streams if (why := _why_incomplete(stream))]
    is_cut = not errors and any(stream.planned is None for stream in streams)
    damage = "The TAP output has no plan, so it may be cut off." if is_cut else None
    reading = reading_of([*cases, *errors], damage=damage)
    # Green tests and then another command's error: this is a log.
    return None if reading.outcome == "passed" and any(map(states_an_error, streams[-1].trailing.lines)) else reading


def _why_incomplete(stream: TapStream) -> str | None:
    if stream.bail_out:
        return stream.bail_out[1]
    if stream.planned not in (None, stream.ran):
        return f"The plan was for {count(stream.planned, 'test')}, but {stream.ran} ran"
    return None


def _is_tap(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    tap_lines = [at for at, line in enumerate(lines) if _is_tap_line(line)]
    if not tap_lines or is_job_log(head) or not is_preamble("\n".join(lines[: tap_lines[0]])):
        return False
    if VERSION.match(lines[0]) or PLAN.match(lines[0]):
        return True
    other_lines = sum(not (line[0].isspace() or _is_tap_line(line) or POINT.match(line)) for line in lines)
    is_declared = any(VERSION.match(lines[at]) or PLAN.match(lines[at]) for at in tap_lines)
    return other_lines * 2 <= len(lines) and (is_declared or tap_lines[0] == 0)


def _is_tap_line(line: str) -> bool:
    return any(pattern.match(line) for pattern in (VERSION, PLAN, BAIL_OUT, _NUMBERED))
