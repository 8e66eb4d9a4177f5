"""Maven's Surefire and Failsafe plugins, versions 2 and 3."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, until, without_prefix
from triage.readers.logs.runners.jvm import exception_line, jvm_test_id
from triage.readers.logs.runners.results import RunCollector, labelled_count, log_reader

_LEVEL = re.compile(
    r"(?:\[?(?:[\d-]{10}[ T])?\d\d:\d\d:\d\d[\d.,:]*+\]? |\d++ (?=\[))?(?:\[(?:main|mvn-[\w.-]++)\] )?"
    r"(?:\[(?:INFO|WARN(?:ING)?|ERROR)\]|Error: |Warning: )(?: |$)"
)
_TITLE = re.compile(r"(?!Tests run:)(\S.*?)(?: --| ) Time elapsed: [\d.,]++ \w++ ++<<< (?:FAILURE|ERROR)!")
_CLASS = re.compile(r"Running ([\w.$]++)$|Tests run: \d.* -{1,2} in (\S.*)")
_TOTAL = re.compile(r"Tests run: \d++, Failures: \d++, Errors: \d++, Skipped: \d++(?:, Flakes: \d++)?$")
_SECTION = re.compile(r"(Failures|Errors|Failed tests|Tests in error|Flakes|Flaked tests):(?: ++(\D.*))?$")
_ENTRY = re.compile(
    r" {0,3}(?P<old>[\w$]++(?:\[.*?\])?\([\w$]++\.[\w.$]++\))(?::|$)"
    r"| {0,3}(?P<owner>(?:[a-z]\w*+\.)*+[A-Z][\w$]*+)(?:>[\w$]++)?[.#](?P<method>[a-zA-Z_][\w$]*+)(?=[:(\[{ ]|->|$)"
)
_FORK_TIMED_OUT = re.compile(r"There was a timeout (?:or other error )?in the fork")
_BARE = re.compile(r"[(\[{]")


@log_reader("maven", "Tests run: ", " T E S T S", "<<< FAILURE!", "<<< ERROR!")
def read_maven(raw: Lines, results: RunCollector) -> None:
    lines = without_prefix(_LEVEL, raw)
    found_traces = blocks(lines, _TITLE, lambda line: line.startswith(("Tests run:", "Results")))
    traces = {block.at: block for block in found_traces}
    owner, since = "", 0
    failed: list[str] = []
    for at, line in enumerate(lines):
        if block := traces.get(at):
            failed.append(jvm_test_id(block.title[1], owner))
            trace = _trace(block.body)
            results.fail(range(at, at + 1 + len(trace)), failed[-1], trace, exception_line(trace))
        elif found := _CLASS.match(line):
            owner = found[1] or found[2]
        elif line.strip() == "T E S T S":
            results.start(at)
        elif line.startswith(("Results:", "Results :")):
            since = at
        elif _TOTAL.match(line):
            red = labelled_count(line, "failures", "errors")
            _take_summary(lines[since:at], range(at, at + 1), failed, red, results)
            results.finish_summary(at, line, total="run", failed="failures errors", skipped="skipped", labelled=True)
            failed, since = [], at
    _take_unfinished(lines, results)


def _take_unfinished(lines: Lines, results: RunCollector) -> None:
    """Find the classes that started and never ended. Surefire's totals leave them out."""
    running: dict[str, int] = {}
    for at, line in enumerate(lines):
        if (found := _CLASS.match(line)) and found[1]:
            running[found[1]] = at
        elif line.startswith("Tests run: ") and "Time elapsed" in line:
            # Old versions do not name the class again, nor does a class with a display name.
            running.pop(found[2] if found and found[2] in running else next(reversed(running), ""), None)
        elif _FORK_TIMED_OUT.search(line):
            for test in running:
                message = f"{test} was still running when its fork timed out"
                results.fail(range(at, at + 1), test, [f"Running {test}", line], message)
            running.clear()
    for test, at in running.items():
        results.running(at, test)


def _trace(body: Lines) -> Lines:
    """Cut a trace at the first blank line after a frame, since its message can hold blank lines too."""
    framed = len(until(body[:200], lambda line: line.lstrip().startswith("at ")))
    if framed == len(body[:200]):
        return until(body[:30], lambda line: line.startswith("Running "))
    return [*body[:framed], *until(body[framed:], lambda line: not line or line.startswith("Running "))]


def _take_summary(lines: Lines, span: range, failed: Lines, red: int, results: RunCollector) -> None:
    """Add the tests that had no trace. The summary abbreviates, and may name a set-up method for the test."""
    entries: dict[bool, dict[str, tuple[str, Lines]]] = {True: {}, False: {}}
    for section in blocks(lines, _SECTION):
        for entry in blocks([section.title[2] or "", *section.body], _ENTRY):
            found = entry.title
            test = jvm_test_id(found["old"]) if found["old"] else f"{found['owner']}.{found['method']}"
            entries[section.title[1].startswith("Flake")].setdefault(_key(test), (test, [found.string, *entry.body]))
    flakes, failures = entries[True], entries[False]
    known: set[str] = set()
    for test in dict.fromkeys(failed):
        if (flakes and not red) or (_key(test) in flakes and _key(test) not in failures):
            results.flaky(span.start, test)
        else:
            known.add(test)
    keys = set(map(_key, failed))
    for key in flakes.keys() - keys:
        results.flaky(span.start, flakes[key][0])
    without_trace = [entry for key, entry in failures.items() if key not in keys]
    for test, body in without_trace if not known or len(known) + len(without_trace) <= red else []:
        results.fail(span, test, body, _summary_message(body))


def _summary_message(entry: Lines) -> str:
    line = next((line.partition(": ")[2] for line in entry[1:2] if "Run 1: " in line), entry[0])
    return line.strip().partition(" ")[2].removeprefix("» ") or line


def _key(test: str) -> str:
    """Reduce a name to `Class.method`, which every form of it has."""
    return ".".join(re.split(r"[.$]", _BARE.split(test)[0])[-2:])
