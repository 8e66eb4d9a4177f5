"""Sort one session's lines into results, tracebacks and counts."""

import re
from dataclasses import dataclass, field

from triage.readers.logs.runners.pytest.node_ids import split_summary, title_of
from triage.readers.logs.runners.pytest.stack_dumps import DUMP_OPENING

_BANNER = re.compile(r"=++ (.+) =+$")
_TITLE = re.compile(r"_++ (?!_ |_$)(.+) _+$")
_AFTER_TRACEBACK = re.compile(r"-++ (?:(?P<captured>Captured )|generated |Generated |coverage: )")
_STOPPED = re.compile(r"!++ .{0,40}?(?:stopping after|Interrupt|Exit\b|session-timeout)|INTERNALERROR>")
_STATUS = r"(?P<status>PASSED|(?:SUB)?FAIL(?:ED)?|ERROR|SKIPPED|XFAIL|XPASS|RERUN|RETRY|xfail)(?![A-Za-z])"
_TEST = r"(?P<test>[^\s:]++::[^\s\[]++(?:\[.*?\])?)(?: <- \S++)?"
_VERBOSE = re.compile(rf"{_TEST} {_STATUS}")
_STARTED = re.compile(rf"{_TEST}(?: |$)")
_LONE_STATUS = re.compile(rf"{_STATUS}(?: \(.*\))?(?: *+\[[ \d/%]++\])?$")
_WORKER = re.compile(rf"\[gw\d++\] (?:\[[ \d/%]++\] )?{_STATUS}(?P<rest>.*)")
_SUMMARY = re.compile(rf"{_STATUS}(?P<rest>.*)")
_SUBTEST_LABEL = re.compile(r"[\[(].*?[\])] (?=[^\s:]++::)")
_FILE_PROGRESS = re.compile(r"(\S+\.py) [.sxXRu]*+[FE]")
_SPELLINGS = {"FAIL": "FAILED", "SUBFAIL": "FAILED", "SUBFAILED": "FAILED", "xfail": "XFAIL", "RETRY": "RERUN"}
_TRACEBACK_SECTIONS = {"FAILURES": "FAILED", "ERRORS": "ERROR"}
_SUMMARY_SECTIONS = ("short test summary info", "rerun test summary info")
_OTHER_SECTIONS = ("PASSES", "XFAILURES", "XPASSES", "RERUNS", "warnings summary")
_PROGRESS = "progress"
# The reports of pytest-retry and flaky, which name a test without its file or class.
_RETRY_REPORT = re.compile(r"=++ the following tests were retried =++$|===Flaky Test Report===$")
_ATTEMPT = re.compile(
    r"\t?(\S.*?) (?:(failed) (?:on attempt \d|\(\d++ runs remaining)|passed (?:on attempt \d|\d++ out of .*Success!))"
)
_RETRIES = "retries"
_DOTS = re.compile(r"(?:(\S+\.py) )?([.sxXRuFE]++)(?: ++\[[ \d/%]++\])?$")


@dataclass(frozen=True)
class PytestResult:
    status: str
    test: str
    message: str = ""
    in_summary: bool = False


@dataclass
class TitledTraceback:
    status: str
    title: str
    lines: list[str] = field(default_factory=list)
    captured: list[str] = field(default_factory=list)


class PytestSession:
    def __init__(self, start: int) -> None:
        self.start, self.end = start, start + 1
        self.results: list[PytestResult] = []
        self.tracebacks: list[TitledTraceback] = []
        self.untitled: list[str] = []
        """The failures section under --tb=line."""
        self.red_files: list[str] = []
        self.root = ""
        self.counts: dict[str, int] | None = None
        self.stopped_early = self.in_captured_output = self.reruns_last_failures = False
        self._section = _PROGRESS
        self._past_sections: set[str] = set()
        self._titles: set[str] = set()
        self._traceback: list[str] | None = None
        self._running: str | None = None
        self.unfinished: dict[str, int] = {}
        """The tests that have no result yet, and the line where each started."""
        self.dump: list[str] = []
        """What follows a time-out's first line, unless the session went on."""
        self.passed_on_retry: list[str] = []
        self.retried_files: set[str] = set()
        self._failed_an_attempt: set[str] = set()
        self._file = ""

    def tests(self, *statuses: str) -> list[str]:
        return [result.test for result in self.results if result.status in statuses]

    def count(self, *words: str) -> int:
        return sum((self.counts or {}).get(word, 0) for word in words)

    def had_collection_errors(self) -> bool:
        titled = any(block.title.startswith("ERROR collecting") for block in self.tracebacks)
        return titled or any("::" not in test for test in self.tests("ERROR"))

    def repeats_section(self, line: str) -> bool:
        return line.startswith("=") and line.strip("= ") in self._past_sections

    def finish(self, at: int, counts: str) -> None:
        self.end = at + 1
        self.counts = {word: int(number) for number, word in re.findall(r"(\d{1,12}) ([a-z -]+)", counts)}

    def take(self, at: int, line: str) -> None:
        known = len(self.results) + len(self.tracebacks)
        if _STOPPED.match(line):
            self.stopped_early, self._traceback = True, None
        elif _RETRY_REPORT.match(line):
            self._section, self._traceback, self.in_captured_output = _RETRIES, None, False
        elif banner := _BANNER.match(line):
            self._enter(banner[1])
        elif self._section in _TRACEBACK_SECTIONS:
            self._take_traceback(line)
        elif self._section in _SUMMARY_SECTIONS:
            self._take_summary(line)
        elif self._section == _PROGRESS:
            self._take_progress(at, line)
            self._take_dump(line)
        elif self._section == _RETRIES:
            self._take_attempt(line)
        elif line.startswith("-") and " Captured " in line:
            self.in_captured_output = True
        if len(self.results) + len(self.tracebacks) > known or line.startswith("E  "):
            self.end = at + 1

    def _enter(self, name: str) -> None:
        if name in _TRACEBACK_SECTIONS or name in _SUMMARY_SECTIONS or name in _OTHER_SECTIONS:
            self._section, self.in_captured_output = name, False
            self._past_sections.add(name)
        self._traceback = None

    def _take_traceback(self, line: str) -> None:
        if title := _TITLE.match(line):
            self.tracebacks.append(TitledTraceback(_TRACEBACK_SECTIONS[self._section], title[1]))
            self._titles.add(title[1].rpartition("ERROR at setup of ")[2])
            self._traceback, self.in_captured_output = self.tracebacks[-1].lines, False
        elif after := _AFTER_TRACEBACK.match(line):
            self._traceback, self.in_captured_output = None, bool(after["captured"])
        elif self._traceback is not None:
            self._traceback.append(line)
        elif not self.tracebacks or self.tracebacks[-1].status != _TRACEBACK_SECTIONS[self._section]:
            self.untitled.append(line)
        elif self.in_captured_output:
            self.tracebacks[-1].captured.append(line)

    def _take_summary(self, line: str) -> None:
        if found := _SUMMARY.match(line):
            test, message = split_summary(_after_status(found), self._titles)
            is_file = "." in test and " " not in test and found["status"] in ("ERROR", "FAILED")
            is_folder = found["status"] == "ERROR" and f"ERROR collecting {test}" in self._titles
            if ("::" in test and not test.startswith("[")) or is_file or is_folder:
                self._record(found["status"], test, message, in_summary=True)

    def _take_attempt(self, line: str) -> None:
        if found := _ATTEMPT.match(line):
            if found[2]:
                self._failed_an_attempt.add(found[1])
            elif found[1] in self._failed_an_attempt:
                self.passed_on_retry.append(found[1])

    def _take_dump(self, line: str) -> None:
        # faulthandler prints its stacks and lets the test go on.
        if _DOTS.match(line):
            self.dump = []
        elif "Timeout" in line and DUMP_OPENING.search(line) and not line.startswith("+"):
            self.dump = [line]
        elif self.dump or DUMP_OPENING.search(line):
            self.dump.append(line)

    def _take_progress(self, at: int, line: str) -> None:
        if dots := _DOTS.match(line):
            self._file = dots[1] or self._file
            if "R" in dots[2]:
                self.retried_files.add(self._file)
        if found := _WORKER.match(line):
            self._record(found["status"], _after_status(found).partition(" <- ")[0])
        elif "::" in line and (found := _VERBOSE.match(line)):
            self._running = None
            self._record(found["status"], found["test"])
        elif "::" in line and (found := _STARTED.match(line)) and ".py::" in found["test"]:
            # Under -s or live logging, the test's own output comes between its name and its result.
            self._running = found["test"]
            self.unfinished[found["test"]] = at
        elif self._running and (found := _LONE_STATUS.match(line)):
            self._record(found["status"], self._running)
        elif found := _FILE_PROGRESS.match(line):
            self.red_files.append(found[1])
        elif line.startswith("rootdir: "):
            self.root = line.removeprefix("rootdir: ").partition(", ")[0]
        elif line.startswith("run-last-failure: rerun "):
            self.reruns_last_failures = True
        elif line.startswith(("FAILED ", "ERROR ")) and ".py::" in line.partition(" ")[2].partition(" ")[0]:
            self._take_summary(line)

    def _record(self, status: str, test: str, message: str = "", *, in_summary: bool = False) -> None:
        if test:
            self.unfinished.pop(test, None)
            self.dump = []
            if status == "FAILED":
                self._titles.add(title_of(test))
            status = _SPELLINGS.get(status, status)
            self.results.append(PytestResult(status, test.replace("::()", ""), message, in_summary))


def _after_status(found: re.Match[str]) -> str:
    rest = found["rest"].strip()
    label = _SUBTEST_LABEL.match(rest) if found["status"].startswith("SUB") else None
    return rest[label.end() :] if label else rest
