"""Find the one failing test that an issue is about."""

import re
from collections.abc import Iterator

from state.models.issue import Issue
from triage.issues.joining.boilerplate import written_lines
from triage.issues.joining.by_test_name import TEST_NAME, paths_agree, says_it_passes
from triage.issues.joining.test_ids import ParsedTestId, parse_test_id
from triage.issues.joining.vocabulary import GENERIC_TEST_WORDS, concepts
from triage.issues.kinds.by_wording import kind_by_wording
from triage.issues.words import split_identifier

_LONGEST_LINE = 400
_FAILS = re.compile(
    r"\b(?:fail|flak|intermittent|sporadic|broken|unstable|red\b|hang|tim(?:es|ed|ing) out)", re.IGNORECASE
)
_OF_ONE_TEST = re.compile(r"\b(?:test|ci|flaky|nightly)\b", re.IGNORECASE)
_OF_SEVERAL = re.compile(r"\b(?:tests|failures)\b", re.IGNORECASE)
_JVM = re.compile(r"\b(?:java|jdk|junit|mvn|maven|gradle)|\borg\.\w", re.IGNORECASE)
_PATH = re.compile(r"\w++(?:(?:::|[./#-])\w++)*+(?: ?\((?:[a-z]\w*+\.)++\w++\))?")
_SUITE = re.compile(r"(?:Tests?|IT|Spec)$|^I?Test[A-Z]|^tests?$|^test_")
_FILE_TYPES = frozenset(["java", "py", "kt", "scala", "go", "rs", "js", "ts", "rb", "cs", "php", "cpp", "class"])
_FIXTURE = re.compile(r"(?:set_?up|tear_?down|clean_?up|before|after|init)", re.IGNORECASE)
_REPRODUCER_WORDS = concepts("repro reproduce reproduction reproducer mre mwe")


def failing_test(issue: Issue) -> ParsedTestId | None:
    """Return the test that the issue says fails, unless it speaks of a second one."""
    title = issue.title[:_LONGEST_LINE]
    if names := list(_tests_in(title)):
        name = _only(names) if _says_it_fails(title) else None
    else:
        name = None if _OF_SEVERAL.search(title) else _in_body(title, issue.body)
    return None if name is None or _is_suite(name, issue) else name


def is_unique_name(name: ParsedTestId) -> bool:
    """Tell whether the name picks out one test even without its suite."""
    return len(split_identifier(name.leaf)) > 2 and bool(concepts(name.leaf) - GENERIC_TEST_WORDS)


def _in_body(title: str, body: str) -> ParsedTestId | None:
    """Return the test that the body names, if the title is about a failing test or about what this one checks."""
    if "test" not in body.lower():
        return None
    lines = [line[:_LONGEST_LINE] for line in written_lines(body) if "test" in line.lower() and _FAILS.search(line)]
    name = _only([name for line in lines if _says_it_fails(line) for name in _tests_in(line)])
    if name is None or (_OF_ONE_TEST.search(title) and _FAILS.search(title)):
        return name
    on_its_subject = concepts(title) & concepts(name.leaf) - GENERIC_TEST_WORDS
    return name if on_its_subject and kind_by_wording(title, "") == "bug" else None


def _says_it_fails(line: str) -> bool:
    rest = _PATH.sub(lambda found: "" if any(_tests_in(found[0])) else found[0], line)
    return bool(_FAILS.search(rest)) and not says_it_passes(rest)


def _tests_in(line: str) -> Iterator[ParsedTestId]:
    for path in _PATH.findall(line) if "test" in line.lower() else ():
        if "test" not in path.lower() or path.rpartition(".")[2] in _FILE_TYPES:
            continue
        name = parse_test_id(path)
        in_suite = name.owners and _SUITE.search(name.owners[-1]) and name.leaf[:1].islower()
        if (TEST_NAME.fullmatch(name.leaf) or in_suite) and not _FIXTURE.match(name.leaf):
            yield name


def _only(names: list[ParsedTestId]) -> ParsedTestId | None:
    if len({(name.leaf, name.subtest) for name in names}) != 1:
        return None
    fullest = max(names, key=lambda name: len(name.owners))
    if not all(paths_agree(name.owners, fullest.owners) for name in names if name.owners):
        return None
    return None if concepts(fullest.leaf) & _REPRODUCER_WORDS else fullest


def _is_suite(name: ParsedTestId, issue: Issue) -> bool:
    """Tell whether the name is a class of tests. TestParser is one test in Go, and a class elsewhere."""
    text = f"{issue.title}\n{issue.body}"
    if not name.leaf.startswith("Test") or f"--- FAIL: {name.leaf}" in text:
        return False
    return bool(_JVM.search(text)) or any(f"{name.leaf}{mark}" in text for mark in (".test", "::", "#"))
