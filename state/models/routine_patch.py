"""What the state knows of the edits that a routine made for its draft. The patch itself stays with the output."""

from pydantic import Field

from state.models.base import Model
from state.models.receipt import Verdict


class RoutinePatch(Model):
    base: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    digest: str = Field(pattern=r"^[0-9a-f]{64}$")
    verdict: Verdict | None = None
    """None until the verifier has judged it."""
    receipt_digest: str | None = None
