"""One lane on the bench: reproduce, bisect, fix and verify."""

import logging
import time
from contextlib import suppress
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.checkout import CheckoutFactory, SetupError
from lanes.core.commits import as_ours
from lanes.core.context import RepoContext
from lanes.core.shared_budget import SharedBudget
from lanes.fixers import FIXERS
from lanes.fixers.protocol import FixTask, Proposal
from lanes.verifier import Verifier
from lanes.verifier.inspection import BadPatchError, read_patch
from lanes.work.find_culprit import find_culprit
from lanes.work.reproduce import involved_files, reproduce, target_for_patches
from state.markup import one_line
from state.models.receipt import VerifyTarget
from state.models.work import OUT_OF_TIME, Attempt, LaneResult
from triage.plan.planner import LaneOrder

log = logging.getLogger(__name__)

_BEST_FIRST = ("proven", "unverified", "suspect")
_MOST_SETBACKS = 3
_SHARE_FOR_BISECTING = 1 / 3


def attempt_lane(
    site: RepoContext, order: LaneOrder, target: VerifyTarget, base: str, purse: SharedBudget, deadline: Deadline
) -> LaneResult:
    began, finding = time.monotonic(), order.finding
    has_its_full_time = deadline.remaining >= site.config.max_lane_duration - 1
    bench = CheckoutFactory.for_lanes(site.repository, site.config, deadline)
    task = FixTask(site, bench, order, target, purse, LaneResult(base=base))
    try:
        _steps(task)
    except OutOfTimeError:
        task.result = task.result.but(stop="deferred", note=OUT_OF_TIME, is_setback=True)
    except SetupError as error:
        task.result = task.result.but(stop="deferred", note=one_line(str(error), 400), is_setback=True)
    except (DawnpatrolError, OSError) as error:
        note, said = "The lane could not be worked.", f"Finding {finding.id}: {error}"
        task.result = task.result.but(stop="deferred", note=note, error=said, is_setback=True)
    result = task.result
    usable = [(proposal, receipt) for proposal, receipt in task.judged if receipt and receipt.verdict in _BEST_FIRST]
    if usable:
        proposal, receipt = min(usable, key=lambda pair: _BEST_FIRST.index(pair[1].verdict))
        result = result.with_patch(proposal.patch, receipt).but(stop="done", note="")
    elif result.attempts and result.stop == "done":
        result = result.but(stop="stalled", note=result.note or "No fixer made a patch that holds.")
    elif result.is_setback and not site.config.has_fixer:
        result = result.but(stop="done")
    elif result.ran_out_of_time and has_its_full_time:
        result = result.but(stop="stalled", note="It used up max_lane_duration.")
    elif result.is_setback and finding.work.setbacks + 1 >= _MOST_SETBACKS:
        result = result.but(stop="stalled", note=f"Gave up after {_MOST_SETBACKS} runs: {result.note}")
    if result.stop == "stalled":
        result = result.but(
            files=involved_files(site, finding, result, (proposal.patch for proposal, _ in task.judged))
        )
    return result.but(seconds=round(time.monotonic() - began, 1))


def _steps(task: FixTask) -> None:
    site, finding, base = task.site, task.order.finding, task.result.base
    verifier = Verifier(task.bench, base, task.target)
    if finding.problem and task.target.command:
        log.info("Finding %s: reproducing", finding.id)
    task.result, task.excerpt = reproduce(site, finding, task.target, verifier, base)
    if task.result.reproduced == "cannot-run":
        task.result = task.result.but(stop="deferred", note="The check could not be run.", is_setback=True)
    if finding.problem and task.result.reproduced == "fails":
        with suppress(OutOfTimeError):
            task.result = task.result.but(bisection="Not known: bisecting ran out of time.")
            hurried = replace(task.bench, deadline=Deadline(task.bench.deadline.remaining * _SHARE_FOR_BISECTING))
            culprit, bisection = find_culprit(site, hurried, finding.problem, task.target)
            task.result = task.result.but(culprit=culprit, bisection=bisection)
    if (target := target_for_patches(task.target, task.result)) != task.target:
        verifier = Verifier(task.bench, base, target)
    task.earlier_patch = _draft_patch(task)
    for fixer in FIXERS:
        began = time.monotonic()
        for proposal in fixer(task):
            if _judge(task, verifier, proposal, began).outcome in ("proven", "unverified"):
                return
            began = time.monotonic()


def _judge(task: FixTask, verifier: Verifier, proposal: Proposal, began: float) -> Attempt:
    """The attempt is on the record before the verifier runs, so that its cost survives a time-out there."""
    revision, earlier = task.order.finding.work.revision, task.result.attempts
    attempt = Attempt(
        fixer=proposal.fixer, by_agent=proposal.by_agent, outcome="timed-out", note=proposal.note, cost=proposal.cost
    )
    task.result = task.result.but(attempts=(*earlier, attempt))
    is_same = revision is not None and revision.kind != "conflict" and _is_the_drafts(task, proposal.patch)
    receipt = None
    if proposal.patch and not is_same:
        log.info("Finding %s: verifying a patch from %s", task.order.finding.id, proposal.fixer)
        known = next((known for tried, known in task.judged if tried.patch == proposal.patch), None)
        receipt = known or verifier.verify(proposal.patch)
    objection = (
        next((check.detail for check in receipt.checks if check.result == receipt.verdict), "") if receipt else ""
    )
    attempt = attempt.but(
        outcome=receipt.verdict if receipt else proposal.mishap or "no-change",
        note=one_line(objection or proposal.note, 300),
        seconds=round(time.monotonic() - began, 1),
    )
    log.info("Finding %s: %s: %s", task.order.finding.id, proposal.fixer, attempt.outcome)
    task.judged.append((proposal, receipt))
    task.result = task.result.but(attempts=(*earlier, attempt))
    return attempt


def _is_the_drafts(task: FixTask, patch: bytes) -> bool:
    """By the trees that they give, since a patch's text changes with its base."""
    git, base = task.site.repository.git, task.result.base
    try:
        return read_patch(git, base, patch).tree == read_patch(git, base, task.earlier_patch).tree
    except BadPatchError:
        return False


def _draft_patch(task: FixTask) -> bytes:
    site, finding = task.site, task.order.finding
    lane = finding.lane
    if not (finding.work.revision and site.hosting and lane and lane.has_patch and lane.head):
        return b""
    site.hosting.remote.fetch(lane.head)
    ours = as_ours(site.repository.git, lane.head)
    if ours is None:
        return b""
    site.hosting.remote.fetch(ours.base)
    return site.repository.git.diff(ours.base, ours.id)
