"""The base of every value that moves through the pipeline."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

EARLIEST, LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
Moment = Annotated[AwareDatetime, Field(ge=EARLIEST, le=LATEST)]
"""A stored time. One without a zone cannot be compared, and one near the calendar's ends overflows in any sum."""


class Model(BaseModel):
    """An immutable value. A field that is renamed keeps its stored spelling as its `alias`."""

    # Deferred, so that a command builds only the schemas that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)

    def but(self, **changes: object) -> Self:
        """Return a copy with some fields replaced. A wrong field or value raises, and fails mypy (.ci/mypy_but.py)."""
        if unknown := changes.keys() - self.__dict__.keys():
            raise TypeError(f"{type(self).__name__} has no field {sorted(unknown)}")
        return self.model_validate(self.__dict__ | changes, strict=True)


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
