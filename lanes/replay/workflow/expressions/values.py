"""How GitHub converts and compares values: null, booleans, numbers, text, arrays and objects."""

import math
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from gateways.errors import DawnpatrolError

MAX_TEXT = 1_000_000
"""Characters in any value that an expression builds."""
_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity)")
_OTHER_BASE = re.compile(r"0[xX][0-9a-fA-F]{1,200}|0[oO][0-7]{1,200}|0[bB][01]{1,200}")


class ExpressionError(DawnpatrolError):
    """An expression is malformed, too large, or cannot be evaluated."""

    def __init__(self, cause: str, quote: str | None = None) -> None:
        super().__init__(cause, "Correct the workflow file.", quote=quote and quote[:120])


def is_primitive(value: object) -> bool:
    return not isinstance(value, Mapping | list | tuple)


def members(holder: object) -> list[object]:
    """Return the values of an object or an array. Anything else has none."""
    if isinstance(holder, Mapping):
        return list(holder.values())
    return list(holder) if isinstance(holder, list | tuple) else []


def is_truthy(value: object) -> bool:
    return not is_primitive(value) or (bool(value) and not (isinstance(value, float) and math.isnan(value)))


def to_number(value: object) -> float:
    if value is None or isinstance(value, int | float):
        return float(value or 0)
    if not isinstance(value, str):
        return math.nan
    text = value.strip() or "0"
    if _OTHER_BASE.fullmatch(text):
        return float(int(text, 0))
    return float(text) if _DECIMAL.fullmatch(text) else math.nan


def to_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return number_text(round(float(value), 15))
    if is_primitive(value):
        return str(value)
    return "Object" if isinstance(value, Mapping) else "Array"


def number_text(number: float) -> str:
    """Write a number as JavaScript does."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    digits = Decimal(repr(number)).normalize()
    return "0" if number == 0 else format(digits, "f" if 1e-6 <= abs(number) < 1e21 else "e")


def fold_case(text: str) -> str:
    """Put text in upper case for comparing. As on GitHub, the dotless i stays apart from `i`."""
    dotless = "\N{LATIN SMALL LETTER DOTLESS I}"
    return dotless.join(part.upper() for part in text.split(dotless))


def compare(left: object, right: object) -> int | None:
    """Return -1, 0 or 1, or None for values that are neither equal nor in order."""
    if not is_primitive(left) or not is_primitive(right):
        return 0 if left is right else None
    if isinstance(left, str) and isinstance(right, str):
        left, right = fold_case(left), fold_case(right)
        return (left > right) - (left < right)
    first, second = to_number(left), to_number(right)
    return None if math.isnan(first) or math.isnan(second) else (first > second) - (first < second)


def find_key(mapping: Mapping[str, object], key: str) -> str | None:
    """Return the mapping's own spelling of a key, in any case."""
    if key in mapping:
        return key
    lowered = key.lower()
    return next((own for own in mapping if own.lower() == lowered), None)


def join_bounded(parts: Iterable[str], separator: str = "") -> str:
    kept, size = [], 0
    for part in parts:
        size += len(part) + len(separator)
        if size > MAX_TEXT:
            raise ExpressionError(f"An expression builds over {MAX_TEXT:,} characters")
        kept.append(part)
    return separator.join(kept)
