"""pytest, through a plugin."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lanes.checkout.runners.command_line import RunnerCall, find_call
from lanes.checkout.runners.protocol import Selection, SuiteRun
from lanes.checkout.venv import PYTEST_PLUGIN
from state.models.reading import Failure, Reading
from triage.readers.logs.runners.pytest.tracebacks import error_line
from triage.readers.reports.cases import ReportCase, reading_of
from triage.readers.reports.lines import json_object, string
from triage.readers.text import clip_middle, headline, plain

PytestEvent = dict[str, str]
_DROPPED_FLAGS = ("-q", "-qq", "--quiet", "-x", "--exitfirst", "--cov-branch")
_DROPPED_OPTIONS = ("--maxfail", "--cov", "--cov-report", "--cov-fail-under", "--junitxml", "--junit-xml")
_TAKE_NO_VALUE = ("--verbose", "--strict-markers", "--strict-config", "--doctest-modules", "--showlocals", "--pyargs")
_SHORT_WITH_VALUE = ("-c", "-k", "-m", "-n", "-o", "-p", "-r", "-W")


class Pytest:
    name = "pytest"
    usual_command = "python -m pytest"

    def prepare(self, run: SuiteRun) -> None:
        request = run.folder / "pytest.request"
        request.write_text(json.dumps(list(run.only)))
        run.env["DAWNPATROL_PYTEST"] = str(request)
        run.env["PYTEST_ADDOPTS"] = f"{run.env.get('PYTEST_ADDOPTS', '')} -p {PYTEST_PLUGIN}"

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        reports = list(run.reports("pytest-*.jsonl"))
        return reading_of(case for report in reports for case in _cases(report)) if reports else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        call = find_call(command, r"pytest|py\.test")
        # pytest reads more arguments from a file that is named with `@`.
        tests = [test for test in tests if not test.startswith(("-", "@"))]
        if not call or not tests:
            return None
        words = call.without(_DROPPED_FLAGS, _DROPPED_OPTIONS).arguments
        options = [word for before, word in zip(["", *words], words, strict=False) if _is_option(before, word)]
        return Selection(str(RunnerCall(call.head, options)), tests)


def _is_option(before: str, word: str) -> bool:
    is_long_with_value = before[:2] == "--" and "=" not in before and before not in ("--", *_TAKE_NO_VALUE)
    return word != "--" and (word.startswith("-") or before in _SHORT_WITH_VALUE or is_long_with_value)


def _cases(report: bytes) -> Iterator[ReportCase]:
    by_test: defaultdict[str, list[PytestEvent]] = defaultdict(list)
    is_whole = False
    for line in report.decode(errors="replace").splitlines():
        raw = json_object(line) or {}
        event = {key: string(raw.get(key)) for key in ("test", "when", "outcome", "message", "detail")}
        if event["when"] == "end":
            is_whole = event["outcome"] == "whole"
        elif event["when"]:
            by_test[event["test"]].append(event)
    for test, events in by_test.items():
        yield _case(test or None, events)
    if not is_whole:
        yield ReportCase("failed", stops_suite=True)


def _case(test: str | None, events: list[PytestEvent]) -> ReportCase:
    outcomes, stages = {event["outcome"] for event in events}, {event["when"] for event in events}
    if failed := next((event for event in events if event["outcome"] == "failed"), None):
        detail = plain(failed["detail"])
        message = error_line(detail.splitlines()) or headline(plain(failed["message"]) or detail) or "The test failed"
        failure = Failure(test=test, message=message, detail=clip_middle(detail), runner="pytest")
        return ReportCase("failed", test, failure, stops_suite="collect" in stages)
    if "skipped" in outcomes or ("teardown" in stages and "call" not in stages):
        return ReportCase("skipped", test)
    if "teardown" not in stages:
        failure = Failure(test=test, message="pytest ended while this test was running", runner="pytest")
        return ReportCase("failed", test, failure, stops_suite=True)
    return ReportCase("flaky" if "rerun" in outcomes else "passed", test)
