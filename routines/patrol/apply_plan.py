"""The half of a pass that acts: reap, publish, tidy, and tell people."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from gateways import clock
from gateways.errors import DawnpatrolError
from lanes.core.remove_worktrees import finished_worktrees, tidy
from lanes.publish.close_lane import reap_published
from lanes.publish.notices import notify_once
from lanes.publish.publish_lane import publish
from lanes.publish.recheck import objection_to
from lanes.work.record_result import enter, with_its_state
from routines.patrol.inbox import InboxUpdate
from routines.patrol.run import Run
from state.markup import inline
from state.models.work import LaneResult
from triage.evidence import Snapshot
from triage.plan.planner import LaneOrder, Plan, explain_again

log = logging.getLogger(__name__)

_PUBLISHABLE = ("working", "awaiting-review", "stalled")


def begin(run: Run, snapshot: Snapshot, plan: Plan) -> None:
    if plan.orders:
        run.custody.checkpoint(run.outcome.memory)
    if not snapshot.degraded and not snapshot.paused:
        reap(run)


def reap(run: Run) -> None:
    effects = run.outcome.effects
    for leftover in run.ledger.leftovers:
        run.custody.checkpoint(run.outcome.memory)
        with effects.step():
            if run.site.hosting:
                left = leftover.but(lane=reap_published(run.site.hosting, leftover))
                run.outcome.memory = replace(run.outcome.memory, reaped=(*run.outcome.memory.reaped, left))
            log.info("Finding %s is over: %s", leftover.finding, leftover.reason)
            run.ledger = run.ledger.but(leftovers=tuple(other for other in run.ledger.leftovers if other != leftover))
            if not leftover.lane.taken_over:
                effects.reaped.add(leftover.lane.branch)


def enter_results(run: Run, orders: Sequence[LaneOrder], results: Mapping[str, LaneResult]) -> None:
    effects = run.outcome.effects
    for order in orders:
        result = results[order.finding.id]
        run.ledger = enter(run.ledger, order, result, clock.now(), hosted=run.site.hosting is not None)
        effects.results.append(result)
        effects.overshoot += max((result.cost or 0) - order.grant.dollars, 0)
        if result.error and result.error not in effects.errors:
            effects.errors.append(result.error)
    if any(result.attempts for result in results.values()):
        run.outcome.memory = run.custody.save(run.outcome.memory)


def publish_lanes(run: Run, orders: Sequence[LaneOrder], base: str, *, with_worktrees: bool) -> None:
    site, effects = run.site, run.outcome.effects
    # A pause, or another word from the terminal, may have been stored while the lanes were worked.
    for order in () if run.ledger.paused or any(not said.reply for said in run.ledger.commands) else orders:
        finding = run.ledger.finding(order.finding.id)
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
            published = publish(site, order.but(finding=finding), base, with_worktree=with_worktrees)
            published = with_its_state(published, clock.now())
            run.ledger, lane = run.ledger.replacing(published), published.lane
            if lane and lane.head and lane != finding.lane and not lane.taken_over:
                holds = f"a {lane.verdict} patch" if lane.has_patch else "a hand-over"
                log.info("%s holds %s%s", lane.branch, holds, f", as draft PR {lane.pr}" if lane.pr else "")
                effects.opened.append(published)
                run.connection.lane_heads[lane.branch] = lane.head
    run.ledger = explain_again(run.ledger, run.outcome.memory.issues, run.config, clock.now())


def finish(run: Run, snapshot: Snapshot) -> None:
    if not snapshot.degraded and not snapshot.paused:
        tidy_worktrees(run)
    if run.site.hosting:
        _acknowledge_commands(run)
        if not snapshot.paused:
            _update_inbox(run, snapshot.inboxes)
        while run.site.hosting.commented_on:
            run.outcome.memory = run.outcome.memory.counting_comment(run.site.hosting.commented_on.pop())


def tidy_worktrees(run: Run) -> None:
    effects = run.outcome.effects
    for worktree in finished_worktrees(run.site, run.ledger):
        with effects.step():
            if reason := tidy(run.site.repository, worktree):
                log.warning("Kept %s: %s", worktree.path, reason)
                effects.reaped.discard(worktree.deed.branch)
            else:
                effects.reaped.add(worktree.deed.branch)


def _acknowledge_commands(run: Run) -> None:
    assert run.site.hosting is not None
    owed = [said for said in run.ledger.commands if said.thread and said.reply and not said.acknowledged]
    for thread in sorted({said.thread or 0 for said in owed}):
        run.custody.checkpoint(run.outcome.memory)
        here = [said for said in owed if said.thread == thread]
        lines = {said.id: f"- {said.describe()}: {inline(said.reply, 400)}" for said in here}
        with run.outcome.effects.step():
            notify_once(run.site.hosting, thread, lines, "", optional=True)
            commands = (said.but(acknowledged=True) if said in here else said for said in run.ledger.commands)
            run.ledger = run.ledger.but(commands=tuple(commands))


def _update_inbox(run: Run, listed: Sequence[int]) -> None:
    outcome = run.outcome
    assert run.site.hosting is not None
    update = InboxUpdate(run.site.hosting, run.config, run.ledger, outcome.troubles, listed)
    if update.is_due:
        run.custody.checkpoint(outcome.memory)
        # When GitHub cannot be read, that it cannot be written either is no second fault.
        with suppress(DawnpatrolError) if outcome.degraded else outcome.effects.step():
            run.ledger = update.carry_out()
