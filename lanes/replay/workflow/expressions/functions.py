"""The functions that an expression can call, but for `hashFiles`, which reads the checkout."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, NoReturn

from lanes.replay.workflow.expressions.values import (
    ExpressionError,
    compare,
    fold_case,
    is_primitive,
    join_bounded,
    members,
    number_text,
    to_text,
)

MAX_JSON_DEPTH = 50
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{[0-9]{1,9}\}|[{}]|[^{}]+")


class Function(NamedTuple):
    call: Callable[..., object]
    fewest_arguments: int
    most_arguments: int


def _contains(whole: object, part: object) -> bool:
    if isinstance(whole, list | tuple):
        return any(compare(item, part) == 0 for item in whole)
    return is_primitive(whole) and is_primitive(part) and to_text(part).lower() in to_text(whole).lower()


def _on_text(test: Callable[[str, str], bool]) -> Callable[[object, object], bool]:
    def call(whole: object, part: object) -> bool:
        return is_primitive(whole) and is_primitive(part) and test(fold_case(to_text(whole)), fold_case(to_text(part)))

    return call


def _format(template: object, *values: object) -> str:
    def fill(piece: str) -> str:
        if piece in ("{{", "}}"):
            return piece[0]
        if piece[0] not in "{}":
            return piece
        if len(piece) == 1 or int(piece[1:-1]) >= len(values):
            raise ExpressionError("`format` has a stray brace, or too few values", to_text(template))
        return to_text(values[int(piece[1:-1])])

    return join_bounded(fill(piece[0]) for piece in _PLACEHOLDER.finditer(to_text(template)))


def _join(items: object, separator: object = ",") -> str:
    if isinstance(items, list | tuple):
        return join_bounded(map(to_text, items), to_text(separator) if is_primitive(separator) else ",")
    return to_text(items) if is_primitive(items) else ""


def _case(*arguments: object) -> object:
    for condition, value in zip(arguments[::2], arguments[1::2], strict=False):
        if not isinstance(condition, bool):
            raise ExpressionError("A condition of `case` is neither true nor false")
        if condition:
            return value
    return arguments[-1]


def _json_pieces(value: object, depth: int = 0) -> Iterator[str]:
    """Write JSON piece by piece, with numbers as JavaScript spells them."""
    if isinstance(value, Mapping):
        ends, items = "{}", [(f"{json.dumps(key, ensure_ascii=False)}: ", item) for key, item in value.items()]
    elif isinstance(value, list | tuple):
        ends, items = "[]", [("", item) for item in value]
    elif isinstance(value, float):
        yield number_text(value) if math.isfinite(value) else "null"
        return
    else:
        yield json.dumps(value, ensure_ascii=False, default=str)
        return
    yield ends[0]
    for index, (label, item) in enumerate(items):
        yield f"{',' if index else ''}\n{'  ' * (depth + 1)}{label}"
        yield from _json_pieces(item, depth + 1)
    yield f"\n{'  ' * depth}{ends[1]}" if items else ends[1]


def _from_json(text: object) -> object:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    try:
        value: object = json.loads(to_text(text), parse_int=float, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise ExpressionError("`fromJSON` was given text that is not JSON", repr(to_text(text))) from error
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [item for holder in level for item in members(holder)]
    if level:
        raise ExpressionError(f"`fromJSON` was given JSON that nests over {MAX_JSON_DEPTH} deep")
    return value


FUNCTIONS = {
    "contains": Function(_contains, 2, 2),
    "startswith": Function(_on_text(str.startswith), 2, 2),
    "endswith": Function(_on_text(str.endswith), 2, 2),
    "format": Function(_format, 1, 255),
    "join": Function(_join, 1, 2),
    "case": Function(_case, 3, 255),
    "tojson": Function(lambda value: join_bounded(_json_pieces(value)), 1, 1),
    "fromjson": Function(_from_json, 1, 1),
    "hashfiles": Function(lambda *patterns: "", 1, 255),
    # A replay stops at the first failure, so no expression sees a job that has failed.
    "success": Function(lambda *jobs: True, 0, 255),
    "always": Function(lambda: True, 0, 0),
    "failure": Function(lambda *jobs: False, 0, 255),
    "cancelled": Function(lambda: False, 0, 0),
}
