"""Decide whether two failures are one error, though two machines, tools or formats worded them."""

import re

from state.models.reading import Failure
from triage.findings.causes import is_assertion
from triage.findings.fingerprint import without_volatile_parts
from triage.readers.text import plain

_SHARE_OF_WORDS = 0.7
_CUT = re.compile(r"\S*(?:\.\.\.|…)\W*$")
_TYPE = re.compile(r"(?<![\w'\"`(<])(?:\w+(?:\.|::))*(\w+(?:Error|Exception|Warning)|\w+(?=: ))(?: \[\w+\])?(?::|$)")
_IS_TYPE = re.compile(r"[A-Z]\w*(?:Error|Exception|Warning)|(?:[A-Z][a-z]+){2,}")
_ASSERTION_TYPE = re.compile(r"Assert|Comparison|Expectation")
# STACK_TRACE_ERROR is all that Vitest's report says of a time-out.
_TIME_LIMIT = re.compile(r"(?i)\btimed? ?out\b|deadline exceeded|STACK_TRACE_ERROR")
_QUOTED_NAME = re.compile(r"(?<!\w)['\"`\u2018]([A-Za-z_@][\w.:@/-]*)['\"`\u2019]")
_RULE = re.compile(r"\b[A-Z]{1,4}\d{3,4}\b|(?<=\s\[)[a-z]+(?:-[a-z]+)+(?=\]$)")
_FILE = re.compile(
    r"(?<![\w.-])[\w-][\w.-]*\.(?:pyi?|[cm]?[jt]sx?|vue|go|rs|rb|java|kt|cs|php|c|h|cc|cpp|md|rst|toml|ya?ml|json|s?css)\b"
)
_RANDOM_NAME = re.compile(r"\d[A-Za-z_-]+\d")
_FORMATTING = re.compile(r"(?i)reformat|formatt(?:ed|ing)|files were modified|code style issues|^Diff in ", re.M)
# The line that failed, as pytest and Jest mark it, or as a Python traceback shows it.
_STATEMENT = re.compile(r"(?m)^(?: *> +(?:\d+ \|)?| *File \".*\n) *((?:self\.|await )?(?:assert|expect).*)")


def is_same_error(in_ci: Failure, here: Failure) -> bool:
    """Compare the kind of error strictly, and its wording loosely."""
    one, other = plain(in_ci.message), plain(here.message)
    if _is_failed_assertion(in_ci) and _is_failed_assertion(here):
        # The values may differ in each run, so only the statement tells two assertions of one test apart.
        statements = [set(map(without_volatile_parts, _STATEMENT.findall(plain(f.detail)))) for f in (in_ci, here)]
        return not _conflict(*statements)
    if one.endswith("...") and other.startswith(one.removesuffix("...")):
        return True
    if _conflict(_error_types(one), _error_types(other)):
        return False
    if in_ci.test and all(map(_TIME_LIMIT.search, (one, other))):
        return True
    if not in_ci.test and all(_FORMATTING.search(f.message) for f in (in_ci, here)):
        return not _conflict(*(set(_FILE.findall(f"{f.message}\n{f.detail}")) for f in (in_ci, here)))
    return is_same_line(one, other)


def is_same_line(one: str, other: str) -> bool:
    """Compare two lines of an error. Either may be cut short, or have a wrapper's words around it."""
    one, other = (_CUT.sub("", line[:1000]) or line[:1000] for line in (one, other))
    if any(_conflict(*(set(names.findall(line)) for line in (one, other))) for names in (_RULE, _FILE)):
        return False
    fewer, more = sorted(map(_quoted_names, (one, other)), key=len)
    if not fewer <= more:
        return False
    # A type that both have says nothing about the rest.
    types = {name.lower() for name in _error_types(one) & _error_types(other)}
    fewer, more = sorted((words_of(_TYPE.sub("", line, 1) if types else line) for line in (one, other)), key=len)
    if not fewer:
        return bool(types)
    if not types and len(fewer) < 3 and len(more) > 2 * len(fewer) + 2:
        return False
    return len(fewer & more) >= _SHARE_OF_WORDS * len(fewer)


def words_of(text: str) -> set[str]:
    """List the words that are the same on every machine."""
    words = re.findall(r"[^\W\d]\w*", without_volatile_parts(text))
    return {word.lower() for word in words if word not in ("TMP", "error") and not _RANDOM_NAME.search(word)}


def names_an_exception(failure: Failure) -> bool:
    return bool(_error_types(plain(failure.message)))


def _is_failed_assertion(failure: Failure) -> bool:
    message = plain(failure.message)
    if types := _error_types(message):
        return bool(failure.test) and any(map(_ASSERTION_TYPE.search, types))
    return bool(failure.test) and is_assertion(failure.but(message=message)) and not _TIME_LIMIT.search(message)


def _error_types(message: str) -> set[str]:
    """Give the first exception that a message names, without its package. The set is empty if there is none."""
    found = (match[1] for match in _TYPE.finditer(message[:300]) if _IS_TYPE.fullmatch(match[1]))
    first = None if message.startswith("assert ") else next(found, None)
    return {first} if first else set()


def _quoted_names(line: str) -> set[str]:
    return {name.rpartition("/")[2] for name in _QUOTED_NAME.findall(line) if not _RANDOM_NAME.search(name)}


def _conflict(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)
