"""Replay the mornings of a period, each starting from the state that the one before it left."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from gateways.clock import Deadline
from gateways.github import GitHub
from routines.backtest.ci_reader import CiReader, StoppedError
from routines.backtest.morning import Morning, replay_morning
from routines.backtest.past_ci import PastCi
from routines.backtest.unsent_posts import UnsentPosts
from state.config.project import Config
from state.models.triage_state import TriageState

MOST_DAYS = 400
"""GitHub keeps no run for longer."""
MORNING = time(6, tzinfo=UTC)


@dataclass(frozen=True)
class Backtest:
    days: int
    """As asked for."""
    mornings: tuple[Morning, ...]
    runs: int
    has_too_many_runs: bool
    """The earliest days were left out for that reason."""
    missing_logs: int
    requests: int
    """Those really sent."""
    stopped: str
    """Why the latest days were left out, if they were."""
    was_interrupted: bool


def morning_times(days: int, now: datetime) -> list[datetime]:
    """List a time for each day. Today's is `now`, so that the newest runs count too."""
    today = datetime.combine(now.astimezone(UTC).date(), MORNING)
    return [*(today - timedelta(days=back) for back in range(days - 1, 0, -1)), now]


def run_backtest(
    github: GitHub, config: Config, days: int, now: datetime, deadline: Deadline, on_morning: Callable[[int, int], None]
) -> Backtest:
    """`on_morning` is told how many mornings are done, and of how many."""
    reader = CiReader(github, github.describe()["default_branch"], now)
    posts, asked = UnsentPosts(github.address.full_name), morning_times(days, now)
    since = asked[0] - timedelta(days=1)
    mornings: list[Morning] = []
    times, stopped, was_interrupted = asked, "", False
    try:
        reader.read_period(since)
        times = [at for at in asked if at >= reader.since]
        for at in times:
            on_morning(len(mornings), len(times))
            before = mornings[-1].state if mornings else TriageState()
            mornings.append(replay_morning(PastCi(reader, at), posts, config, before, deadline))
    except StoppedError as error:
        stopped = error.message
    except KeyboardInterrupt:
        stopped, was_interrupted = "It was interrupted.", True
    return Backtest(
        days=days,
        mornings=tuple(mornings),
        runs=len(reader.period),
        has_too_many_runs=times != asked,
        missing_logs=len(reader.missing_logs),
        requests=github.requests_made,
        stopped=stopped,
        was_interrupted=was_interrupted,
    )
