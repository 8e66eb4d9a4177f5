"""Find issues that name a failing test."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from triage.issues.joining.issue_index import IssueIndex, IssueText, flatten
from triage.issues.joining.test_ids import ParsedTestId, segments
from triage.issues.joining.vocabulary import FILLER, GENERIC_TEST_WORDS, concepts
from triage.issues.words import split_identifier, tokens

_MOST_OTHER_TESTS = 10  # Beyond this the issue is a list of failures, not a report about ours.
_MOST_MENTIONS = 20
_CONTEXT_CHARS = 250  # Characters read on each side of a mention.
TEST_NAME = re.compile(r"\b(?:test_\w++|test[A-Z]\w*+|Test[A-Z]\w*+)(?![.:#]{1,2}\w)")
_SUITE = re.compile(
    r"\b(?:test_\w++(?=\.py)|\w+_(?:test|spec)\b|[A-Z]\w*(?:Tests?|IT|Spec)\b|Test[A-Z]\w*+(?=[.:#]+\w))"
)
_SUITE_AND_TEST = re.compile(r"\b(?:\w*(?:Tests?|IT)|Test\w++)(?:\.|#|::)(?!java\b)\w")
_QUALIFIER_BACKWARDS = re.compile(r"(?:::|[.#]| > )([\w./\\:$-]++)")
_QUALIFIER_AFTER = re.compile(r" ?\(((?:\w+\.)+[A-Z]\w*)(?:\.[a-z]\w*)?\)")
_SUBTEST = re.compile(r"/([\w/-]+)")
_FILE_OR_CLASS = re.compile(r"\.py\b|::\w|/\w+\.")
_PASSES = re.compile(
    r"\b(?:pass(?:ed|es|ing)?|ok|skip(?:ped)?|xfail|fine|green)\b|[\u2713\u2714\u221a]|=== [A-Z]", re.I
)
_FAILS = re.compile(r"\b(?:fail|flak|error|red\b|broke|not\b|longer|never|only|used to|sometimes)|n't", re.I)
_FAILURE_MARKS = ("\u2715", "\u25cf", "\u00d7")
_TEST_TALK = re.compile(r"""\b(?:tests?|spec|fail\w*|flaky)\b|[\u203a"`]| > """, re.IGNORECASE)
_FRAME = re.compile(r"at \S+ ?$")


def issues_naming(names: Sequence[ParsedTestId], shared: Collection[str], index: IssueIndex) -> list[IssueText]:
    """List the issues that name one of the tests. `shared` holds the leaves that several failing tests have."""
    ours = {name.leaf for name in names}
    found: dict[int, IssueText] = {}
    for name in names:
        for issue_text in index.having(name.leaf):
            if issue_text.issue.number not in found and _names(issue_text, name, ours, name.leaf in shared):
                found[issue_text.issue.number] = issue_text
    return sorted(found.values(), key=lambda r: (not any(leaf in r.issue.title for leaf in ours), r.issue.number))


def is_about_a_test(issue_text: IssueText) -> bool:
    """Tell whether the title names some test, so that the issue is about no other."""
    title = issue_text.issue.title[: 2 * _CONTEXT_CHARS]
    return bool(TEST_NAME.search(title) or _SUITE_AND_TEST.search(title))


def _names(issue_text: IssueText, name: ParsedTestId, ours: set[str], shared: bool) -> bool:
    if name.is_sentence:
        return _quotes_sentence(issue_text, name)
    title = issue_text.issue.title
    if titled := list(_mentions(title, name.leaf)):
        return any(_is_ours(before, after, name, issue_text, shared) for before, after in titled)
    about_another = is_about_a_test(issue_text)
    named = any(
        _is_ours(before, after, name, issue_text, shared)
        for before, after in _mentions(issue_text.text, name.leaf)
        # Another test's stack may run through ours, as with an inherited set-up method.
        if not (about_another and _FRAME.match(before)) and not says_it_passes(before + after)
    )
    return named and len(_tests_not_passing(issue_text.text) - ours) <= _MOST_OTHER_TESTS


def _tests_not_passing(text: str) -> set[str]:
    """Collect the tests that a text names, but for those that a verbose log lists as passing."""
    lines = (line for line in text.splitlines() if not says_it_passes(TEST_NAME.sub("", line)))
    return set(TEST_NAME.findall("\n".join(lines)))


def _mentions(text: str, leaf: str) -> Iterator[tuple[str, str]]:
    """Yield the rest of the line on each side of every mention of the whole name."""
    for found in islice(re.finditer(rf"(?<!\w){re.escape(leaf)}(?!\w)", text), _MOST_MENTIONS):
        before = text[max(found.start() - _CONTEXT_CHARS, 0) : found.start()].rpartition("\n")[2]
        after = text[found.end() : found.end() + _CONTEXT_CHARS].partition("\n")[0]
        if not _FILE_OR_CLASS.match(after):
            yield before, after


def says_it_passes(line: str) -> bool:
    return bool(_PASSES.search(line)) and not _FAILS.search(line)


def _is_ours(before: str, after: str, name: ParsedTestId, issue_text: IssueText, shared: bool) -> bool:
    subtest = _SUBTEST.match(after)
    if subtest and name.subtest and not flatten(name.subtest).startswith(flatten(subtest[1])):
        return False
    if found := _QUALIFIER_BACKWARDS.match(before[::-1]):
        qualifier = segments(found[1][::-1])
    else:
        qualifier = segments(found[1]) if (found := _QUALIFIER_AFTER.match(after)) else ()
    if qualifier and name.owners:
        return paths_agree(qualifier, name.owners)
    return _bare_name_is_enough(name, issue_text, shared)


def paths_agree(written: tuple[str, ...], owners: tuple[str, ...]) -> bool:
    """Tell whether two paths to a test agree. Either may leave parts out."""
    spelled_out = [segment for segment in written if len(segment) > 1]  # Loggers cut packages to a letter.
    shorter, longer = sorted((spelled_out, list(owners)), key=len)
    remaining = iter(longer)
    return written[-1] in owners and all(segment in remaining for segment in shorter)


def _bare_name_is_enough(name: ParsedTestId, issue_text: IssueText, shared: bool) -> bool:
    parts = split_identifier(name.leaf)
    if len(parts) < 2:
        return False
    suites = set(_SUITE.findall(issue_text.text)) - {name.leaf}
    if suites & set(name.owners[-2:]):
        return True
    if shared or (suites and any(_SUITE.search(f"{owner}.py") for owner in name.owners)):
        return False
    distinctive = concepts(name.leaf) - GENERIC_TEST_WORDS
    if "test" not in parts:  # A short one could as well be a function of the product.
        return len(parts) > 3 and bool(distinctive)
    return bool(distinctive) and (len(parts) > 2 or name.leaf in issue_text.issue.title)


def _quotes_sentence(issue_text: IssueText, name: ParsedTestId) -> bool:
    sentence = flatten(name.leaf)
    if sentence not in issue_text.flat or len(tokens(name.leaf)) < 3:
        return False
    lines = issue_text.text.splitlines()
    if len({line for line in lines if line.startswith(_FAILURE_MARKS)}) > _MOST_OTHER_TESTS:
        return False
    suite = concepts(" ".join(name.owners[-2:])) - FILLER
    if not (suite & issue_text.keys if suite else len(concepts(name.leaf) - GENERIC_TEST_WORDS) > 1):
        return False
    # The same words in running prose describe a behaviour; they name a test only where tests are spoken of.
    return any(
        (line.startswith(_FAILURE_MARKS) or _TEST_TALK.search(line)) and not says_it_passes(line.replace(name.leaf, ""))
        for line in lines
        if sentence in flatten(line)
    )
