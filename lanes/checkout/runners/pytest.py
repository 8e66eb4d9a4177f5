"""pytest, through a plugin."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lanes.checkout.runners.command_line import RunnerCall, find_call
from lanes.checkout.runners.protocol import Selection, SuiteRun
from lanes.checkout.runners.pytest_plugins import offer_plugin
from state.models.reading import Failure, Reading
from triage.readers.logs.runners.pytest.tracebacks import error_line
from triage.readers.reports.cases import ReportCase, reading_of
from triage.readers.reports.lines import json_object, string
from triage.readers.text import clip_middle, headline, plain

PytestEvent = dict[str, str]
CHECKOUT_IN_IDS = "<checkout>"
"""Stands for the checkout's path in a test's parameters, so that the test has one id in every checkout."""
_DROPPED_FLAGS = ("-q", "-qq", "--quiet", "-x", "--exitfirst", "--cov-branch")
_DROPPED_OPTIONS = ("--maxfail", "--cov", "--cov-report", "--cov-fail-under", "--junitxml", "--junit-xml")
_TAKE_NO_VALUE = ("--verbose", "--strict-markers", "--strict-config", "--doctest-modules", "--showlocals", "--pyargs")
_SHORT_WITH_VALUE = ("-c", "-k", "-m", "-n", "-o", "-p", "-r", "-W")
_OPTIONS_FOR_ONE_ORDER = (
    "-n 0", "--randomly-dont-reorganize", "--randomly-dont-reset-seed", "--random-order-bucket=none", "--reruns=0",
)  # fmt: skip


@dataclass(frozen=True)
class PytestSession:
    """What the plugin saw besides the results. Empty for any other runner."""

    order: tuple[str, ...] = ()
    """The tests, as they started."""
    options_for_one_order: tuple[str, ...] = ()
    """They keep the project's plugins from spreading, shuffling, seeding or repeating its tests."""
    uses_numpy: bool = False

    @classmethod
    def of(cls, run: SuiteRun) -> "PytestSession":
        lines = (line for report in run.reports("pytest-*.jsonl") for line in report.splitlines())
        wanted = (line for line in lines if line.endswith(b'"when": "start"}') or line.startswith(b'{"options"'))
        events = [json_object(line.decode(errors="replace")) or {} for line in wanted]
        named = " ".join(string(event.get("options")) for event in events)
        return cls(
            tuple(dict.fromkeys(_without_path(string(event["test"]), run) for event in events if "test" in event)),
            # The tests can write to the report, so only options that we know reach a command.
            tuple(option for option in _OPTIONS_FOR_ONE_ORDER if option in named),
            any(event.get("numpy") for event in events),
        )


class Pytest:
    name = "pytest"
    usual_command = "python -m pytest"

    def prepare(self, run: SuiteRun) -> None:
        request = run.folder / "pytest.request"
        request.write_text(_with_paths(run.only, run))
        if run.order:
            request.with_suffix(".order").write_text(_with_paths(run.order, run))
        run.env["DAWNPATROL_PYTEST"] = str(request)
        offer_plugin(run)

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        reports = list(run.reports("pytest-*.jsonl"))
        return reading_of(case for report in reports for case in _cases(report, run)) if reports else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        call = find_call(command, r"pytest|py\.test")
        # pytest reads more arguments from a file that is named with `@`.
        tests = [test for test in tests if not test.startswith(("-", "@"))]
        # A path among a test's parameters is another one for the person who runs this.
        tests = list(dict.fromkeys(test.partition("[")[0] if CHECKOUT_IN_IDS in test else test for test in tests))
        if not call or not tests:
            return None
        words = call.without(_DROPPED_FLAGS, _DROPPED_OPTIONS).arguments
        options = [word for before, word in zip(["", *words], words, strict=False) if _is_option(before, word)]
        return Selection(str(RunnerCall(call.head, options)), tests)


def _without_path(test: str, run: SuiteRun) -> str:
    function, bracket, parameters = test.partition("[")
    return function + bracket + parameters.replace(str(run.checkout), CHECKOUT_IN_IDS)


def _with_paths(tests: Sequence[str], run: SuiteRun) -> str:
    return json.dumps([test.replace(CHECKOUT_IN_IDS, str(run.checkout)) for test in tests])


def _is_option(before: str, word: str) -> bool:
    is_long_with_value = before[:2] == "--" and "=" not in before and before not in ("--", *_TAKE_NO_VALUE)
    return word != "--" and (word.startswith("-") or before in _SHORT_WITH_VALUE or is_long_with_value)


def _cases(report: bytes, run: SuiteRun) -> Iterator[ReportCase]:
    by_test: defaultdict[str, list[PytestEvent]] = defaultdict(list)
    is_whole = False
    for line in report.decode(errors="replace").splitlines():
        raw = json_object(line) or {}
        event = {key: string(raw.get(key)) for key in ("test", "when", "outcome", "message", "detail")}
        if event["when"] == "end":
            is_whole = event["outcome"] == "whole"
        elif event["when"]:
            by_test[_without_path(event["test"], run)].append(event)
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
