"""Follow each failure through the replayed mornings: when it was red, what was said of it, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from routines.backtest.morning import Morning
from routines.backtest.unsent_posts import Post
from state.models.finding import Finding
from state.models.ledger import Ledger

Ending = Literal["healed", "gone", "red"]
"""`gone`: its test or job was removed, or it became part of another finding."""


@dataclass
class Episode:
    finding: Finding
    """As it was last listed."""
    is_red: dict[date, bool] = field(default_factory=dict)
    """For each morning that listed it."""
    posts: list[tuple[date, Post]] = field(default_factory=list)
    ended: tuple[date, Ending] | None = None

    def after(self, day: date) -> tuple[date | None, Ending]:
        """Say when and how it first stopped being red, from that day on. A flaky test stays listed after it passes."""
        passed = next((listed for listed, is_red in self.is_red.items() if listed >= day and not is_red), None)
        return (passed, "healed") if passed else self.ended or (None, "red")


def episodes_of(mornings: Sequence[Morning]) -> list[Episode]:
    """List the episodes in the order in which they began."""
    episodes: dict[str, Episode] = {}
    for morning in mornings:
        ledger, day = morning.state.ledger, morning.at.date()
        live = {finding.lane_name: finding for finding in ledger.live}
        for name, finding in live.items():
            episode = episodes.setdefault(name, Episode(finding))
            episode.finding, episode.ended = finding, None
            episode.is_red[day] = bool(finding.problem and finding.problem.red)
        for name, episode in episodes.items():
            if name not in live and episode.ended is None:
                episode.ended = day, _ending(episode.finding, ledger)
        for post in morning.posts:
            for name in morning.news if post.number == ledger.inbox.number else _drafted_in(post.number, episodes):
                episodes[name].posts.append((day, post))
    return list(episodes.values())


def _ending(listed: Finding, ledger: Ledger) -> Ending:
    now = ledger.finding(listed.id)
    has_passed = now is not None and now.id == listed.id and (now.state == "passed" or now.episode > listed.episode)
    return "healed" if has_passed else "gone"


def _drafted_in(number: int, episodes: dict[str, Episode]) -> list[str]:
    return [name for name, one in episodes.items() if one.finding.lane and one.finding.lane.pr == number]
