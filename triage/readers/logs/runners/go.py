"""`go test`, plain and with -v, and gotestsum."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from triage.readers.logs.runners.blocks import Lines, first_line, indent, starting_at, until
from triage.readers.logs.runners.results import RunCollector, count, log_reader
from triage.readers.reports.go_output import go_build_failure, parents_of

_SWITCH = re.compile(r"=== (RUN|CONT|NAME|PAUSE) ++(\S++)")
_RESULT = re.compile(r"--- (FAIL|PASS|SKIP): (\S++)(?: \(|$)")
_PACKAGE = re.compile(r"(ok|FAIL)\s++([\w.~/-]++)\s++(?:[\d.]++s|\(cached\)|\[(?:build|setup) failed\])")
_COMPILING = re.compile(r"# \[?([\w.~/-]++)\]?(?: \[\S++\])?$")
_DIAGNOSTIC = re.compile(r"\S+:\d++:|\s++\S|package |# \[")
_CRASH = re.compile(r"panic: |fatal error: |\*\*\* Test killed|SIG[A-Z]{3,4}: ")
_STILL_RUNNING = re.compile(r"\s++((?:Test|Fuzz|Example)\S*+) \(\d[\w.]*+\)$")
_TEST_FRAME = re.compile(r"[\w./-]+?\.(Test[A-Z_\d]\w*+)[(.]")
_LOGGED = re.compile(r"\s*+(?:\S++: )?[\w./-]+\.go:\d++:(?: |$)")
_ERROR_WORDS = re.compile(r"(?i)\b(?:got|want|expect|unexpect|fail|error|mismatch|should|race detected)")
_CLOSING = re.compile(r"(?:FAIL|PASS)$|exit status \d|coverage: ")
_RECAP = re.compile(r"=== (FAIL|SKIP): (\S++) (\S*+) ?(?:\(re-run (\d{1,9})\) )?\(")
_RERUN = re.compile(r"(PASS|FAIL) (\S+?\.(?:Test|Example|Fuzz)\S*+) \(re-run \d")
_DONE = re.compile(r"DONE (?:(\d{1,9}) runs, )?\d++ tests")
# Ginkgo's reader names the specs, so the one Go test that holds them all is left out.
_GINKGO_RECAP = re.compile(r"Summarizing \d++ Failures?:")
_MOST_LINES = 400


class _PackageResults:
    """One package's results, held until the line that names the package."""

    def __init__(self) -> None:
        self.output: dict[str, list[str]] = defaultdict(list)
        self.results: dict[str, tuple[str, int]] = {}
        self.running: dict[str, int] = {}
        self.crash: list[str] = []
        self.crashed_at = 0
        self._current = ""
        self._holds_specs = False
        self._depth: int | None = None

    def take(self, at: int, line: str) -> None:
        if found := _SWITCH.match(line):
            self.crash, self._current, self._depth = [], found[2], None
            if found[1] == "PAUSE":
                self.running.pop(found[2], None)
            else:
                self.running[found[2]] = at
        elif "--- " in line and (found := _RESULT.search(line)):
            self._current, self._depth = found[2], indent(line)
            self.crash = []
            self.running.pop(found[2], None)
            # Under -count, one failure is enough.
            if self.results.get(found[2], ("", 0))[0] != "FAIL" and not self._holds_specs:
                self.results[found[2]] = found[1], at
            self._holds_specs = False
        elif _GINKGO_RECAP.match(line):
            self._holds_specs = True
        elif self.crash or _CRASH.match(line):
            self.crashed_at = self.crashed_at if self.crash else at
            self.crash.append(line)
        elif not _CLOSING.match(line) and (self._depth is None or line[:1].isspace() or self._is_example()):
            self.output[self._current].append(line)

    def _is_example(self) -> bool:
        return self._current.startswith("Example")

    def report(self, name: str, end: int, results: RunCollector, *, red: bool) -> None:
        prefix = f"{name}." if name else ""
        failed = {test: at for test, (status, at) in self.results.items() if status == "FAIL"}
        crashed = self._crashed_tests(failed) if red else []
        failed |= {test: self.crashed_at for test in crashed if test not in failed}
        for test in _leaves(list(failed)):
            lines = self.crash if test in crashed else self.output[test] or self.output[test.rpartition("/")[0]]
            results.fail(range(failed[test], end), prefix + test, *_body_and_message(lines, test))
        if self.crash and red and name and not crashed:
            results.fail(range(self.crashed_at, end), None, self.crash[:_MOST_LINES])
        for test, (status, at) in self.results.items():
            if status != "FAIL":
                (results.passed if status == "PASS" else results.skipped)(at, prefix + test)

    def _crashed_tests(self, failed: dict[str, int]) -> list[str]:
        """Find the tests that a panic or a time-out ended."""
        if not self.crash:
            return []
        listed = until(self.crash, lambda line: line.startswith("goroutine "))
        if running := [found[1] for line in listed if (found := _STILL_RUNNING.match(line))]:
            return running
        if self._current in failed and "[recovered" in "".join(listed):
            return [self._current]
        if self.running and not self.crash[0].startswith("panic: test timed out"):
            return list(self.running)[-1:]
        framed = [found[1] for line in self.crash if (found := _TEST_FRAME.match(line)) and found[1] != "TestMain"]
        return list(self.running) or framed[:1]


@log_reader("go", "--- FAIL: ", "--- PASS: ", "FAIL\t", "ok  \t", "=== RUN ", "=== FAIL: ", "\nDONE ", "FAIL  ")
def read_go(lines: Lines, results: RunCollector) -> None:
    if any(map(_RECAP.match, lines)) or any(map(_DONE.match, lines)):
        _take_gotestsum(lines, results)
        return
    package = _PackageResults()
    compiled: dict[str, int] = {}
    for at, line in enumerate(lines):
        if found := _COMPILING.match(line):
            compiled[found[1].removesuffix("_test")] = at
        if line.endswith("[no tests to run]"):
            package = _PackageResults()
        elif found := _PACKAGE.match(line):
            if found[0].endswith("failed]"):
                # A package also fails to build when one that it imports does.
                start = compiled.get(found[2], next(reversed(compiled.values()), at))
                output = lines[start + 1 : min(at, start + _MOST_LINES)]
                errors = until(output, lambda line: not _DIAGNOSTIC.match(line))
                if errors or "[build" in line:
                    results.add(range(at, at + 1), go_build_failure(found[2], "\n".join(errors or output[:20])))
            package.report(found[2], at + 1, results, red=found[1] == "FAIL")
            _finish(package, at, results, red=found[1] == "FAIL")
            package = _PackageResults()
        else:
            package.take(at, line)
    if package.results or package.running:
        end = max([package.crashed_at + len(package.crash), *(at + 1 for _, at in package.results.values())])
        package.report("", end, results, red=True)
        for test in _leaves(list(package.running)) if not package.crash else ():
            results.running(package.running[test], test)


def _finish(package: _PackageResults, at: int, results: RunCollector, *, red: bool) -> None:
    """End a package's run. Only -v output can be counted."""
    statuses = [package.results[test][0] for test in _leaves(list(package.results))]
    failed = len(_leaves([test for test, (status, _) in package.results.items() if status == "FAIL"]))
    if "PASS" in statuses and not package.crash and red == bool(failed):
        results.finish(at, passed=statuses.count("PASS"), failed=failed, skipped=statuses.count("SKIP"))
    else:
        results.finish_uncounted(at, green=not red)


def _take_gotestsum(lines: Lines, results: RunCollector) -> None:
    """Read gotestsum's recap, which repeats every failure with its package in any progress format."""
    recap = _Recap()
    body: list[str] = []
    for at, line in enumerate(lines):
        if found := _RECAP.match(line):
            body, test = [], (f"{found[2]}.{found[3]}".removeprefix("..") if found[3] else "")
            if found[1] == "SKIP":
                results.skipped(at, test)
            else:
                recap.output.setdefault(test, (at, body))
                recap.last_failed_run[test] = int(found[4] or 0) + 1
        elif found := _RERUN.match(line):
            recap.reruns[found[2]] = found[1]
        elif line.startswith(("=== Errors", "=== Failed")):
            body = []
        elif done := _DONE.match(line):
            body = []
            recap.first_summary = recap.first_summary or line
            # Each round of reruns ends on such a line, and only the last follows a recap.
            if recap.output or not count(line, "failure", "failures"):
                aborted = any("rerun aborted" in text for text in lines[at + 1 : at + 4])
                recap.report(results, runs=0 if aborted else int(done[1] or 1), end=at)
                recap = _Recap()
        elif not _RESULT.search(line) and not _SWITCH.match(line):
            body.append(line)
    recap.report(results, runs=0, end=len(lines) - 1 if recap.first_summary else None)


@dataclass
class _Recap:
    """What one call of gotestsum says of its failures."""

    output: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    last_failed_run: dict[str, int] = field(default_factory=dict)
    reruns: dict[str, str] = field(default_factory=dict)
    first_summary: str = ""

    def report(self, results: RunCollector, *, runs: int, end: int | None) -> None:
        """Record the results. Each run repeats the failures of the one before, so a test that drops out has passed."""
        cured = {
            test
            for test, run in self.last_failed_run.items()
            if test and (self.reruns[test] == "PASS" if test in self.reruns else run < runs)
        }
        for test in _leaves(list(self.output)):
            at, body = self.output[test]
            if test in cured:
                results.flaky(at, test)
            elif not any(map(_GINKGO_RECAP.match, body)):
                results.fail(range(at, at + 1 + len(body)), test, *_body_and_message(body, test))
        if end is None:
            return
        summary = self.first_summary
        if not runs or count(summary, "runs", "error", "errors"):
            results.finish_uncounted(end)
        else:
            failed = max(count(summary, "failure", "failures") - len(cured), 0)
            results.finish_total(end, total=count(summary, "tests"), failed=failed, skipped=count(summary, "skipped"))


def _leaves(tests: Lines) -> list[str]:
    """Drop the parents, which fail whenever a subtest does."""
    parents = parents_of(tests)
    return [test for test in tests if test not in parents]


def _body_and_message(output: Lines, test: str) -> tuple[Lines, str]:
    """Find a test's error. Its logging has the same format, so the wording decides."""
    if crash := starting_at(output, _CRASH.match):
        return crash[:_MOST_LINES], crash[0].partition(" [recovered")[0]
    if race := starting_at(output, lambda line: line.strip() == "WARNING: DATA RACE"):
        return race[:_MOST_LINES], "WARNING: DATA RACE"
    if testify := starting_at(output, lambda line: line.lstrip().startswith("Error Trace:")):
        error = starting_at(testify, lambda line: line.lstrip().startswith("Error:"))
        return testify[:_MOST_LINES], first_line([line.strip().removeprefix("Error:") for line in error[:3]])
    output = output[-_MOST_LINES:]
    logged = [at for at, line in enumerate(output) if _LOGGED.match(line)]
    errors = [at for at in logged if _ERROR_WORDS.search(output[at].partition(".go:")[2])]
    # A long log is full of errors that the test survived, and ends on the one that it did not.
    chosen = errors[:1] if errors and len(logged) <= 10 else logged[-1:]
    at = chosen[0] if chosen else 0
    return output[max(at - 5, 0) :], first_line(output[at:]) or f"{test} failed"
