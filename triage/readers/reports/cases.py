"""Turn a report's test cases into a `Reading`, for any format."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from state.models.reading import Failure, Reading, Tally
from triage.readers.conclusion import conclude, unreadable
from triage.readers.reclassify import reclassified

MOST_DETAILS = 2_000

CaseStatus = Literal["passed", "failed", "skipped", "flaky"]


@dataclass(frozen=True)
class ReportCase:
    status: CaseStatus
    test: str | None = None
    failure: Failure | None = None
    stops_suite: bool = False
    """It shows that other tests never ran, as a collection error does."""
    excused: bool = False
    """It was allowed to fail, though the report's totals may count it as a failure."""


def run_error(failure: Failure) -> ReportCase:
    """Make the case for a failure outside any test, after which others may not have run."""
    return ReportCase("failed", failure=failure, stops_suite=True)


def reading_of(cases: Iterable[ReportCase], *, damage: str | None = None) -> Reading:
    """Sum up the cases. `damage` says what was wrong with the file, which then can fail but never pass."""
    tests: dict[CaseStatus, list[str]] = {"passed": [], "failed": [], "skipped": [], "flaky": []}
    counts: Counter[CaseStatus] = Counter()
    failures: list[Failure] = []
    whole, case = not damage, ReportCase("skipped")
    for case in cases:
        counts[case.status] += 1
        whole = whole and not case.stops_suite
        if case.test:
            tests[case.status].append(case.test)
        if case.failure:
            failure = reclassified(case.failure)
            failures.append(failure if len(failures) < MOST_DETAILS else failure.but(detail=""))
    if damage and case.status == "passed" and case.test:
        tests["passed"].pop()  # The cut may have taken its failure.
    if damage and not failures:
        return unreadable(f"{damage} No failure shows in what is left. Run the tests again for a whole report.")
    notices = [f"{damage} What could be read is shown, and other failures may be missing."] if damage else []
    if len(failures) > MOST_DETAILS:
        notices.append(f"Tracebacks were kept for the first {MOST_DETAILS:,} failures only.")
    tally = Tally(passed=counts["passed"] + counts["flaky"], failed=counts["failed"], skipped=counts["skipped"])
    return conclude(
        Reading(
            outcome="passed" if counts and whole else "unknown",
            failures=tuple(failures),
            flaky=tuple(tests["flaky"]),
            passed=tuple(tests["passed"]),
            skipped=tuple(tests["skipped"]),
            names_every_test=whole,
            tally=tally if whole else None,
            notices=tuple(notices),
        )
    )
