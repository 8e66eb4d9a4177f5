"""Decide what people are notified of. Everything else is only listed, which notifies nobody."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from state.models.finding import OPEN, Finding
from state.models.ledger import Ledger


class Notice(NamedTuple):
    kind: Literal["red", "draft", "branch"]
    finding: Finding

    @property
    def key(self) -> str:
        """The same on every run, so that it is posted once an episode."""
        return f"{self.kind}:{self.finding.lane_name}"


def notices(ledger: Ledger) -> Iterator[Notice]:
    """Yield a notice for each open failure, each open draft, and each branch whose draft GitHub refused."""
    for finding in ledger.live:
        if finding.problem and finding.state in OPEN:
            yield Notice("red", finding)
        if (lane := finding.lane) and lane.is_open and (lane.pr or lane.pr_refused):
            yield Notice("draft" if lane.pr else "branch", finding)
