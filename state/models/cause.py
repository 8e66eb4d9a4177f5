"""What changed between a green run and a red one, and what is to blame."""

from typing import Literal

from pydantic import Field

from state.models.base import Model


class Change(Model):
    """One difference between two runs' logs. Its name and versions are outside text."""

    kind: Literal["package", "action", "toolchain", "image"]
    name: str
    before: str | None
    """None if the green run did not have it."""
    after: str | None
    """None if the red run does not have it."""
    registry: str = ""
    """For a package: `pypi`, `npm`, `crates`, `go`, `rubygems` or `apt`."""

    def as_json(self) -> dict[str, object]:
        """Give the form that commands print."""
        return self.model_dump(mode="json", exclude={"registry"})


class MovedPackage(Model):
    name: str = Field(max_length=214)
    before: str | None = Field(max_length=100)
    after: str | None = Field(max_length=100)
    first_bad: str | None = Field(default=None, max_length=100)
    """The earliest release that fails, where a lane found it."""
    registry: str = Field(default="", max_length=20)
    """As in `Change`."""


class RootCause(Model):
    """Why a check fails."""

    kind: Literal["commit", "dependency", "environment", "order", "seed", "timing"]
    summary: str = Field(max_length=600)
    """One or two sentences. They may hold outside text, so they are escaped when shown."""
    proven: bool = False
    """Runs in a lane showed it. Otherwise it is only the likely cause."""
    commit: str | None = Field(default=None, pattern=r"^[0-9a-f]{40,64}$")
    packages: tuple[MovedPackage, ...] = Field(default=(), max_length=20)
    """Only those to blame."""
    polluter: str | None = Field(default=None, max_length=1000)
    """The test that makes this one fail by running before it."""

    def as_json(self) -> dict[str, object]:
        """Give the form that commands print."""
        fields = self.model_dump(mode="json", include={"kind", "summary", "proven", "commit", "packages", "polluter"})
        return fields | {"packages": [each.model_dump(include={"name", "before", "after"}) for each in self.packages]}
