"""A request for a person's approval of a routine's output, and what that approval is bound to."""

import hashlib

from pydantic import Field

from state.models.base import Model, Moment


class Recipient(Model):
    label: str
    fingerprint: str
    """A digest of the target as it is written in the routine's file."""
    value: str | None = None
    """A digest of the address with its variables filled in, where they were set."""


class ApprovalScope(Model):
    """Everything that an approval is bound to. If any of it changes, the approval is void."""

    routine: str
    stage: str
    """The chain from its first routine to this one."""
    mode: str
    subject: str
    digest: str
    recipients: tuple[Recipient, ...]
    patch: str = ""
    """The digest of the patch for its draft."""

    @property
    def whole_digest(self) -> str:
        """The digest that a person is shown: the output's, or with a patch, one of both."""
        return hashlib.sha256(f"{self.digest} {self.patch}".encode()).hexdigest() if self.patch else self.digest


class Approval(Model):
    scope: ApprovalScope = Field(alias="terms")
    by: str
    at: Moment


class ApprovalRequest(Model):
    """An output that needs a person's approval."""

    scope: ApprovalScope = Field(alias="offer")
    requested_at: Moment = Field(alias="offered_at")
    approval: Approval | None = None
    voided: str = ""
    """Why the last approval no longer holds."""
    is_announced: bool = False


class Rejection(Model):
    by: str
    at: Moment
    reason: str = ""
    awaits_revision: bool = False
    """Its stage is still to run again, with the reason as feedback."""
