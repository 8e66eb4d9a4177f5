"""Store a `Message` as a plain string, with its positions in a table under a key of its own in the same file."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import NonNegativeInt, PlainSerializer, SerializationInfo, ValidationInfo, WrapValidator
from pydantic_core import to_json

from gateways.message import Message, read_undeclared
from state.models.base import Model, short_digest

M = TypeVar("M", bound=Model)


class _Positions(Model):
    quotes: dict[str, tuple[NonNegativeInt, NonNegativeInt]] = {}
    """By the digest of the text. What `read_undeclared` finds is the default, and is left out."""


def dump_with_quotes(value: Model, **options: Any) -> dict[str, Any]:
    quotes: dict[str, tuple[int, int]] = {}
    content = value.model_dump(mode="json", context=quotes, **options)
    return content | {"quotes": quotes} if quotes else content


def load_with_quotes(model: type[M], data: dict[str, Any]) -> M:
    return model.model_validate(data, context=_Positions.model_validate(data).quotes if "quotes" in data else None)


def to_job_json(value: Model) -> str:
    return to_json(dump_with_quotes(value), inf_nan_mode="null").decode()


def from_job_json(model: type[M], content: bytes) -> M:
    """Read a job's file. False positions gain a job nothing, since it also chooses the text."""
    return model.model_validate_json(content, context=_Positions.model_validate_json(content).quotes)


def _read(value: object, as_text: Callable[[object], str], info: ValidationInfo) -> str:
    text = value if isinstance(value, Message) else as_text(value)
    positions = info.context and info.context.get(short_digest(text))
    return Message(text, *positions) if positions else text


def _write(text: str, info: SerializationInfo) -> str:
    if info.context is not None and isinstance(text, Message) and vars(text) != vars(read_undeclared(text)):
        info.context[short_digest(text)] = (text.quote_at, text.output_at)
    return str(text)


MessageText = Annotated[str, WrapValidator(_read), PlainSerializer(_write)]
"""A field that keeps a `Message`. A plain `str` field would make it undeclared text."""
