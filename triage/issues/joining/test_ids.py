"""Parse a test's id, whichever runner spelled it."""

import re
from dataclasses import dataclass

from triage.issues.words import tokens

_LONGEST_ID = 500
_EXTENSION = re.compile(r"\.(?:py|[cm]?[jt]sx?|java|kt|scala|go|rs|rb|php|cs|cc|cpp|exs)\b(?=$|[:#\s)])")
_NESTING = re.compile(r" [>\u203a\u00bb] |::")
_NAME_THEN_OWNER = re.compile(r"(\w+) ?\(((?:\w+\.)+[A-Z]\w*)(?:\.\1)?\)")
_GO_SUBTEST = re.compile(r"(.*?\bTest[A-Z_]\w*)/([^:]+)")
_ARGUMENTS = re.compile(r"(?<=\w)(?:\[.*\]|\(.*\)(?:\[.*\])?)$")
_CLASS_THEN_SENTENCE = re.compile(r"([\w./-]+)\.(\w+ .*)")


@dataclass(frozen=True)
class ParsedTestId:
    owners: tuple[str, ...]
    """Folders, packages, file, class or suite, outermost first."""
    leaf: str
    """An identifier, or a sentence as in Jest and RSpec."""
    subtest: str = ""

    @property
    def is_sentence(self) -> bool:
        return len(tokens(self.leaf)) > 1


def segments(path: str) -> tuple[str, ...]:
    return tuple(tokens(_EXTENSION.sub("", path)))


def parse_test_id(test: str) -> ParsedTestId:
    test = test.strip()[:_LONGEST_ID]
    if found := _NAME_THEN_OWNER.fullmatch(test):
        return ParsedTestId(segments(found[2]), found[1])
    if " " not in test and (found := _GO_SUBTEST.fullmatch(test)):
        *owners, leaf = segments(found[1])
        return ParsedTestId(tuple(owners), leaf, found[2])
    *outer, last = _NESTING.split(_ARGUMENTS.sub("", test))
    if not outer and (found := _CLASS_THEN_SENTENCE.fullmatch(last)):
        outer, last = [found[1]], found[2]
    owners = [segment for part in outer for segment in segments(part)]
    if " " in last:
        return ParsedTestId(tuple(owners), last)
    *inner, leaf = segments(last) or ("",)
    return ParsedTestId((*owners, *inner), leaf)
