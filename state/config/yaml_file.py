"""Load YAML into a model, with errors that name the place and the remedy."""

import difflib
import re
from collections.abc import Iterator
from typing import TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gateways.errors import UsageError

MAX_DEPTH = 20
MAX_VALUES = 20_000
MAX_CHARACTERS = 2_000_000
"""All three are counted with aliases expanded."""
_MAY_HOLD_CREDENTIALS = ("deliver", "report_to", "env")

M = TypeVar("M", bound=BaseModel)


class _BoundedLoader(yaml.SafeLoader):
    """A loader that counts as it reads, so it refuses a file past a limit without ever expanding an alias."""

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text)
        self._name = name
        self._depth = self._values = self._characters = 0
        self._sizes: dict[yaml.Node, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        values, characters = self._values, self._characters
        self._depth += 1
        self._check()
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias:
            own = self._sizes.get(node, (MAX_VALUES, 0))  # It is unfinished if it holds itself.
        else:
            own = 1, len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        self._values, self._characters = self._values + own[0], self._characters + own[1]
        self._sizes.setdefault(node, (self._values - values, self._characters - characters))
        self._check()
        return node

    def _check(self) -> None:
        if self._depth > MAX_DEPTH + 1 or self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise too_large(self._name)


def too_large(name: str) -> UsageError:
    size = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
    return UsageError(f"{name} nests over {MAX_DEPTH} deep, or holds over {size} with aliases expanded", "Simplify it.")


def load_yaml(text: str, model: type[M], name: str) -> M:
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    node = parse_mapping(re.sub(r"(?m)(?:^|(?<=[:-]))[ \xa0]+", lambda spaces: " " * len(spaces[0]), text), name)
    try:
        return model.model_validate(_plain(node, name) if node else {})
    except ValidationError as error:
        raise _explain(error.errors()[0], model, name) from error


def parse_mapping(text: str, name: str) -> yaml.Node | None:
    """Parse a file that holds one mapping into nodes, within the limits. An empty file gives None."""
    try:
        loader, documents = _BoundedLoader(text, name), []
        while loader.check_node():
            if (node := loader.get_node()) and not _is_null(node):
                documents.append(node)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{name}, line {mark.line + 1}" if mark else name
        remedy = "Indent with spaces, and quote values that hold `: ` or start with a symbol."
        raise UsageError(f"{place} is not valid YAML", remedy, quote=str(error.problem)) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} is not valid YAML", "Save it as plain text, and check its escapes.") from error
    if len(documents) > 1 or (documents and not isinstance(documents[0], yaml.MappingNode)):
        raise UsageError(f"{name} must be one YAML mapping", "Write it as `key: value` lines.")
    return documents[0] if documents else None


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _plain(node: yaml.Node, name: str, depth: int = 0) -> object:
    """Turn nodes into values. Scalars stay text, so a label `no` or `1.10` survives; the model converts them."""
    if depth > MAX_DEPTH:
        raise too_large(name)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, name, depth + 1) for item in node.value if not _is_null(item)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    inherited: dict[str, object] = {}
    own: dict[str, object] = {}
    for key, value in node.value:
        word = key.value if isinstance(key, yaml.ScalarNode) else "(not a word)"
        if word in own:
            raise UsageError(f"{name}, line {key.start_mark.line + 1} sets `{word}` a second time", "Keep one.")
        content = None if _is_null(value) else _plain(value, name, depth + 1)
        if word == "<<" and isinstance(content, dict):
            inherited |= content
        elif content is not None:
            own[word] = content
    return inherited | own


def _explain(error: ErrorDetails, model: type[BaseModel], name: str) -> UsageError:
    path = [part for part in error["loc"] if isinstance(part, str)]
    key = ".".join(path)
    if error["type"] == "extra_forbidden":
        known = _keys_at(model, path[:-1])
        nearest = difflib.get_close_matches(path[-1].lower(), known, n=1, cutoff=0.5)
        remedy = f"Did you mean `{nearest[0]}`?" if nearest else f"The keys are: {', '.join(known)}."
        return UsageError(f"{name} has an unknown key `{key}`", remedy)
    if error["type"] == "missing":
        return UsageError(f"{name} lacks the key `{key}`", "Add it.")
    wanted = (
        error["msg"].removeprefix("Value error, ").replace("Input should", "It should").partition(" or instance")[0]
    )
    shown = None if key in _MAY_HOLD_CREDENTIALS else repr(str(error["input"])[:80])
    return UsageError(f"{name} has a wrong value for `{key}`", f"{wanted}.", quote=shown)


def _keys_at(model: type[BaseModel], path: list[str]) -> list[str]:
    for key in path:
        if field := model.model_fields.get(key):
            model = next(_models_in(field.annotation), model)
    return sorted(field.alias or name for name, field in model.model_fields.items())


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
