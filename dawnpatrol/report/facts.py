"""All that a report says, as one value. The page and the JSON show the same, and the types keep both safe."""

import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator

from state.markup import one_line, printable
from state.models.base import Model
from state.models.finding import State
from state.models.receipt import Verdict

_LONGEST_BLOCK = 8000


def _line(text: str) -> str:
    return one_line(printable(text), 400)


def _block(text: str) -> str:
    text = printable(text).strip("\n")
    rest = len(text) - _LONGEST_BLOCK
    return text if rest <= 0 else f"{text[:_LONGEST_BLOCK]}\n[{rest:,} more characters were left out]"


def _web_address(url: str | None) -> str | None:
    """Keep only a plain web address, since another system chooses the URL."""
    is_plain = url and re.fullmatch(r"https?://[^\s/@\\]+(/\S{0,2000})?", url) and printable(url) == url
    return url if is_plain else None


Line = Annotated[str, AfterValidator(_line)]
Block = Annotated[str, AfterValidator(_block)]
Url = Annotated[str | None, AfterValidator(_web_address)]
Basis = Literal["observed", "inferred", "not checked"]
Tone = Literal["good", "warn", "bad", "info", "quiet"]


class Fact(Model):
    """One line of a report, and how it is known."""

    text: Line
    basis: Basis = "observed"
    url: Url = None
    tone: Tone = "quiet"
    at: datetime | None = None


class NeedFacts(Model):
    """Something that waits for a person."""

    kind: Literal[
        "pause", "heartbeat", "source", "failure", "suspect", "stalled", "approval", "delivery", "draft", "refused"
    ]
    title: Line
    detail: Line = ""
    basis: Basis = "observed"
    since: datetime | None = None
    url: Url = None
    link: Line = ""
    command: Line = ""
    finding: Line = ""
    covers: tuple[Fact, ...] = ()
    """What an approval would be bound to."""
    output: Block = ""
    patch: Block = ""


class FindingFacts(Model):
    id: Line
    title: Line
    state: State
    episode: int
    changed_at: datetime
    evidence: tuple[Fact, ...]
    history: tuple[Fact, ...]
    excerpt: Block = ""


class LaneFacts(Model):
    finding: Line
    title: Line
    branch: Line
    pr: int | None
    url: Url
    status: Line
    verdict: Verdict | None
    receipt: tuple[Fact, ...]
    attempts: tuple[Line, ...]
    cost: Line
    log: Block = ""
    diff_url: Url = None
    diff_command: Line = ""
    """For a patch that is not on GitHub."""


class RunFacts(Model):
    run_id: Line
    at: datetime
    status: Line
    tone: Tone
    note: Line
    cost: Line
    subject: Line = ""
    is_undelivered: bool = False


class PermissionFacts(Model):
    read: tuple[Line, ...]
    run: tuple[Line, ...]
    send: tuple[Line, ...]


class RoutineFacts(Model):
    name: Line
    description: Line
    schedule: Line
    next_at: datetime | None
    runs: tuple[RunFacts, ...]
    """Newest first."""
    sources: tuple[Fact, ...]
    deliveries: tuple[Fact, ...]
    output: Block = ""
    may: PermissionFacts | None = None
    """None without a valid file."""


class StageFacts(Model):
    name: Line
    status: Line
    tone: Tone


class SubjectFacts(Model):
    subject: Line
    mode: Line
    routine: Line
    stage: Line
    status: Line
    tone: Tone
    note: Line
    since: datetime
    """When its job ended, or else opened."""
    stages: tuple[StageFacts, ...]


class Series(Model):
    name: Line
    tone: Tone


class Column(Model):
    label: Line
    values: tuple[float, ...]
    """One for each series."""
    unmeasured: int = 0


class Chart(Model):
    name: Literal["runs", "spend", "red-to-draft", "merged"]
    title: Line
    headline: Line
    sample: int
    caption: Line
    """What the sample is, or why there is none."""
    unit: Literal["count", "dollars", "hours"] = "count"
    series: tuple[Series, ...] = ()
    columns: tuple[Column, ...] = ()


class ReportFacts(Model):
    project: Line
    url: Url
    generated_at: datetime
    state_at: datetime | None
    """When the newest thing on record happened. None where nothing has run."""
    triaged_at: datetime | None
    with_logs: bool
    with_output: bool
    needs: tuple[NeedFacts, ...]
    need_count: int
    not_checked: tuple[Line, ...]
    states: dict[State, int]
    findings: tuple[FindingFacts, ...]
    lanes: tuple[LaneFacts, ...]
    lane_count: int
    routines: tuple[RoutineFacts, ...]
    subjects: tuple[SubjectFacts, ...]
    subject_count: int
    charts: tuple[Chart, ...]
