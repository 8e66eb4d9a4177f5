"""What can go wrong on the bench through no fault of ours."""

from gateways.errors import DawnpatrolError


class SetupError(DawnpatrolError):
    """The project's `setup` command failed."""


class PatchError(DawnpatrolError):
    """A patch does not apply."""
