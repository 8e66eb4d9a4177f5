"""Compute the value of a parsed expression."""

from collections.abc import Mapping

from lanes.replay.workflow.expressions.functions import FUNCTIONS
from lanes.replay.workflow.expressions.syntax import Node
from lanes.replay.workflow.expressions.values import (
    ExpressionError,
    compare,
    find_key,
    is_primitive,
    is_truthy,
    members,
    to_number,
    to_text,
)

Contexts = Mapping[str, object]

_CONTEXTS = (
    "github",
    "env",
    "vars",
    "job",
    "jobs",
    "steps",
    "runner",
    "secrets",
    "strategy",
    "matrix",
    "needs",
    "inputs",
)
_ORDERS = {"==": (0,), "!=": (-1, 1, None), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class _Filtered(list[object]):
    """What `*` selects. An index applies to each item of it."""


def evaluate(node: Node, contexts: Contexts) -> object:
    if node.kind == "literal":
        return node.value
    if node.kind == "context":
        if node.value not in _CONTEXTS and node.value not in contexts:
            raise ExpressionError("An expression names an unknown context", str(node.value))
        return contexts.get(str(node.value))
    if node.kind in ("&&", "||"):
        for child in node.children:
            value = evaluate(child, contexts)
            if is_truthy(value) == (node.kind == "||"):
                break
        return value
    return _apply(node, [evaluate(child, contexts) for child in node.children], contexts)


def _apply(node: Node, values: list[object], contexts: Contexts) -> object:
    if node.kind == "!":
        return not is_truthy(values[0])
    if node.kind in _ORDERS:
        return compare(*values) in _ORDERS[node.kind]
    if node.kind == "call":
        if node.value == "hashfiles" and callable(hash_files := contexts.get("hashFiles")):
            return hash_files(*map(to_text, values))
        return FUNCTIONS[str(node.value)].call(*values)
    holder = values[0]
    holders = holder if isinstance(holder, _Filtered) else [holder]
    if node.kind == "*":
        return _Filtered(item for each in holders for item in members(each))
    found = _Filtered(item for each in holders for item in _at(each, values[1]))
    return found if isinstance(holder, _Filtered) else next(iter(found), None)


def _at(holder: object, index: object) -> list[object]:
    """Return the item at an index or key, in a list that is empty if there is none."""
    if isinstance(holder, Mapping):
        key = find_key(holder, to_text(index)) if is_primitive(index) else None
        return [] if key is None else [holder[key]]
    if isinstance(holder, list | tuple) and 0 <= (position := to_number(index)) < len(holder):
        return [holder[int(position)]]
    return []
