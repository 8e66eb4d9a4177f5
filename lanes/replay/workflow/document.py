"""Load a workflow or action file as GitHub does, by YAML 1.2: `on` and `no` are text, and `3.10` is a number."""

import math
import re
from collections.abc import Mapping

import yaml

from gateways.errors import UsageError
from lanes.replay.workflow.expressions.values import is_primitive, members, to_number, to_text
from state.config.yaml_file import MAX_CHARACTERS, MAX_DEPTH, parse_mapping, too_large

Table = Mapping[str, object]

_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|0x[0-9a-fA-F]+|0o[0-7]+")


def load_document(text: str, path: str) -> Table:
    if len(text) > MAX_CHARACTERS:
        raise too_large(path)
    node = parse_mapping(text, path)
    return table(_value(node, path, 0)) if node else {}


def table(value: object) -> Table:
    """Return a mapping as it is, and an empty one for anything else."""
    return value if isinstance(value, Mapping) else {}


def items(value: object) -> list[object]:
    """Return the items of a key that takes one value or a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: object) -> dict[str, str]:
    return {key: to_text(item) for key, item in table(value).items()}


def leaves(value: object) -> list[str]:
    """List the scalars throughout a value, as text."""
    return [to_text(value)] if is_primitive(value) else [leaf for item in members(value) for leaf in leaves(item)]


def _value(node: yaml.Node, path: str, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise too_large(path)
    if isinstance(node, yaml.ScalarNode):
        return _scalar(node)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, path, depth + 1) for item in node.value]
    mapping: dict[str, object] = {}
    for key, value in node.value:
        place = f"{path}, line {key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise UsageError(f"{place} has a key that is not a word", "Quote a value that starts with `{` or `[`.")
        if key.value in mapping:
            raise UsageError(f"{place} sets a key a second time", "Keep one.", quote=key.value[:80])
        mapping[key.value] = _value(value, path, depth + 1)
    return mapping


def _scalar(node: yaml.ScalarNode) -> object:
    # JSON spells an emoji as two escapes, which YAML leaves apart.
    text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    is_tagged = node.start_mark.buffer is not None and node.start_mark.buffer.startswith(
        "!!str", node.start_mark.pointer
    )
    if node.style or is_tagged:
        return text
    if _NUMBER.fullmatch(text) and math.isfinite(number := to_number(text)):
        return number
    return _WORDS.get(text, text)
