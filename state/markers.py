"""The hidden comments that identify our pull requests, inbox, outputs and notices on GitHub."""

import re
from typing import Annotated

from pydantic import Field, ValidationError

from state.models.base import Model
from state.models.receipt import Verdict

INBOX_MARKER = "<!-- dawnpatrol:inbox -->"
OUTPUT_MARKER = "<!-- dawnpatrol:output -->"
_LANE = re.compile(r"<!-- dawnpatrol:lane (\{[^\n<>]*\}) -->")
_NOTICE = re.compile(r"<!-- dawnpatrol:notice ([\w: -]+) -->")

_Name = Annotated[str, Field(pattern=r"^[0-9a-z]{1,20}$")]


class LaneMarker(Model):
    """The comment in a lane's pull request. It holds enough to rebuild the lane and its veto if the ledger is lost."""

    id: _Name
    aliases: tuple[_Name, ...] = ()
    jobs: tuple[_Name, ...] = ()
    """The keys of the jobs where it failed, which still identify it once their logs have expired."""
    episode: int = Field(default=1, ge=1)
    head: str = Field(pattern=r"^\w*$")
    patch: bool = False
    verdict: Verdict | None = None
    stalled: bool = False
    closed_by_us: bool = False

    def render(self) -> str:
        return f"<!-- dawnpatrol:lane {self.model_dump_json(exclude_none=True)} -->"

    def stamp(self, body: str) -> str:
        """Return the body with this marker in place of any older one."""
        return f"{_LANE.sub('', body).rstrip()}\n\n{self.render()}\n"

    @classmethod
    def find(cls, body: str | None) -> "LaneMarker | None":
        found = _LANE.findall(body or "")
        try:
            return cls.model_validate_json(found[-1]) if found else None
        except ValidationError:
            return None


def is_inbox_body(body: str | None) -> bool:
    """Check for the inbox's marker. It must come first, so that an issue which quotes it is never overwritten."""
    return (body or "").lstrip().startswith(INBOX_MARKER)


def is_output_body(body: str | None) -> bool:
    """Check for the marker of a routine's output. A report that quotes it further down is still a report."""
    return (body or "").lstrip().startswith(OUTPUT_MARKER)


def notice_marker(keys: list[str]) -> str:
    return f"<!-- dawnpatrol:notice {' '.join(keys)} -->"


def noticed_keys(body: str | None) -> set[str]:
    return {key for keys in _NOTICE.findall(body or "") for key in keys.split()}
