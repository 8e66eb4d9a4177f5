"""Read and write stored files by format version. An older one is migrated; a newer or damaged one is refused."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from gateways.errors import DawnpatrolError
from state.models.base import Model
from state.models.message_field import dump_with_quotes, load_with_quotes

M = TypeVar("M", bound=Model)
Json = dict[str, Any]

MIGRATIONS: dict[type[Model], tuple[Callable[[Json], Json], ...]] = {}
"""For each stored model, the steps from format 1 to 2, from 2 to 3, and so on. Adding a step makes a new format."""

_encode = json.JSONEncoder(ensure_ascii=False).encode


class NewerFormatError(ValueError):
    pass


def version_of(model: type[Model]) -> int:
    """Return the format in which this dawnpatrol writes a model."""
    return len(MIGRATIONS.get(model, ())) + 1


def to_versioned(value: Model) -> str:
    """Write a value as a JSON file that starts with its format version."""
    content = {"version": version_of(type(value)), **dump_with_quotes(value, exclude_defaults=True)}
    return "{\n" + ",\n".join(f" {_encode(key)}: {_laid_out(part)}" for key, part in content.items()) + "\n}\n"


def from_versioned(model: type[M], content: bytes, name: str) -> M:
    """Read a JSON file of this or any older format. Raises ValueError for damage."""
    data = json.loads(content)
    return _migrated(model, data, data.get("version") if isinstance(data, dict) else None, name)


def to_lines(model: type[Model], entries: Iterable[Json]) -> str:
    """Write JSON Lines. Each line of a format after the first names its version."""
    version = {"version": version_of(model)} if version_of(model) > 1 else {}
    return "".join(json.dumps(version | entry, ensure_ascii=False, separators=(",", ":")) + "\n" for entry in entries)


def from_lines(model: type[M], content: bytes, name: str, prepare: Callable[[Json], Json] | None = None) -> list[M]:
    """Read JSON Lines of this or any older format. Raises ValueError for damage."""
    lines = [line for line in content.split(b"\n") if line.strip()]
    if prepare is None and version_of(model) == 1:
        # A quiet run reads thousands of issues, and this is several times as fast. The slow way words any error.
        with suppress(ValidationError):
            return [model.model_validate_json(line) for line in lines]
    entries = [json.loads(line) for line in lines]
    if not all(isinstance(entry, dict) for entry in entries):
        raise ValueError(f"{name} has a line that is not an object")
    return [_migrated(model, (prepare or dict)(entry), entry.get("version", 1), name) for entry in entries]


@contextmanager
def refusing_damage(ref_name: str) -> Iterator[None]:
    """Turn a failure to read the state into an error with a remedy."""
    try:
        yield
    except NewerFormatError as error:
        raise DawnpatrolError(f"The state in {ref_name} is too new", "Upgrade dawnpatrol.", quote=str(error)) from error
    except (ValueError, RecursionError) as error:
        remedy = (
            "Reset that ref to its last good commit, or delete it: lanes and vetoes are rebuilt from the PRs, "
            "but routines lose their checkpoints, approvals and queue."
        )
        cause = f"The state in {ref_name} is damaged, and was left as it is"
        raise DawnpatrolError(cause, remedy, quote=str(error)) from error


def _migrated(model: type[M], data: Json, version: object, name: str) -> M:
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{name} has no format version")
    if version > version_of(model):
        raise NewerFormatError(f"it has format {version}, and this dawnpatrol reads up to {version_of(model)}")
    try:
        for migrate in MIGRATIONS.get(model, ())[version - 1 :]:
            data = migrate(data)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{name} does not have the shape of format {version}") from error
    try:
        return load_with_quotes(model, data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{name}, at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def _laid_out(part: object) -> str:
    """Put each entry on a line of its own, for diffs. With `indent`, the json module is several times as slow."""
    if isinstance(part, list) and part:
        return "[\n  " + ",\n  ".join(map(_encode, part)) + "\n ]"
    if isinstance(part, dict) and part:
        return "{\n  " + ",\n  ".join(f"{_encode(key)}: {_encode(entry)}" for key, entry in part.items()) + "\n }"
    return _encode(part)
