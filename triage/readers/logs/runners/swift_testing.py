"""Swift Testing, whose lines open with a symbol that differs by platform."""

import re
from collections import defaultdict

from triage.readers.logs.runners.blocks import Lines, until
from triage.readers.logs.runners.results import RunCollector, log_reader

# xcbeautify indents the lines, and has symbols of its own.
_SYMBOL = r" *+(?:[^\w\s]{1,3} ++)?"
_EVENT = re.compile(
    rf'{_SYMBOL}Test (?:"(?P<title>.+?)"|(?P<function>[^\s(]++\([\w:]*+\)|`[^`]++`\([\w:]*+\)))'
    r"(?: \(aka '[^']*+'\))?(?: with \d++ test cases?)? "
    r"(?P<event>started|passed|failed|skipped|was cancelled|recorded an issue)(?P<rest>.*)"
)
_ISSUE = re.compile(r" at (\S+):\d++:\d++: (.*)")
_MOST_LINES = 30
_START = re.compile(rf"{_SYMBOL}Test run started\.")
_END = re.compile(rf"{_SYMBOL}Test run with (\d{{1,12}}) tests?(?: in \d++ suites?)? (passed|failed) after ")
_COMMENT = ("↳", "±", "\U00100135", "\U0010017a", " ")


@log_reader("swift-testing", "Test run started.", "Test run with ", " recorded an issue")
def read_swift_testing(lines: Lines, results: RunCollector) -> None:
    """Read the results. Tests run in parallel and their lines name no suite, so an id is the test's name alone.

    A name that fails in several files gets the file in front.
    """
    files: dict[str, set[str]] = defaultdict(set)
    for at, event_line in enumerate(map(_EVENT.match, lines)):
        if event_line and (place := _issue(event_line, lines[at + 1 : at + _MOST_LINES])):
            files[_name(event_line)].add(place[1])
    failed = skipped = 0
    with_issues: set[str] = set()
    for at, line in enumerate(lines):
        if found := _EVENT.match(line):
            test, event = _name(found), found["event"]
            if event == "started":
                results.running(at, test)
            elif event == "passed":
                results.passed(at, test)
            elif event in ("skipped", "was cancelled"):
                skipped += 1
                results.skipped(at, test)
            else:
                failed += event == "failed"
                with_issues.add(test)
                below = lines[at + 1 : at + _MOST_LINES]
                comments = until(below, lambda text: not text.startswith(_COMMENT) or _EVENT.match(text))
                issue = _issue(found, below)
                results.ended(test)
                if issue or not files[test]:
                    test = f"{issue[1]} > {test}" if issue and len(files[test]) > 1 else test
                    results.fail(range(at, at + 1 + len(comments)), test, [line, *comments], issue and issue[2])
        elif _START.match(line):
            results.start(at)
        elif found := _END.match(line):
            # A formatter rewrites the lines that say which tests failed, and a suite can fail by itself.
            failed = max(failed, len(with_issues), 1) if found[2] == "failed" else 0
            results.finish_total(at, total=int(found[1]), failed=failed, skipped=skipped)
            failed, skipped, with_issues = 0, 0, set()


def _issue(event: re.Match[str], below: Lines) -> re.Match[str] | None:
    """Find an issue's file and message. They follow the arguments, which can span lines."""
    continued = until(below, _EVENT.match) if "recorded an issue with " in event[0] else ()
    return next(filter(None, map(_ISSUE.search, (event["rest"], *continued))), None)


def _name(event: re.Match[str]) -> str:
    return event["title"] or event["function"].removesuffix("()")
