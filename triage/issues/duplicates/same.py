"""Issues that hard evidence shows to be one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from state.models.issue import Issue
from triage.issues.duplicates.crash import Crash, crash_of
from triage.issues.duplicates.declared import declared_originals
from triage.issues.duplicates.failing_test import failing_test, is_telling
from triage.issues.duplicates.order import oldest_first
from triage.issues.joining.by_test_name import same_place
from triage.issues.joining.names import Name


@dataclass(frozen=True)
class Same:
    number: int
    original: int
    why: str
    """A clause whose subject is the duplicate. In a chain, it tells of the first link."""


def same_issues(issues: Sequence[Issue]) -> list[Same]:
    """Each duplicate with its original, which is among `issues` and is itself no duplicate."""
    ordered = oldest_first(issues)
    tests = {issue.number: name for issue in ordered if (name := failing_test(issue))}
    parents = {issue.number: issue.number for issue in ordered}
    reasons: dict[int, str] = {}

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    for link in (*_marked(ordered), *_by_test(tests), *_by_crash(ordered, tests)):
        if link.number not in reasons and link.original in parents and root(link.original) != link.number:
            parents[link.number], reasons[link.number] = link.original, link.why
    return [Same(number, root(number), why) for number, why in sorted(reasons.items())]


def _marked(ordered: Sequence[Issue]) -> Iterator[Same]:
    # Newest first, so that the oldest of issues that point at each other is their original.
    for issue in reversed(ordered):
        for original in [issue.duplicate_of] if issue.duplicate_of else declared_originals(issue):
            yield Same(issue.number, original, "is marked as a duplicate")


def _by_test(tests: Mapping[int, Name]) -> Iterator[Same]:
    namesakes: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, name in tests.items():
        namesakes[name.leaf, name.subtest].append(number)
    for numbers in namesakes.values():
        suites: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for number in numbers:
            suites[tests[number].owners[-1:]].append(number)
        if is_telling(tests[numbers[0]]) and len(suites.keys() - {()}) <= 1:
            groups = [numbers]
        else:
            groups = [group for suite, group in suites.items() if suite]
        for group in groups:
            yield from _within_suite(group, tests)


def _within_suite(numbers: list[int], tests: Mapping[int, Name]) -> Iterator[Same]:
    """Where two packages have a suite of this name, only the full path tells which is meant."""
    paths = {tests[number].owners for number in numbers} - {()}
    fullest = max(sorted(paths), key=len, default=())
    one_place = all(same_place(path, fullest) for path in paths)
    firsts: dict[tuple[str, ...], int] = {}
    for number in numbers:
        name = tests[number]
        if one_place or len(name.owners) > 1:
            first = firsts.setdefault(() if one_place else name.owners, number)
            yield Same(number, first, f"is about the same failing test ({name.leaf})")


def _by_crash(ordered: Sequence[Issue], tests: Mapping[int, Name]) -> Iterator[Same]:
    firsts: dict[Crash, int] = {}
    for issue in ordered:
        # An issue about one test is not settled by fixing another.
        if issue.number not in tests and (crash := crash_of(issue)):
            yield Same(issue.number, firsts.setdefault(crash, issue.number), "shows the same trace")
