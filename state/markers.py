"""The hidden comments that identify our pull requests, inbox, outputs and notices on GitHub."""

import re
from typing import Annotated

from pydantic import Field, ValidationError

from state.models.base import Model
from state.models.finding import FailureKeys
from state.models.receipt import Verdict

INBOX_MARKER = "<!-- dawnpatrol:inbox -->"
OUTPUT_MARKER = "<!-- dawnpatrol:output -->"
CLOSING_MARKER = "<!-- dawnpatrol:closed -->"
"""It ends the line in which a draft says why we closed it."""
LINE_HASH_LENGTH = 6
_CLOSING_LINE = re.compile(rf"(?m)^.*{CLOSING_MARKER}\s*")
_LANE = re.compile(r"<!-- dawnpatrol:lane (\{[^\n<>]*\}) -->")
_NOTICE = re.compile(r"<!-- dawnpatrol:notice ([\w: -]+) -->")

_Name = Annotated[str, Field(pattern=r"^[0-9a-z]{1,20}$")]
_Hash = Annotated[str, Field(pattern=r"^[0-9a-z]{0,20}$")]


class LaneMarker(Model):
    """The comment in a lane's pull request. It holds enough to rebuild the lane and its veto if the ledger is lost."""

    id: _Name
    aliases: tuple[_Name, ...] = ()
    bundle: bool | None = None
    """Set if its aliases are several failures that were joined."""
    jobs: tuple[_Name, ...] = ()
    """The keys of the jobs where it failed, which still identify it once their logs have expired."""
    labels: tuple[_Name, ...] = ()
    step: _Hash = ""
    signature: _Hash = ""
    logless: bool = False
    episode: int = Field(default=1, ge=1)
    head: str = Field(pattern=r"^\w*$")
    patch: bool = False
    verdict: Verdict | None = None
    stalled: bool = False
    closed_by_us: bool = False
    title: _Hash = ""
    """The hash of the title that we wrote."""
    lines: str = Field(default="", pattern=r"^[0-9a-f]*$")
    """The hashes of the lines that we wrote, in order."""
    change: _Hash | None = None
    """In a routine's draft only: the hash of the lines that it adds and removes, which a veto is about."""
    output: _Hash | None = None
    """The hash of the routine's output."""
    opened_in: str | None = Field(default=None, pattern=r"^[\w-]*$")
    """The routine's run that opened it."""

    @property
    def failure(self) -> FailureKeys:
        return FailureKeys(
            jobs=self.jobs, labels=self.labels, step=self.step, signature=self.signature, is_logless=self.logless
        )

    def about(self, failure: FailureKeys) -> "LaneMarker":
        marker = self.but(jobs=failure.jobs, labels=failure.labels, step=failure.step)
        return marker.but(signature=failure.signature, logless=failure.is_logless)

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


def without_closing_line(body: str) -> str:
    return _CLOSING_LINE.sub("", body)


def without_hidden_marks(body: str) -> str:
    """Return a draft's description without its marker, and without the line on why we closed it."""
    return _LANE.sub("", without_closing_line(body))


def has_marker(body: str | None) -> bool:
    """Check for any marker of ours, anywhere. Anyone can type one, so ask who wrote it too."""
    return "<!-- dawnpatrol:" in (body or "")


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


def without_markers(body: str) -> str:
    """Return what a reader sees of a body of ours."""
    return _NOTICE.sub("", _LANE.sub("", body)).replace(INBOX_MARKER, "").strip()
