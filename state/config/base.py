"""What the config and routine files have in common."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict

from state.config.durations import parse_duration
from state.models.base import Model


def one_or_many(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def duration_in_seconds(value: object) -> object:
    # A file's values are all text, so a number comes from our own code and is in seconds already.
    return value if isinstance(value, int | float) else parse_duration(value)


Names = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Duration = Annotated[float, BeforeValidator(duration_in_seconds)]


class Settings(Model):
    # Stored digests of the config were made from dumps by field name.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, serialize_by_alias=False)
