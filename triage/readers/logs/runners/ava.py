"""AVA."""

import re

from triage.readers.logs.runners.blocks import Lines, first_line, matching
from triage.readers.logs.runners.results import RunCollector, log_reader

_FAILED = re.compile(r"  (?:✘ \[fail\]:|✖) (.+)")
_SUMMARY = re.compile(r"  \d++ tests? (?:failed|passed)(?: \[[\d:]++\])?$")
_SOURCE = re.compile(r"\s++(?:\d++:|\S+:\d++$)")


@log_reader("ava", " tests failed", " test failed", " tests passed", " test passed")
def read_ava(lines: Lines, results: RunCollector) -> None:
    if not (summaries := matching(_SUMMARY, lines)):
        return
    # A progress line runs the title and the message together. The title alone heads the test's report.
    titles: set[str] = set()
    reports: list[int] = []
    for at, line in enumerate(lines):
        if found := _FAILED.match(line):
            words = found[1].split(" ", 60)
            titles.update("  " + " ".join(words[:length]) for length in range(1, len(words) + 1))
        elif line in titles and not lines[at - 1]:
            reports.append(at)
    for at, end in zip(reports, [*reports[1:], len(lines)], strict=False):
        body = lines[at + 1 : min(end, at + 60)]
        message = first_line([line for line in body if not _SOURCE.match(line)])
        results.fail(range(at, at + 1 + len(body)), lines[at].strip().replace(" › ", " > "), body, message)
    for at, line in summaries:
        if line.endswith("passed") and not reports:
            results.finish_summary(at, line, passed="test tests")
