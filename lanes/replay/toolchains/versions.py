"""Decide whether a version is in a range, written as npm writes one or as Python's packaging does."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

Numbers = tuple[int, ...]
_TERM = re.compile(r"(\^|~>?|[<>]=?|=|)v?((?:\d{1,9}|[xX*])(?:\.(?:\d{1,9}|[xX*])){0,3})(?:[-+]?[A-Za-z+][\w.+-]*)?")
_ONLY_IN_PYTHON = re.compile(r",|==|!=|~=")


def numbers_of(version: str) -> Numbers:
    """Read `3.13.0rc1` as (3, 13, 0), and `3.x` as (3,)."""
    found = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def fits(version: str, wanted: str) -> bool:
    """Tell whether the version is in the range. A pre-release counts as its release, and nonsense fits nothing."""
    numbers = (*numbers_of(version), 0, 0, 0)[:3]
    if _ONLY_IN_PYTHON.search(wanted):
        try:
            return SpecifierSet(wanted).contains(".".join(map(str, numbers)))
        except InvalidSpecifier:
            return False
    spelled = re.sub(r"([<>=^~])\s+", r"\1", re.sub(r"(\S+)\s+-\s+(\S+)", r">=\1 <=\2", wanted))
    return any(all(_meets(numbers, term) for term in choice.split()) for choice in spelled.split("||"))


def _meets(numbers: Numbers, term: str) -> bool:
    found = _TERM.fullmatch(term)
    if not found:
        return False
    operator, bound = found[1], numbers_of(found[2])[:3]
    ours = numbers[: len(bound)]
    if operator in ("^", "~", "~>"):
        fixed = next((at + 1 for at, number in enumerate(bound) if number), 3) if operator == "^" else 2
        return ours >= bound and ours[:fixed] == bound[:fixed]
    comparisons = {"<": ours < bound, "<=": ours <= bound, ">": ours > bound, ">=": ours >= bound}
    return comparisons.get(operator, ours == bound)
