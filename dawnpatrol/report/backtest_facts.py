"""All that a backtest says, as one value. The terminal, the page and the JSON show the same."""

import datetime
from collections.abc import Sequence
from typing import Literal

from dawnpatrol.report.facts import Block, Line, Url
from gateways.github_address import GitHubAddress
from routines.backtest.ci_reader import MOST_RUNS
from routines.backtest.episodes import Ending, Episode, episodes_of
from routines.backtest.morning import Morning
from routines.backtest.run import MORNING, Backtest
from routines.backtest.unsent_posts import Post
from state.markers import without_markers
from state.markup import count
from state.models.base import Model
from state.models.run_record import TriageStatus
from triage.findings.flaky_tests import ranked_flaky_tests

_MOST_WARNINGS = 5
_UNKNOWN = (
    "It ran no lane, and assumed that none reproduces its failure. One that does, or that makes a patch, opens a "
    "draft sooner, so expect more drafts than these. What an agent would cost is unknown.",
    'It cannot tell who or what ended a failure, so "healed unaided" includes those that a person fixed.',
    "It read only GitHub Actions. Issues, other CI systems and what people would have said are left out.",
    f"It replayed every day at {MORNING:%H:%M} UTC, and today as of now. `init` schedules weekdays only.",
)


class Subject(Model):
    """A finding that a notice is about, and what became of it."""

    id: str
    episode: int
    title: Line
    later: Ending
    later_on: datetime.date | None


class NoticeFacts(Model):
    kind: Literal["inbox", "draft", "comment"]
    number: int
    """Of its issue or draft, counted from 1 within the backtest."""
    is_on_draft: bool
    title: Line
    text: Block
    findings: tuple[Subject, ...]


class MorningFacts(Model):
    date: datetime.date
    status: TriageStatus
    notices: tuple[NoticeFacts, ...]
    drafts: tuple[NoticeFacts, ...]
    """Each is also among the notices."""
    jobs: int
    requests: int
    errors: tuple[Line, ...]


class TimelineRow(Model):
    title: Line
    red: tuple[datetime.date, ...]
    listed: tuple[datetime.date, ...]
    announced: tuple[datetime.date, ...]
    drafted: tuple[datetime.date, ...]


class FlakyFacts(Model):
    name: Line
    tests: tuple[Line, ...]
    spoiled: int
    runs: int


class Totals(Model):
    mornings: int
    runs: int
    findings: int
    """A failure that ends and returns counts again."""
    announced: int
    """The findings that some notice was about."""
    healed: int
    """The findings that stopped failing, with no patch of ours."""
    notices: int
    drafts: int
    drafts_healed: int
    lanes: int
    jobs: int
    requests: int
    backtest_requests: int
    missing_logs: int


class BacktestFacts(Model):
    repository: Line
    url: Url
    status: Literal["complete", "partial"]
    errors: tuple[Line, ...]
    """Why it is partial."""
    days: int
    mornings: tuple[MorningFacts, ...]
    totals: Totals
    timeline: tuple[TimelineRow, ...]
    flaky: tuple[FlakyFacts, ...]
    unknown: tuple[Line, ...]


def facts_of(backtest: Backtest, address: GitHubAddress, warnings: Sequence[str]) -> BacktestFacts:
    episodes = episodes_of(backtest.mornings)
    mornings = tuple(_morning(morning, episodes) for morning in backtest.mornings)
    drafts = [draft for morning in mornings for draft in morning.drafts]
    flaky = ranked_flaky_tests(backtest.mornings[-1].state.ledger) if mornings else []
    errors = _errors(backtest)
    return BacktestFacts(
        repository=address.full_name,
        url=address.web_url,
        status="partial" if errors else "complete",
        errors=errors,
        days=backtest.days,
        mornings=mornings,
        totals=Totals(
            mornings=len(mornings),
            runs=backtest.runs,
            findings=len(episodes),
            announced=sum(bool(episode.posts) for episode in episodes),
            healed=sum(episode.after(max(episode.is_red))[1] == "healed" for episode in episodes),
            notices=sum(len(morning.notices) for morning in mornings),
            drafts=len(drafts),
            drafts_healed=sum(any(one.later == "healed" for one in draft.findings) for draft in drafts),
            lanes=sum(morning.lanes for morning in backtest.mornings),
            jobs=sum(morning.jobs for morning in mornings),
            requests=sum(morning.requests for morning in mornings),
            backtest_requests=backtest.requests,
            missing_logs=backtest.missing_logs,
        ),
        timeline=tuple(map(_timeline_row, episodes)),
        flaky=tuple(FlakyFacts(name=f.name, tests=f.tests, spoiled=f.spoiled, runs=f.runs) for f in flaky),
        unknown=_unknown(backtest, warnings),
    )


def _morning(morning: Morning, episodes: Sequence[Episode]) -> MorningFacts:
    day, inbox = morning.at.date(), morning.state.ledger.inbox.number
    notices = tuple(_notice(day, post, episodes, inbox) for post in morning.posts)
    return MorningFacts(
        date=day,
        status=morning.status,
        notices=notices,
        drafts=tuple(notice for notice in notices if notice.kind == "draft"),
        jobs=morning.jobs,
        requests=morning.requests,
        errors=morning.troubles,
    )


def _notice(day: datetime.date, post: Post, episodes: Sequence[Episode], inbox: int | None) -> NoticeFacts:
    subjects = []
    for episode in episodes:
        if (day, post) in episode.posts:
            finding, (on, later) = episode.finding, episode.after(day)
            subjects.append(
                Subject(id=finding.id, episode=finding.episode, title=finding.title, later=later, later_on=on)
            )
    return NoticeFacts(
        **post._replace(text=without_markers(post.text))._asdict(),
        is_on_draft=post.number != inbox,
        findings=tuple(subjects),
    )


def _timeline_row(episode: Episode) -> TimelineRow:
    return TimelineRow(
        title=episode.finding.title,
        red=tuple(day for day, is_red in episode.is_red.items() if is_red),
        listed=tuple(episode.is_red),
        announced=tuple(day for day, post in episode.posts if post.kind != "draft"),
        drafted=tuple(day for day, post in episode.posts if post.kind == "draft"),
    )


def _errors(backtest: Backtest) -> tuple[str, ...]:
    errors = []
    if backtest.has_too_many_runs:
        errors.append(f"Only the latest {MOST_RUNS:,} runs were read, so the earliest days are left out.")
    if backtest.stopped:
        errors.append(f"It stopped after {len(backtest.mornings)} of {count(backtest.days, 'day')}. {backtest.stopped}")
    return tuple(errors)


def _unknown(backtest: Backtest, warnings: Sequence[str]) -> tuple[str, ...]:
    lines = list(_UNKNOWN)
    if missing := backtest.missing_logs:
        lines.append(
            f"GitHub no longer has {count(missing, 'log')} that a morning would have read. Without its log, a failure "
            "is known only by its job."
        )
    warnings = [*warnings, *dict.fromkeys(text for morning in backtest.mornings for text in morning.troubles)]
    lines += (f"A morning warned: {text}" for text in warnings[:_MOST_WARNINGS])
    if rest := len(warnings[_MOST_WARNINGS:]):
        lines.append(f"And {count(rest, 'more warning')}.")
    return tuple(lines)
