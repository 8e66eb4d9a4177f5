"""TAP in a log, as node:test, tape, node-tap and bats print it."""

from collections import Counter
from itertools import pairwise

from triage.readers.logs.runners.blocks import Lines
from triage.readers.logs.runners.results import RunCollector, log_reader
from triage.readers.reports.tap_cases import tap_cases
from triage.readers.reports.tap_parser import TapStream, parse_tap


@log_reader("tap", "not ok", "TAP version ")
def read_tap_log(lines: Lines, results: RunCollector) -> None:
    for stream in parse_tap(lines, in_log=True):
        is_declared = stream.has_numbers or stream.has_version or stream.planned is not None
        if (is_declared or _looks_like_points(stream, lines)) and (stream.points or stream.bail_out):
            _take_stream(stream, results)


def _looks_like_points(stream: TapStream, lines: Lines) -> bool:
    """Tell unnumbered points from prose that starts with "not ok": they have a dash, or stand next to each other."""
    failed = [point for point in stream.points if not point.ok]
    adjacent = any(one.span.stop == other.span.start for one, other in pairwise(stream.points))
    return bool(failed) and (adjacent or any(lines[point.span.start].startswith("not ok - ") for point in failed))


def _take_stream(stream: TapStream, results: RunCollector) -> None:
    counts: Counter[str] = Counter()
    for span, case in tap_cases(stream.points):
        counts[case.status] += 1
        if case.failure:
            results.fail(span, case.test, case.failure.detail.splitlines(), case.failure.message)
        elif case.test:
            (results.passed if case.status == "passed" else results.skipped)(span.start, case.test)
    if stream.bail_out:
        at, text = stream.bail_out
        results.fail(range(at, at + 1), None, [text])
    # A plan that is not met is no failure here: the rest of the log shows what ended the run.
    if stream.planned == stream.ran:
        results.finish(stream.last_line, passed=counts["passed"], failed=counts["failed"], skipped=counts["skipped"])
    else:
        results.finish_uncounted(stream.last_line)
