"""The half of a pass that acts: reap, open lanes, tidy. One step's failure leaves the others whole."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from gateways import clock
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.publishing import publish
from lanes.reaping import reap_published
from lanes.rechecking import objection_to
from lanes.results import enter
from lanes.site import Site
from lanes.tidying import Tidied, finished_worktrees, tidy
from state import transitions
from state.finding import Finding
from state.ledger import Ledger
from state.work import LaneResult
from triage.plan import LaneOrder

log = logging.getLogger(__name__)

_PUBLISHABLE = ("working", "awaiting-review", "stalled")


@dataclass
class Effects:
    """What a run has done so far."""

    opened: list[Finding] = field(default_factory=list)
    reaped: set[str] = field(default_factory=set)
    """Branches."""
    kept: list[Tidied] = field(default_factory=list)
    results: list[LaneResult] = field(default_factory=list)
    overshoot: float = 0
    errors: list[str] = field(default_factory=list)
    out_of_time: bool = False

    @property
    def cost(self) -> float | None:
        costs = [result.cost for result in self.results if result.cost is not None]
        return round(sum(costs), 6) if costs else None

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except OutOfTimeError:
            self.out_of_time = True
        except DawnpatrolError as error:
            if str(error) not in self.errors:
                self.errors.append(str(error))


def reap(site: Site, ledger: Ledger, effects: Effects) -> Ledger:
    remaining = list(ledger.leftovers)
    for leftover in ledger.leftovers:
        with effects.step():
            if site.hosting:
                reap_published(site.hosting, leftover)
            log.info("Finding %s is over: %s", leftover.finding, leftover.reason)
            remaining.remove(leftover)
            if not leftover.lane.taken_over:
                effects.reaped.add(leftover.lane.branch)
    return ledger.but(leftovers=tuple(remaining))


def tidy_worktrees(site: Site, ledger: Ledger, effects: Effects) -> None:
    effects.kept.clear()
    for worktree in finished_worktrees(site, ledger):
        with effects.step():
            tidied = tidy(site.repository, worktree)
            if tidied.kept_because:
                log.warning("Kept %s: %s", tidied.path, tidied.kept_because)
                effects.kept.append(tidied)
                effects.reaped.discard(tidied.branch)
            else:
                effects.reaped.add(tidied.branch)


def enter_results(
    site: Site, orders: Sequence[LaneOrder], results: Mapping[str, LaneResult], ledger: Ledger, effects: Effects
) -> Ledger:
    for order in orders:
        if result := results.get(order.finding.id):
            ledger = enter(ledger, order, result, clock.now(), hosted=site.hosting is not None)
            effects.results.append(result)
            effects.overshoot += max((result.cost or 0) - order.grant.dollars, 0)
            if result.error and result.error not in effects.errors:
                effects.errors.append(result.error)
    return ledger


def publish_lanes(
    site: Site, orders: Sequence[LaneOrder], base: str, ledger: Ledger, effects: Effects, *, with_worktrees: bool
) -> Ledger:
    for order in orders:
        finding = ledger.finding(order.finding.id)
        if not finding or not finding.lane or finding.work.due or finding.state not in _PUBLISHABLE:
            continue
        with effects.step():
            if (
                order.finding.work.due
                and site.hosting
                and (objection := objection_to(site.hosting, finding, clock.now()))
            ):
                log.info("Finding %s was not published: %s", finding.id, objection)
                continue
            published = _with_its_state(publish(site, order.but(finding=finding), base, with_worktree=with_worktrees))
            ledger, lane = ledger.replacing(published), published.lane
            if lane and lane != finding.lane and not lane.taken_over:
                holds = f"a {lane.verdict} patch" if lane.has_patch else "a hand-over"
                log.info("%s holds %s%s", lane.branch, holds, f", as draft PR {lane.pr}" if lane.pr else "")
                effects.opened.append(published)
    return ledger


def _with_its_state(finding: Finding) -> Finding:
    lane, result, now = finding.lane, finding.work.result, clock.now()
    assert lane is not None
    if lane.taken_over:
        return transitions.apply(finding, "claimed", now)
    if result and result.stop == "stalled" and not lane.has_patch:
        tried = ", ".join(f"{attempt.fixer}: {attempt.outcome}" for attempt in result.attempts[-5:])
        return transitions.apply(finding, "gave-up", now, f"{result.note.rstrip('.')} ({tried or 'nothing was tried'})")
    return transitions.apply(finding, "handed-over", now)
