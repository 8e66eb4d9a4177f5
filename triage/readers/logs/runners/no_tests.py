"""Count the tests of a whole log, where a run that found none counts as zero."""

import re
from collections.abc import Sequence

from state.models.reading import Tally
from triage.readers.conclusion import total
from triage.readers.preprocessing.steps import LogStep
from triage.readers.protocols import ToolRun

_NONE_RAN = re.compile(
    r"\s*+(?:##\[\w++\]|\[(?:INFO|WARNING)\] |(?i:error|warning): |NX ++|Lerna \(powered by Nx\) ++|WARNING ++)?"
    r"(?:No tests? (?:files |modules |targets )?(?:were )?(?:found|ran|to run|executed)\b"
    r"|No tests match|No test (?:is available in|matches the given)|No specs found|Tests are skipped\.$"
    r"|No tasks were (?:run|executed)|No projects (?:matched the filters|with target \S++ were run)"
    r"|None of the (?:selected )?packages has a \"test|lerna success run No packages found with the lifecycle script"
    r"|Executed 0 tests, |0 tests passed\.$|Tests  no tests$|✘ Couldn.t find any files to test"
    r"|(?:\?|ok) ++\t.*\[no test(?: files|s to run)\]$|> Task \S*:\w*[tT]est (?:NO-SOURCE|SKIPPED)$)"
)
_OF_ONE_MODULE = re.compile(r"No tests to run|Tests are skipped|\[no test|> Task ")
# Go and Gradle pass their tests without counting them.
_SOME_RAN = re.compile(
    r"(?:ok|FAIL) *+\t(?!.*\[no tests to run\])|> Task \S*:\w*[tT]est(?: FAILED| FROM-CACHE| UP-TO-DATE)?$"
)


def tally_of(runs: Sequence[ToolRun], steps: Sequence[LogStep], *, failed: bool) -> Tally | None:
    """Add the tallies. In a job that `failed`, a module with no tests says nothing of those that were never reached."""
    tallies = [run.tally for run in runs if run.is_suite]
    tally = total(tallies)
    if tallies and tally != Tally():
        return tally
    said = (line for step in steps for line in step.lines if _NONE_RAN.match(line))
    if not tallies and not any(not (failed and _OF_ONE_MODULE.search(line)) for line in said):
        return None
    passed_uncounted = any(run.green and not run.tally for run in runs)
    return None if passed_uncounted or any(any(map(_SOME_RAN.match, step.lines)) for step in steps) else Tally()
