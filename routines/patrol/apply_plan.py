"""The steps that carry out a plan. Each returns the new state and its effects; one failure leaves the rest whole."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.hosting import Hosting
from lanes.core.context import RepoContext
from lanes.core.cut_again import commit_on_dropped_base, ready_to_cut_again
from lanes.core.remove_worktrees import finished_worktrees, remove_worktree
from lanes.publish.notices import notify_once
from lanes.publish.recheck import reason_not_to_publish
from lanes.work.record_result import after_publishing, record_result
from routines.patrol.outcome import Effects
from state.config.project import Config
from state.markup import inline, with_article
from state.models.command import Command
from state.models.finding import Finding, Lane
from state.models.ledger import LaneToClean, Ledger
from state.models.triage_state import TriageState
from state.models.work import LaneResult
from triage.plan.notify import earliest_times
from triage.plan.planner import LaneOrder

log = logging.getLogger(__name__)

_PUBLISHABLE = ("working", "awaiting-review", "stalled")


def close_lanes(state: TriageState, close: Callable[[LaneToClean], Lane] | None) -> tuple[TriageState, Effects]:
    """End the lanes whose episode is over. `close` closes one's draft and deletes its branch, on GitHub."""
    effects, closed, remaining = Effects(), [], []
    for ended in state.ledger.lanes_to_clean:
        try:
            if close:
                closed.append(ended.but(lane=close(ended)))
        except DawnpatrolError as error:
            effects += Effects.of_error(error)
            remaining.append(ended)
            continue
        log.info("Finding %s is over: %s", ended.finding, ended.reason)
        if not ended.lane.taken_over:
            effects += Effects(reaped=frozenset([ended.lane.branch]))
    ledger = state.ledger.but(lanes_to_clean=tuple(remaining))
    return replace(state, ledger=ledger, reaped=(*state.reaped, *closed)), effects


def record_results(
    ledger: Ledger,
    orders: Sequence[LaneOrder],
    results: Mapping[str, LaneResult],
    config: Config,
    now: datetime,
    *,
    hosted: bool,
) -> tuple[Ledger, Effects]:
    from lanes.work.join_results import join_results  # slow to import, and a quiet run has no use for it

    effects = Effects()
    for order in orders:
        result = results[order.finding.id]
        ledger = record_result(ledger, order, result, config, now, hosted=hosted)
        overshoot = max((result.cost or 0) - order.grant.dollars, 0)
        effects += Effects(results=(result,), overshoot=overshoot, errors=(result.error,) if result.error else ())
    return join_results(ledger, orders, results, now), effects


def publish_lanes(
    hosting: Hosting | None,
    ledger: Ledger,
    orders: Sequence[LaneOrder],
    publish: Callable[[LaneOrder], Finding],
    now: datetime,
    *,
    cut_again: bool = False,
) -> tuple[Ledger, Effects]:
    """Call `publish` for each lane that is ready, unless a person said no or took the work while it was worked."""
    effects = Effects()
    # A pause, or another command from the terminal, may have been stored while the lanes were worked.
    if ledger.paused or any(not command.reply for command in ledger.commands):
        return ledger, effects
    for order in orders:
        finding = ledger.finding(order.finding.id)
        if not finding or finding.id != order.finding.id:
            continue  # It was joined to another.
        if not finding.lane or finding.work.due or finding.state not in _PUBLISHABLE:
            continue
        try:
            is_new = order.finding.work.due or cut_again
            if is_new and hosting and (objection := reason_not_to_publish(hosting, finding, now)):
                log.info("Finding %s was not published: %s", finding.id, objection)
                continue
            published = after_publishing(publish(order.but(finding=finding)), now)
        except DawnpatrolError as error:
            effects += Effects.of_error(error)
            continue
        ledger, lane = ledger.replacing(published), published.lane
        if lane and lane.head and lane != finding.lane and not lane.taken_over:
            holds = with_article(f"{lane.verdict} patch") if lane.has_patch else "a hand-over"
            log.info("%s holds %s%s", lane.branch, holds, f", as draft PR {lane.pr}" if lane.pr else "")
            effects += Effects(opened=(published,))
    return ledger, effects


def reopen_lanes_on_dropped_bases(repo: RepoContext, findings: Sequence[Finding], base: str) -> list[Finding]:
    """Return those of the findings whose lane must be cut again from `base`, ready to publish."""
    commits = ((finding, commit_on_dropped_base(repo, finding, base)) for finding in findings)
    return [ready_to_cut_again(repo, finding, old, base, clock.now()) for finding, old in commits if old]


def remove_worktrees(repo: RepoContext, ledger: Ledger) -> Effects:
    """Remove the worktrees of finished lanes, except those that hold a person's work."""
    effects = Effects()
    for worktree in finished_worktrees(repo, ledger):
        branch = frozenset([worktree.ownership.branch])
        try:
            if reason := remove_worktree(repo.repository, worktree):
                log.warning("Kept %s: %s", worktree.path, reason)
            effects += Effects(kept=branch) if reason else Effects(reaped=branch)
        except DawnpatrolError as error:
            effects += Effects.of_error(error)
    return effects


def unanswered_commands(ledger: Ledger) -> list[Command]:
    """Return the commands from comments that were applied, and whose reply has yet to be posted."""
    return [command for command in ledger.commands if command.thread and command.reply and not command.acknowledged]


def answer_commands(
    hosting: Hosting, config: Config, ledger: Ledger, news: Mapping[str, str]
) -> tuple[Ledger, Effects]:
    """Post one comment on each thread, with the replies to its commands. On the inbox, it carries the `news` too."""
    effects, unanswered = Effects(), unanswered_commands(ledger)
    earliest = earliest_times(ledger, config)
    for thread in sorted({command.thread or 0 for command in unanswered}):
        lines = {c.id: f"- {c.describe()}: {inline(c.reply, 400)}" for c in unanswered if c.thread == thread}
        try:
            said = {**lines, **news} if thread == ledger.inbox.number else lines
            notify_once(hosting, thread, said, "", optional=True, earliest=earliest)
        except DawnpatrolError as error:
            effects += Effects.of_error(error)
            continue
        ledger = ledger.but(commands=tuple(c.but(acknowledged=True) if c.id in lines else c for c in ledger.commands))
    return ledger, effects
