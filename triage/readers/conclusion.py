"""Turn what readers found into an outcome and a class."""

from collections.abc import Iterable, Sequence

from state.models.reading import Failure, FailureClass, Reading, Tally
from triage.readers.excerpt import excerpt_of
from triage.readers.time_limits import with_test_named

# Earlier stages break later ones, so the earliest gives the reading its class.
_CLASS_ORDER: tuple[FailureClass, ...] = ("infra", "dependency", "build", "test", "lint", "none")


def unreadable(*notices: str) -> Reading:
    return Reading(outcome="unreadable", notices=notices)


def conclude(found: Reading) -> Reading:
    """Drop repeats, let a failure outrank any other result of its test, and add the class and the excerpt."""
    distinct: dict[tuple[str | None, str], Failure] = {}
    for failure in found.failures:
        # Unicode has line breaks that survive a split on newlines.
        message = " ".join(failure.message.splitlines())
        distinct.setdefault((failure.test, message), failure.but(message=message))
    failures = tuple(map(with_test_named, distinct.values()))
    failed = {failure.test for failure in failures}
    reading = found.but(
        flaky=_unique(found.flaky, without=failed),
        passed=_unique(found.passed, without=failed | set(found.flaky)),
        skipped=_unique(found.skipped, without=failed),
        notices=tuple(dict.fromkeys(found.notices)),
    )
    if not failures:
        return reading
    leading_first = sorted(failures, key=lambda failure: _CLASS_ORDER.index(failure.failure_class))
    return reading.but(
        outcome="failed",
        failures=failures,
        failure_class=_class_of(leading_first),
        excerpt=excerpt_of(leading_first),
    )


def _class_of(leading_first: Sequence[Failure]) -> FailureClass:
    """Give the earliest stage's class. A file that did not load is no cause of the tests that failed beside it."""
    first = leading_first[0]
    own = [failure.failure_class for failure in leading_first if failure.runner == first.runner]
    mostly_tests = first.failure_class != "infra" and 2 * own.count("test") >= len(own)
    return "test" if mostly_tests else first.failure_class


def combine(readings: Sequence[Reading]) -> Reading:
    """Merge the reports of one run. Without a failure, one unreadable report makes the whole unreadable."""
    if len(readings) == 1:
        return readings[0]
    # An empty suite that ran to its end says nothing against the others.
    outcomes = {r.outcome for r in readings if not (r.outcome == "unknown" and r.tally)}
    return conclude(
        Reading(
            outcome="unreadable" if "unreadable" in outcomes else "passed" if outcomes == {"passed"} else "unknown",
            failures=tuple(failure for r in readings for failure in r.failures),
            flaky=tuple(test for r in readings for test in r.flaky),
            passed=tuple(test for r in readings for test in r.passed),
            skipped=tuple(test for r in readings for test in r.skipped),
            names_every_test=bool(readings) and all(r.names_every_test for r in readings),
            tally=total([r.tally for r in readings]),
            notices=tuple(notice for r in readings for notice in r.notices),
        )
    )


def total(tallies: Sequence[Tally | None]) -> Tally | None:
    """Add the tallies, if every suite ran to its end."""
    complete = [tally for tally in tallies if tally]
    if not complete or len(complete) < len(tallies):
        return None
    return Tally(
        passed=sum(t.passed for t in complete),
        failed=sum(t.failed for t in complete),
        skipped=sum(t.skipped for t in complete),
    )


def _unique(tests: Iterable[str], without: set[str | None]) -> tuple[str, ...]:
    return tuple(test for test in dict.fromkeys(tests) if test not in without)
