"""AVA."""

import re

from triage.readers.logs.runners.blocks import Lines, first_line, matching
from triage.readers.logs.runners.results import RunCollector, log_reader

_FAILED = re.compile(r"  (?:✘ \[fail\]:|✖) (.+)")
_PASSED = re.compile(r"  ✔ (?!\[expected fail\])")
_CUT_SHORT = re.compile(r"uncaught exception|remained pending")
_SUMMARY = re.compile(r"  \d++ tests? (?:failed|passed)(?: \[[\d:]++\])?$")
_SUMMARY_LINES = 6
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
            results.finish(at, passed=_count(lines, at, "passed"), failed=0, skipped=_count(lines, at, "skipped"))
    if len(summaries) == 1 and reports:
        _count_red_run(lines, summaries[0][0], results)


def _count_red_run(lines: Lines, summary_at: int, results: RunCollector) -> None:
    """Count the ticks, since the summary of a red run leaves out the passes."""
    if not any(map(_CUT_SHORT.search, lines[summary_at : summary_at + _SUMMARY_LINES])):
        failed, skipped = (_count(lines, summary_at, word) for word in ("failed", "skipped"))
        results.finish(summary_at, passed=len(matching(_PASSED, lines[:summary_at])), failed=failed, skipped=skipped)


def _count(lines: Lines, summary_at: int, word: str) -> int:
    found = re.search(rf"(\d{{1,9}}) tests? {word}", " ".join(lines[summary_at : summary_at + _SUMMARY_LINES]))
    return int(found[1]) if found else 0
