"""The events of `go test -json`, with the plain lines that the compiler writes between them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from state.models.reading import Reading
from triage.readers.logs.error_lines import states_an_error
from triage.readers.preprocessing.document import Document
from triage.readers.reports.cases import CaseStatus, ReportCase, reading_of, run_error
from triage.readers.reports.failures import dotted_id
from triage.readers.reports.go_output import CRASH, go_build_failure, go_failure, parents_of, without_framing
from triage.readers.reports.lines import ClippedOutput, array_items, is_job_log, json_object, lines_of, string

_EVENT = re.compile(
    r'^[ \t]*+\{(?=[^\n]{0,600}?"(?:Package|Test|ImportPath|Time|Output)"\s*+:)[^\n]{0,600}?'
    r'"Action"\s*+:\s*+"(?:start|run|output|pass|fail|skip|pause|cont|bench|build-output|build-fail)"',
    re.MULTILINE,
)
_ARRAY = re.compile(r"\s*+\[\s*+(?=\{)")
_MALFORMED = "Some of the Go test events are cut off or malformed."
_NOT_BUILT = re.compile(r"^FAIL\s++(\S++) \[(?:build|setup) failed\]", re.MULTILINE)
_RESULTS: dict[str, CaseStatus] = {"pass": "passed", "bench": "passed", "fail": "failed", "skip": "skipped"}


def read_go_json(document: Document) -> Reading | None:
    if array := _ARRAY.match(document.head):
        return _read_array(document) if _EVENT.match(" ".join(document.head[array.end() :][:4000].split())) else None
    first = _EVENT.search(document.head)
    if not first or is_job_log(document.head[: first.start()]):
        return None
    stream = _EventReader()
    for line in lines_of(document):
        stream.add(line)
    reading = stream.finish()
    # Green tests and then another command's error: this is a log.
    return None if reading.outcome == "passed" and any(map(states_an_error, stream.trailing.lines)) else reading


def _read_array(document: Document) -> Reading:
    stream = _EventReader()
    for item in array_items(document):
        if json_object(item):
            stream.add(item)
        else:
            stream.damage = _MALFORMED
    return stream.finish()


@dataclass
class _PackageRun:
    """One run of one package's test binary."""

    results: dict[str, CaseStatus] = field(default_factory=dict)
    running: dict[str, bool] = field(default_factory=dict)
    """False while a parallel test waits for its turn."""
    output: defaultdict[str, ClippedOutput] = field(default_factory=lambda: defaultdict(ClippedOutput))
    """By test. The package's own is under the empty name."""

    def add(self, action: str, test: str, text: str) -> None:
        if action == "output":
            self.output[test].add(text)
        elif test and action in ("run", "cont", "pause"):
            self.running[test] = action != "pause"
        elif test and action in _RESULTS:
            self.running.pop(test, None)
            # With `-count`, one failure fails the run.
            if self.results.get(test) != "failed":
                self.results[test] = _RESULTS[action]
                if action != "fail" and not CRASH.search(str(self.output[test])):
                    del self.output[test]

    def crash(self) -> str:
        """Find a crash in any test's output, since Go gives it to whichever printed last."""
        texts = (str(output) for output in self.output.values())
        return next((text[found.start() :] for text in texts if (found := CRASH.search(text))), "")

    def interrupted(self, crash: str) -> list[str]:
        """List the tests that were running when the binary died. A benchmark gets no event when it passes."""
        return [
            test
            for test, is_active in self.running.items()
            if is_active
            and f"--- PASS: {test} " not in str(self.output[test])
            and (not test.startswith("Benchmark") or CRASH.search(str(self.output[test])))
            and ("running tests:" not in crash or f"\t{test} (" in crash)
        ]


class _EventReader:
    def __init__(self) -> None:
        self.damage: str | None = None
        self.trailing = ClippedOutput()
        self._runs: defaultdict[str, _PackageRun] = defaultdict(_PackageRun)
        self._builds: defaultdict[str, ClippedOutput] = defaultdict(ClippedOutput)
        self._building = ""
        self._cases: dict[str, ReportCase] = {}
        self._run_errors: list[ReportCase] = []

    def add(self, line: str) -> None:
        if (event := json_object(line)) and "Action" in event:
            self.trailing.lines.clear()
            self._event(event)
        elif line.startswith(('{"Time"', '{"Action"')):
            self.damage = _MALFORMED
        elif not_built := _NOT_BUILT.match(line):
            self._not_built(not_built[1], not_built[1])
        elif line.strip():
            if line.startswith("# "):
                self._building = line[2:].partition(" ")[0].removesuffix("_test")
            self._builds[self._building].add(line + "\n")
            self.trailing.add(line)

    def finish(self) -> Reading:
        for package, run in list(self._runs.items()):
            crashed = bool(run.crash())
            self._end(package, "fail" if crashed else "", "")
            if not crashed:
                self.damage = "The Go test events stop before every package has ended."
        return reading_of([*self._cases.values(), *self._run_errors], damage=self.damage)

    def _event(self, event: dict[str, Any]) -> None:
        action, package, test, text = (string(event.get(key)) for key in ("Action", "Package", "Test", "Output"))
        target = string(event.get("ImportPath"))
        if action == "build-output":
            self._builds[target].add(text)
        elif action == "build-fail":
            self._not_built(target, target)
        elif action in ("pass", "fail", "skip") and not test:
            self._end(package, action, string(event.get("FailedBuild")))
        else:
            self._runs[package].add(action, test, text)

    def _not_built(self, package: str, target: str) -> None:
        output = self._builds.get(target) or self._builds.get(self._building) or ""
        self._run_errors.append(run_error(go_build_failure(package, str(output))))

    def _end(self, package: str, action: str, failed_build: str) -> None:
        run = self._runs.pop(package, None) or _PackageRun()
        if failed_build or _NOT_BUILT.search(str(run.output[""])):
            self._not_built(package, failed_build or package)
            return
        crash = run.crash() if action == "fail" else ""
        if action == "pass":
            run.results.update({test: "passed" for test in run.running if test not in run.results})
        elif action == "fail" and (crash or "failed" not in run.results.values()):
            run.results.update(dict.fromkeys(run.interrupted(crash), "failed"))
        failed = [test for test, status in run.results.items() if status == "failed"]
        parents = parents_of(failed)
        for test, status in run.results.items():
            if status != "failed":
                self._record(ReportCase(status, dotted_id(package, test)))
            elif test not in parents:
                self._record(_failed(run, package, test, crash))
        if action == "fail" and run.running.keys() - run.results.keys():
            self._run_errors.append(ReportCase("skipped", stops_suite=True))
        if action == "fail" and not failed:
            output = crash or without_framing(str(run.output[""])) or f"{package} failed outside any test"
            self._run_errors.append(run_error(go_failure(None, output)))

    def _record(self, case: ReportCase) -> None:
        """Record a result, taking a later run of the package as a retry."""
        key = case.test or ""
        earlier = self._cases.get(key)
        if not earlier or earlier.status in ("passed", "skipped") or case.failure:
            self._cases[key] = case
        elif case.status == "passed":
            self._cases[key] = ReportCase("flaky", case.test)


def _failed(run: _PackageRun, package: str, test: str, crash: str) -> ReportCase:
    output = without_framing(str(run.output[test]))
    if crash and not CRASH.search(output) and (test in run.running or not output):
        output = f"{output}\n{crash}"
    for parent in sorted(parents_of([test]), key=len, reverse=True):
        output = output or without_framing(str(run.output[parent]))
    name = dotted_id(package, test)
    return ReportCase("failed", name, go_failure(name, output), stops_suite=bool(crash) or test in run.running)
