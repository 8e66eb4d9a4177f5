"""Collect a runner's results, in any order, and sort it into runs."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field

from state.models.reading import Failure, Tally
from triage.readers.logs.runners.blocks import Lines, detail_of, first_line, without_prefix
from triage.readers.protocols import LogReader, ToolRun, UnfinishedTest
from triage.readers.text import MESSAGE_CHARS, clip_line

# GitHub's problem matchers mark lines in the middle of a runner's output.
_MARK = re.compile(r"##\[(?:error|warning|group)\](?!Process completed|The operation was canceled|The process )")
_COUNT = re.compile(r"\b(\d{1,12}) ([a-z]++)")
_LABELLED_COUNT = re.compile(r"\b([a-z]++):? ++(\d{1,12})")


@dataclass
class _CollectedRun:
    tally: Tally | None = None
    reported_success: bool = False
    spans: list[range] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    tests: dict[str, list[str]] = field(default_factory=lambda: {"passed": [], "skipped": [], "flaky": []})


class RunCollector:
    """Collects results by line. Each closing summary ends a run, which holds what came before it."""

    def __init__(self, runner: str) -> None:
        self._runner = runner
        self._failures: dict[tuple[str | None, str], tuple[range, Failure]] = {}
        self._others: list[tuple[int, str, str]] = []
        self._starts: list[int] = []
        self._ends: dict[int, Tally | None] = {}
        self._green: set[int] = set()
        self._running: dict[str, int] = {}

    def start(self, at: int) -> None:
        """Mark a run's start. From here to the summary, all output is the tests' own."""
        self._starts.append(at)

    def running(self, at: int, test: str) -> None:
        """Mark a test's start. It is unfinished until it has a result, or its run a summary."""
        self._running[test] = at

    def ended(self, test: str) -> None:
        self._running.pop(test, None)

    def fail(self, span: range, test: str | None, lines: Lines, message: str | None = None) -> None:
        """Record a test's first failure. With no test, it is a file that did not load or an error between tests."""
        self.ended(test or "")
        if test and (test, "") in self._failures:
            return
        message = clip_line((message or first_line(lines)).strip(), MESSAGE_CHARS) or f"{test or 'A test'} failed"
        failure = Failure(test=test or None, message=message, detail=detail_of(lines), runner=self._runner)
        self.add(span, failure)

    def add(self, span: range, failure: Failure) -> None:
        self.ended(failure.test or "")
        self._failures.setdefault((failure.test, "") if failure.test else (None, failure.message), (span, failure))

    def failed_tests(self) -> list[str]:
        return [test for test, _ in self._failures if test]

    def passed(self, at: int, test: str) -> None:
        self.ended(test)
        self._others.append((at, "passed", test))

    def skipped(self, at: int, test: str) -> None:
        self.ended(test)
        self._others.append((at, "skipped", test))

    def flaky(self, at: int, test: str) -> None:
        self.ended(test)
        self._failures.pop((test, ""), None)
        self._others.append((at, "flaky", test))

    def finish(self, at: int, *, passed: int, failed: int, skipped: int = 0) -> None:
        self._ends[at] = Tally(passed=max(passed, 0), failed=failed, skipped=skipped)

    def finish_summary(
        self,
        at: int,
        summary: str,
        *,
        total: str = "",
        passed: str = "passed",
        failed: str = "failed",
        skipped: str = "",
        labelled: bool = False,
    ) -> None:
        """End a run on its summary, given the words that count as each. With a `total`, the rest passed."""
        ran, green, red, skips = (
            (labelled_count if labelled else count)(summary, *words.split())
            for words in (total, passed, failed, skipped)
        )
        self.finish(at, passed=ran - red - skips if total else green, failed=red, skipped=skips)

    def finish_total(self, at: int, *, total: int, failed: int, skipped: int = 0) -> None:
        self.finish(at, passed=total - failed - skipped, failed=failed, skipped=skipped)

    def finish_uncounted(self, at: int, *, green: bool = False) -> None:
        """End a run that stopped early, or gave a verdict with no counts."""
        self._ends[at] = None
        if green:
            self._green.add(at)

    def runs(self) -> list[ToolRun]:
        ends = sorted(self._ends)
        runs = [_CollectedRun(self._ends[at], at in self._green, [range(at, at + 1)]) for at in ends]
        runs.append(_CollectedRun())
        for span, failure in sorted(self._failures.values(), key=lambda entry: entry[0].start):
            run = runs[bisect_left(ends, span.start)]
            run.failures.append(failure)
            run.spans.append(span)
        for at, status, test in self._others:
            run = runs[bisect_left(ends, at)]
            run.tests[status].append(test)
            run.spans.append(range(at, at))
        for at in self._starts:
            runs[bisect_left(ends, at)].spans.append(range(at, at))
        unfinished = [
            ToolRun(range(at, at), unfinished=UnfinishedTest(test, self._runner))
            for test, at in self._running.items()
            if not ends or at > ends[-1]
        ]
        return [*(part for run in runs if run.spans for part in _tool_runs(run)), *unfinished]


def _tool_runs(run: _CollectedRun) -> list[ToolRun]:
    start, stop = min(span.start for span in run.spans), max(span.stop for span in run.spans)
    # A file that did not load leaves its tests out of the count.
    tally = run.tally if all(failure.test for failure in run.failures) else None
    green = not run.failures and (run.reported_success or bool(tally and tally.passed and not tally.failed))
    # A run that died, or whose failures were not understood, explains no more than its own blocks.
    whole = green or bool(run.tally and run.failures)
    suite = ToolRun(
        span=range(start, stop if whole else start),
        failures=run.failures,
        green=green,
        is_suite=not run.reported_success,
        tally=tally,
        passed=run.tests["passed"],
        skipped=run.tests["skipped"],
        flaky=run.tests["flaky"],
    )
    return [suite] if whole else [suite, *(ToolRun(span) for span in run.spans if span)]


def log_reader(runner: str, *keywords: str) -> Callable[[Callable[[Lines, RunCollector], None]], LogReader]:
    """Make a log reader that leaves at once unless the output holds one of the keywords."""

    def decorate(gather: Callable[[Lines, RunCollector], None]) -> LogReader:
        def read(lines: Lines) -> list[ToolRun]:
            text = "\n".join(lines)
            if not any(keyword in text for keyword in keywords):
                return []
            if "##[" in text:
                lines = without_prefix(_MARK, lines)
            results = RunCollector(runner)
            gather(lines, results)
            return results.runs()

        return read

    return decorate


def count(summary: str, *words: str) -> int:
    """Add the numbers of these words in a line such as `2 failed, 5 passed`."""
    return sum(int(number) for number, word in _COUNT.findall(summary.lower()) if word in words)


def labelled_count(summary: str, *words: str) -> int:
    """Add the numbers of these words in a line such as `Failed: 2, Passed: 5`."""
    return sum(int(number) for word, number in _LABELLED_COUNT.findall(summary.lower()) if word in words)
