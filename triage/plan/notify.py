"""Decide what people are notified of. Everything else is only listed, which notifies nobody."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from state.config.project import Config
from state.models.finding import OPEN, Finding
from state.models.ledger import Ledger
from triage.findings.fingerprint import digest
from triage.plan.handover import is_confirmed, is_held_back


class Notice(NamedTuple):
    kind: Literal["red", "red-class", "draft", "branch"]
    finding: Finding
    key: str
    """The same on every run, so that it is posted once."""
    is_implied: bool = False
    """Another notice says as much. This one is only marked as announced, so that it does not follow later."""


def unannounced(ledger: Ledger, config: Config) -> list[Notice]:
    """List the notices that the inbox's next comment should carry."""
    announced = set(ledger.inbox.announced)
    return [notice for notice in notices(ledger, config) if notice.key not in announced and not notice.is_implied]


def earliest_times(ledger: Ledger, config: Config) -> dict[str, datetime]:
    """By a failure's key, when its workflow was last green. An older comment with that key is about an earlier break.

    A key comes again when episodes are counted afresh, as after lost state.
    """
    problems = {n.key: n.finding.problem for n in unannounced(ledger, config) if n.kind == "red"}
    return {key: problem.last_green_at for key, problem in problems.items() if problem and problem.last_green_at}


def notices(ledger: Ledger, config: Config) -> Iterator[Notice]:
    """Yield a notice for each failure that is news, each open draft, and each branch whose draft GitHub refused."""
    announced = set(ledger.inbox.announced)
    red_classes: dict[str, list[tuple[Finding, bool]]] = defaultdict(list)
    for finding in ledger.live:
        if finding.problem:
            key, streak = _red_key(finding), finding.streak
            # A lane that gave up with no draft has told nobody.
            is_open = finding.state in OPEN or (finding.state == "stalled" and is_held_back(finding, config))
            is_told = not is_open or key in announced or _is_news(finding, config)
            if is_told and is_open:
                yield Notice("red", finding, key)
            if streak and streak.group and streak.group_has_lasted:
                red_classes[f"red-class:{digest(streak.group, streak.group_first_run)}"].append((finding, is_told))
        if (lane := finding.lane) and lane.is_open and (lane.pr or lane.pr_refused):
            kind: Literal["draft", "branch"] = "draft" if lane.pr else "branch"
            yield Notice(kind, finding, f"{kind}:{finding.lane_name}")
    for key, members in red_classes.items():
        yield Notice("red-class", members[0][0], key, is_implied=any(is_told for _, is_told in members))


def _is_news(finding: Finding, config: Config) -> bool:
    assert finding.problem is not None
    if finding.flaky or not finding.problem.red:
        return False
    if config.handover != "confirmed" or is_confirmed(finding):
        return True
    is_unusual = finding.track_record is None or finding.track_record.is_unusual
    is_minor = finding.problem.is_outage or finding.problem.is_quality_gate
    return is_unusual and not is_minor and not finding.work.rerun.awaited_since


def _red_key(finding: Finding) -> str:
    """Key a failure by its episode. A flaky test's episode outlasts its passes, so a later break is keyed apart."""
    assert finding.problem is not None
    streak = finding.streak
    if streak and streak.has_lasted and finding.was_flaky:
        return f"red:{finding.lane_name}:{digest(streak.first_run)}"
    return f"red:{finding.lane_name}"
