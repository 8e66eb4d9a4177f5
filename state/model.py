"""The base of every value that moves through the pipeline."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Deferred, so that a command builds only the schemas that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        """A copy with some fields replaced."""
        if unknown := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {sorted(unknown)}")
        return self.model_copy(update=changes)
