"""Errors of a checkout that the project or a patch caused."""

from gateways.errors import DawnpatrolError


class SetupError(DawnpatrolError):
    """The project's `setup` command failed."""


class PatchError(DawnpatrolError):
    """A patch does not apply."""
