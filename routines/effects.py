"""The half of a pass that acts: reap, open lanes, tidy. One step's failure leaves the others whole."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from gateways import clock
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.opening import open_lane
from lanes.reaping import reap_published
from lanes.site import Site
from lanes.tidying import Tidied, finished_worktrees, tidy
from state import transitions
from state.finding import Finding
from state.ledger import Ledger
from triage.plan import Plan

log = logging.getLogger(__name__)


@dataclass
class Effects:
    """What a run has done so far."""

    opened: list[Finding] = field(default_factory=list)
    reaped: set[str] = field(default_factory=set)
    """Branches."""
    kept: list[Tidied] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    out_of_time: bool = False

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


def open_lanes(site: Site, plan: Plan, ledger: Ledger, effects: Effects) -> Ledger:
    base = None
    for order in plan.orders:
        with effects.step():
            base = base or site.base()
            before = order.finding.lane
            lane = open_lane(site, order, base)
            event: transitions.Event = "claimed" if lane.taken_over else "handed-over"
            finding = transitions.apply(order.finding.but(lane=lane), event, clock.now())
            ledger = ledger.replacing(finding)
            if lane != before and not lane.taken_over:
                log.info("Opened %s%s", lane.branch, f", draft PR {lane.pr}" if lane.pr else "")
                effects.opened.append(finding)
    return ledger
