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
"""Counted with aliases expanded."""
_MAY_HOLD_CREDENTIALS = ("deliver", "report_to", "env")

M = TypeVar("M", bound=BaseModel)


def load_yaml(text: str, model: type[M], name: str) -> M:
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    text = re.sub(r"(?m)(?:^|(?<=[:-]))[ \xa0]+", lambda spaces: " " * len(spaces[0]), text)
    try:
        documents = [node for node in yaml.compose_all(text, Loader=yaml.SafeLoader) if not _is_null(node)]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{name}, line {mark.line + 1}" if mark else name
        remedy = "Indent with spaces, and quote values that hold `: ` or start with a symbol."
        raise UsageError(f"{place} is not valid YAML: {error.problem}", remedy) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{name} is not valid YAML", "Save it as plain text, with less nesting.") from error
    if len(documents) > 1 or (documents and not isinstance(documents[0], yaml.MappingNode)):
        raise UsageError(f"{name} must be one YAML mapping", "Write it as `key: value` lines.")
    try:
        return model.model_validate(_plain(documents[0], name, iter(range(MAX_VALUES))) if documents else {})
    except ValidationError as error:
        raise _explain(error.errors()[0], model, name) from error


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _plain(node: yaml.Node, name: str, budget: Iterator[int], depth: int = 0) -> object:
    """Scalars stay text, so that a label `no` or `1.10` is not turned into something else; the model converts."""
    if depth > MAX_DEPTH or next(budget, None) is None:
        raise UsageError(f"{name} nests over {MAX_DEPTH} deep or holds over {MAX_VALUES:,} values", "Simplify it.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, name, budget, depth + 1) for item in node.value if not _is_null(item)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    inherited: dict[str, object] = {}
    own: dict[str, object] = {}
    for key, value in node.value:
        word = key.value if isinstance(key, yaml.ScalarNode) else "(not a word)"
        if word in own:
            raise UsageError(f"{name}, line {key.start_mark.line + 1} sets `{word}` a second time", "Keep one.")
        content = None if _is_null(value) else _plain(value, name, budget, depth + 1)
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
    shown = "" if key in _MAY_HOLD_CREDENTIALS else f": {str(error['input'])[:80]!r}"
    return UsageError(f"{name} has a wrong value for `{key}`{shown}", f"{wanted}.")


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
