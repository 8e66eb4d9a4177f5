"""What a lane's experiments found out about a flaky test."""

from pydantic import Field

from state.models.base import Model, Moment

LONGEST_COMMAND = 4000
LONGEST_SUMMARY = 600


class FlakyDiagnosis(Model):
    """Kept in the ledger, since it outlasts the lane and the finding. Its text is outside text."""

    test: str
    at: Moment
    summary: str
    command: str = Field(default="", max_length=LONGEST_COMMAND)
    """Makes the test fail every time. Empty if none was found."""
