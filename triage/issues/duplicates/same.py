"""Find duplicates on hard evidence: a mark, the same failing test, or the same crash."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from state.models.issue import Issue
from triage.issues.duplicates.crash import CrashKey, crash_of
from triage.issues.duplicates.declared import declared_originals
from triage.issues.duplicates.failing_test import failing_test, is_unique_name
from triage.issues.duplicates.order import oldest_first
from triage.issues.joining.by_test_name import paths_agree
from triage.issues.joining.test_ids import ParsedTestId


@dataclass(frozen=True)
class Duplicate:
    number: int
    original: int
    why: str
    """A clause whose subject is the duplicate. In a chain, it tells of the first link."""


def same_issues(issues: Sequence[Issue]) -> list[Duplicate]:
    """List each duplicate with its original, which is among `issues` and is itself no duplicate."""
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
    return [Duplicate(number, root(number), why) for number, why in sorted(reasons.items())]


def _marked(ordered: Sequence[Issue]) -> Iterator[Duplicate]:
    # Newest first, so that the oldest of issues that point at each other is their original.
    for issue in reversed(ordered):
        for original in [issue.duplicate_of] if issue.duplicate_of else declared_originals(issue):
            yield Duplicate(issue.number, original, "is marked as a duplicate")


def _by_test(tests: Mapping[int, ParsedTestId]) -> Iterator[Duplicate]:
    by_leaf: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, name in tests.items():
        by_leaf[name.leaf, name.subtest].append(number)
    for numbers in by_leaf.values():
        suites: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for number in numbers:
            suites[tests[number].owners[-1:]].append(number)
        if is_unique_name(tests[numbers[0]]) and len(suites.keys() - {()}) <= 1:
            groups = [numbers]
        else:
            groups = [group for suite, group in suites.items() if suite]
        for group in groups:
            yield from _within_suite(group, tests)


def _within_suite(numbers: list[int], tests: Mapping[int, ParsedTestId]) -> Iterator[Duplicate]:
    """Pair issues about one test. Where two packages have a suite of that name, the full paths must agree."""
    paths = {tests[number].owners for number in numbers} - {()}
    fullest = max(sorted(paths), key=len, default=())
    one_place = all(paths_agree(path, fullest) for path in paths)
    firsts: dict[tuple[str, ...], int] = {}
    for number in numbers:
        name = tests[number]
        if one_place or len(name.owners) > 1:
            first = firsts.setdefault(() if one_place else name.owners, number)
            yield Duplicate(number, first, f"is about the same failing test ({name.leaf})")


def _by_crash(ordered: Sequence[Issue], tests: Mapping[int, ParsedTestId]) -> Iterator[Duplicate]:
    firsts: dict[CrashKey, int] = {}
    for issue in ordered:
        # An issue about one test is not settled by fixing another.
        if issue.number not in tests and (crash := crash_of(issue)):
            yield Duplicate(issue.number, firsts.setdefault(crash, issue.number), "shows the same trace")
