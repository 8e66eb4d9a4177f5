"""What the config and routine files have in common."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict

from state.config.durations import parse_duration
from state.models.base import Model


def one_or_many(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


Names = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Duration = Annotated[float, BeforeValidator(parse_duration)]


class Settings(Model):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)
