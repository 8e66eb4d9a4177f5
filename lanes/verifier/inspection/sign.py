"""A warning sign, before it is tied to its file."""

from typing import NamedTuple

from gateways.secrets import redact
from lanes.verifier.inspection.change import FileChange
from state.models.receipt import Check

_LONGEST_CODE = 200


class Sign(NamedTuple):
    name: str
    detail: str
    line: int | None = None
    code: str | None = None
    """The line to show, where the patch removed it."""

    def found_in(self, change: FileChange) -> Check:
        code = self.code or change.line(self.line)
        return Check(
            name=self.name,
            result="suspect",
            detail=redact(self.detail),
            path=change.path,
            line=self.line,
            code=code and redact(code)[:_LONGEST_CODE],
        )
