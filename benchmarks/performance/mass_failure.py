"""A second morning on which thousands of tests still fail, beside one with a fifth as many, and one cut short."""

import json

from benchmarks.performance.measuring import Figure, require, timed
from benchmarks.performance.stage import staged
from tests.support.launchers import COMMAND

TESTS = 5_000
ERRORS = {
    "distinct assertions": "AssertionError: assert 'row_{number}' == 'cell_{number}'",
    "distinct errors": "LookupError: the table table_{word} has no such column",
    "one error": "ModuleNotFoundError: No module named 'yaml'",
}
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def failing_tests(tests, error):
    return [
        (f"tests/test_part{n % 50}.py::test_case_{n}", error.format(number=n, word=str(n).translate(_LETTERS)))
        for n in range(tests)
    ]


def second_morning(folder, tests, error):
    with staged(folder) as hosted:
        for number in range(20):
            hosted.hub.add_issue(f"Export {number} drops its last row", "It happens with any spreadsheet.")
        listed = []
        for _ in range(2):
            hosted.ci(*failing_tests(tests, error))
            timing = timed([*COMMAND, "triage", "--json", "--max-lanes=0"], hosted.clone())
            listed.append([finding["id"] for finding in json.loads(timing.output)["findings"] if finding["tests"]])
        require(len(listed[0]) == 1 and listed[0] == listed[1], f"The two mornings listed {listed}")
        return timing


def seconds_past_limit(folder, error, limit):
    """Run a morning that has too little time. It must stop, on the record, and leave the failure to the next one."""
    with staged(folder) as hosted:
        hosted.draft_at_once()
        hosted.ci(*failing_tests(TESTS, error))
        usage = hosted.morning(f"--max-duration={limit:.1f}s", expect=None).json["usage"]
        require(usage["stopped_by"] == "max-duration", f"It was stopped by {usage['stopped_by']}")
        require(len(hosted.stored_runs()) == 1, "The run is not on the record")
        require(hosted.morning().only["lane"]["pr"] == hosted.pull.number, "The next morning opened no draft")
        return usage["seconds"] - limit


def measure(folder):
    for name, error in ERRORS.items():
        whole, fifth = (second_morning(folder / f"{name} {tests}", tests, error) for tests in (TESTS, TESTS // 5))
        yield Figure(f"CPU seconds: {TESTS:,} tests, {name}", whole.cpu, 10, f"{fifth.cpu:.2f} s for {TESTS // 5:,}")
        limit = whole.seconds / 3
        late = seconds_past_limit(folder / f"{name} cut short", error, limit)
        yield Figure(f"Seconds past --max-duration: {name}", late, 5, f"a limit of {limit:.1f} s")
