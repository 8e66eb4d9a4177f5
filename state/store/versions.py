"""Stored files carry a format version. One that is newer or damaged is refused, so it is never overwritten."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import ValidationError

from gateways.errors import DawnpatrolError
from state.models.base import Model

M = TypeVar("M", bound=Model)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class NewerFormatError(ValueError):
    pass


def to_versioned(value: Model, version: int) -> str:
    content = {"version": version, **value.model_dump(mode="json", exclude_defaults=True)}
    return "{\n" + ",\n".join(f" {_encode(key)}: {_laid_out(part)}" for key, part in content.items()) + "\n}\n"


def _laid_out(part: object) -> str:
    """An entry to a line, for diffs. With `indent`, the json module is several times as slow."""
    if isinstance(part, list) and part:
        return "[\n  " + ",\n  ".join(map(_encode, part)) + "\n ]"
    if isinstance(part, dict) and part:
        return "{\n  " + ",\n  ".join(f"{_encode(key)}: {_encode(entry)}" for key, entry in part.items()) + "\n }"
    return _encode(part)


def from_versioned(model: type[M], content: bytes, name: str, newest: int) -> M:
    """Raises ValueError for damage."""
    data = json.loads(content)
    version = data.get("version") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise ValueError(f"{name} has no format version")
    if version > newest:
        raise NewerFormatError(f"it has format {version}, and this dawnpatrol reads up to {newest}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{name}, at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


@contextmanager
def refusing_damage(ref_name: str) -> Iterator[None]:
    try:
        yield
    except NewerFormatError as error:
        raise DawnpatrolError(f"The state in {ref_name} is too new: {error}", "Upgrade dawnpatrol.") from error
    except (ValueError, RecursionError) as error:
        remedy = (
            "Reset that ref to its last good commit, or delete it: lanes and vetoes are rebuilt from the PRs, "
            "but routines lose their checkpoints, approvals and queue."
        )
        raise DawnpatrolError(f"The state in {ref_name} is damaged, and was left as it is: {error}", remedy) from error
