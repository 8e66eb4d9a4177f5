"""Turn TAP's points into test cases, for reports and logs alike."""

from collections import Counter
from collections.abc import Iterator

from state.models.reading import Failure
from triage.readers.reports.cases import ReportCase
from triage.readers.reports.failures import failure_of
from triage.readers.reports.tap_parser import TapPoint


def tap_cases(
    points: list[TapPoint], prefix: str = "", parent: TapPoint | None = None
) -> Iterator[tuple[range, ReportCase]]:
    """Give each test with its lines. A parent counts only if it failed and none of its subtests did."""
    repeats: Counter[str] = Counter()
    for point in points:
        repeats[point.name] += 1
        test = prefix + point.name + (f" ({repeats[point.name]})" if repeats[point.name] > 1 else "")
        below = list(tap_cases(point.children, f"{test} > ", point))
        if point.excused:
            skipped = [(span, ReportCase("skipped", case.test)) for span, case in below]
            yield from skipped or [(point.span, ReportCase("skipped", test))]
            continue
        yield from below
        if point.ok and not below:
            yield point.span, ReportCase("passed", test)
        elif not point.ok and not any(case.failure for _, case in below):
            # Node gives the error of a suite's hook to the suite, and only cancels its tests.
            cause = parent if parent and point.value("failureType") == "cancelledByParent" else point
            yield point.span, ReportCase("failed", test, _failure(test, cause))


def _failure(test: str, point: TapPoint) -> Failure:
    message = point.value("message") or point.value("error")
    wanted, found = point.value("expected") or point.value("wanted"), point.value("actual") or point.value("found")
    if not message and wanted and found:
        message = f"expected {wanted}, got {found}"
    if message and point.value("name").endswith("Error"):
        message = f"{point.value('name')}: {message}"
    if message == "test failed" and point.comments_before:  # A file that crashed before it reported anything.
        return failure_of(test, "", point.comments_before)
    if not message and (not point.diagnostics.lines or point.has_yaml):
        message = point.name  # It is the assertion's own description.
    # Bats gives the place first, and then the command that failed.
    message = message or next((line for line in point.diagnostics.lines if line.endswith(" failed\n")), "")
    return failure_of(test, message, str(point.diagnostics))
