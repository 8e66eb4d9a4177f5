"""Describe how two values differ, in the words that a person would use."""

import re
from os.path import commonprefix

from triage.issues.joining.vocabulary import CHARACTERS, concepts
from triage.issues.words import tokens

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def symptoms(got: str, want: str) -> list[frozenset[str]]:
    """Return one set of synonyms for each thing that is wrong."""
    return [concepts(words) for words in _describe(got.strip(), want.strip())]


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


def _describe(got: str, want: str) -> list[str]:
    actual, wanted = _unquoted(got), _unquoted(want)
    if (actual == got) != (wanted == want) and actual.lower() == wanted.lower():
        return ["string type quoted convert cast coerce " + ("integer float" if _NUMBER.match(actual) else "boolean")]
    if got in ("None", "null", "nil", "<nil>", "undefined"):
        return ["null nothing missing"]
    if actual in ("", "[]", "{}", "()"):
        return ["empty nothing missing"]
    if _NUMBER.fullmatch(actual) and _NUMBER.fullmatch(wanted):
        return _describe_numbers(float(actual), float(wanted))
    return _describe_text(actual, wanted)


def _describe_numbers(got: float, want: float) -> list[str]:
    if got < 0 <= want or got == -want:
        return ["negative sign below"]
    if 0 < abs(got - want) < min(1, abs(want) / 50):
        return ["rounding truncate"]
    return ["zero"] if got == 0 else []


def _describe_text(got: str, want: str) -> list[str]:
    if got.lower() == want.lower():
        return ["case"]
    actual, wanted = tokens(got), tokens(want)
    if actual != wanted and sorted(actual) == sorted(wanted):
        return ["order"]
    if len(actual) > len(wanted) and set(actual) == set(wanted):
        return ["duplicate"]
    if got.isascii() != want.isascii():
        return ["unicode encoding"]
    head = commonprefix([got, want])  # noqa: RUF071
    tail = commonprefix([got[len(head) :][::-1], want[len(head) :][::-1]])[::-1]  # noqa: RUF071
    extra, lost = (value[len(head) : len(value) - len(tail)] for value in (got, want))
    if extra and lost:
        return []
    piece = extra or lost
    found = [words for mark, words in CHARACTERS.items() if not piece.replace(mark, "")]
    if extra and head.endswith(extra):
        found.append("duplicate consecutive collapse")
    if not head or not tail:
        found.append("trailing" if head else "leading")
    return found
