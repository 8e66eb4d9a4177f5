"""The Test Anything Protocol, versions 12 to 14."""

import re
from collections import Counter
from collections.abc import Iterator

from state.models.reading import Failure, Reading
from triage.readers.intake.document import Document
from triage.readers.reports.cases import Case, broken_run, reading_of
from triage.readers.reports.failures import failure_of
from triage.readers.reports.lines import is_job_log, is_preamble, lines_of, states_an_error
from triage.readers.reports.tap_points import BAIL_OUT, PLAN, POINT, VERSION, Point, TapParser
from triage.readers.text import plain

_NUMBERED = re.compile(r"\s*+(?:not ok\b|ok \d++(?:\s|$))")


def read_tap(document: Document) -> Reading | None:
    if not _is_tap(plain(document.head.replace("\r\n", "\n").replace("\r", "\n"))):
        return None
    parser = TapParser()
    for line in lines_of(document):
        parser.add(plain(line).rstrip())
    parser.finish()
    cases = [*_cases(parser.points, ""), *(broken_run(failure_of(None, why)) for why in parser.troubles)]
    cut = "The TAP output has no plan, so it may be cut off." if parser.lacks_plan and not parser.troubles else None
    reading = reading_of(cases, salvaged=cut)
    # Green tests and then another command's error: this is a log.
    return None if reading.outcome == "passed" and any(map(states_an_error, parser.trailing.lines)) else reading


def _is_tap(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    marks = [at for at, line in enumerate(lines) if _is_mark(line)]
    if not marks or is_job_log(head) or not is_preamble("\n".join(lines[: marks[0]])):
        return False
    if VERSION.match(lines[0]) or PLAN.match(lines[0]):
        return True
    foreign = sum(not (line[0].isspace() or _is_mark(line) or POINT.match(line)) for line in lines)
    is_declared = any(VERSION.match(lines[at]) or PLAN.match(lines[at]) for at in marks)
    return foreign * 2 <= len(lines) and (is_declared or marks[0] == 0)


def _is_mark(line: str) -> bool:
    return any(pattern.match(line) for pattern in (VERSION, PLAN, BAIL_OUT, _NUMBERED))


def _cases(points: list[Point], prefix: str, parent: Point | None = None) -> Iterator[Case]:
    seen: Counter[str] = Counter()
    for point in points:
        seen[point.name] += 1
        test = prefix + point.name + (f" ({seen[point.name]})" if seen[point.name] > 1 else "")
        below = list(_cases(point.children, f"{test} > ", point))
        if point.excused:
            yield from (Case("skipped", case.test) for case in below or [Case("skipped", test)])
            continue
        yield from below
        if point.ok and not below:
            yield Case("passed", test)
        elif not point.ok and not any(case.failure for case in below):
            # Node gives the error of a suite's hook to the suite, and only cancels its tests.
            cause = parent if parent and point.value("failureType") == "cancelledByParent" else point
            yield Case("failed", test, _failure(test, cause))


def _failure(test: str, point: Point) -> Failure:
    message = point.value("message") or point.value("error")
    wanted, found = point.value("expected") or point.value("wanted"), point.value("actual") or point.value("found")
    if not message and wanted and found:
        message = f"expected {wanted}, got {found}"
    if message and point.value("name").endswith("Error"):
        message = f"{point.value('name')}: {message}"
    if message == "test failed" and point.before:  # A file that crashed before it reported anything.
        return failure_of(test, "", point.before)
    if not message and (not point.said.lines or point.has_yaml):
        message = point.name  # It is the assertion's own description.
    return failure_of(test, message, str(point.said))
