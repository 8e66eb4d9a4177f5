"""Enter a lane's result in the ledger, before any of it is published."""

from datetime import datetime, timedelta

from gateways.message import Message, as_message, edit_keeping_positions
from gateways.secrets import redact
from lanes.core.cut_again import is_after_cutting_again
from state.config.project import Config
from state.markup import inline, one_line
from state.models import transitions
from state.models.finding import Finding
from state.models.flaky import LONGEST_COMMAND, LONGEST_SUMMARY, FlakyDiagnosis
from state.models.ledger import Ledger
from state.models.work import LaneResult, Spend
from triage.plan.handover import gets_draft
from triage.plan.planner import LaneOrder

_PAUSE_AFTER_TRANSIENT_FAILURE = timedelta(hours=12)
_MOST_ATTEMPTS_SHOWN = 12
_MOST_DIAGNOSES = 20
_REVISION_REASONS = {
    "review": "the review",
    "ci": "a CI failure on this branch",
    "conflict": "a conflict with the default branch",
}


def record_result(
    ledger: Ledger, order: LaneOrder, result: LaneResult, config: Config, now: datetime, *, hosted: bool
) -> Ledger:
    spent = result.cost or 0
    # An agent that was cut off did not say what it spent.
    if order.grant.is_set_aside and any(attempt.by_agent and attempt.cost is None for attempt in result.attempts):
        spent = max(spent, order.grant.dollars)

    def settled(spend: Spend) -> Spend:
        if result.abandoned:
            # What a dead job spent is unknown, so its reservation stands as spent. It only stops holding the finding.
            return spend.but(until=now)
        overshoot = max(spent - order.grant.dollars, 0)
        return spend.but(attempts=result.agent_attempts, dollars=spent, overshoot=overshoot, settled=True)

    spending = (settled(spend) if spend.id == order.reservation else spend for spend in ledger.spending)
    ledger = ledger.but(spending=tuple(spending))
    finding = ledger.finding(order.finding.id)
    if finding is None or finding.lane is None or finding.lane_name != order.finding.lane_name:
        return ledger
    finding = _with_result(finding, result, now)
    if finding.work.flaky_test and result.reproduction:
        ledger = _with_diagnosis(ledger, finding.work.flaky_test, result, now)

    assert finding.lane is not None
    if result.patch_base64 and finding.lane.finished and finding.state in ("awaiting-review", "stalled"):
        # Someone ran the failed jobs again, after the lane was handed over.
        reopened = transitions.apply(finding.with_lane(finished=False), "retried", now)
        return ledger.replacing(transitions.apply(reopened, "lane-started", now))
    is_only_a_diagnosis = finding.work.flaky_test and not result.patch_base64
    is_too_early = hosted and finding.work.go is None and _is_too_early(finding, result, config)
    if not finding.lane.head and (is_only_a_diagnosis or is_too_early):
        finding = transitions.apply(finding.but(lane=None), "lane-dropped", now)
    return ledger.replacing(finding)


def _with_diagnosis(ledger: Ledger, test: str, result: LaneResult, now: datetime) -> Ledger:
    # On Actions, the result comes from a job that ran the repository's code.
    command = redact(result.command) if result.command else ""
    summary = one_line(result.reproduction, LONGEST_SUMMARY)
    found = FlakyDiagnosis(
        test=test, at=now, summary=summary, command=command if len(command) <= LONGEST_COMMAND else ""
    )
    others = (each for each in ledger.diagnoses if each.test != test)
    return ledger.but(diagnoses=(*others, found)[-_MOST_DIAGNOSES:])


def _is_too_early(finding: Finding, result: LaneResult, config: Config) -> bool:
    """Tell whether to drop the lane until CI has shown more. One that may yet give a patch is kept."""
    if finding.problem is None or result.patch_base64:
        return False
    did_not_fail = result.reproduced in ("sometimes", "differs", "passes", "missing")
    if config.handover != "confirmed":
        return did_not_fail and finding.problem.times_seen < 2
    return (did_not_fail or result.stop == "done") and not gets_draft(finding, config, has_patch=False)


def _with_result(finding: Finding, result: LaneResult, now: datetime) -> Finding:
    work, earlier = finding.work, finding.work.result
    deferred = result.stop == "deferred"
    work = work.but(
        due=False,
        deferred=deferred,
        not_before=now + _PAUSE_AFTER_TRANSIENT_FAILURE if result.is_transient_failure else None,
        transient_failures=work.transient_failures + result.is_transient_failure,
        idle_attempts=work.idle_attempts if result.idle_attempts is None else result.idle_attempts,
    )
    attempts = (*(earlier.attempts if earlier else ()), *result.attempts)[-_MOST_ATTEMPTS_SHOWN:]
    if work.revision and not deferred:
        is_rewritten = is_after_cutting_again(work.revision)
        reason = "a force-push to the default branch" if is_rewritten else _REVISION_REASONS[work.revision.kind]
        if result.receipt:
            reply = f"Revised after {reason}. The new patch is **{result.receipt.verdict}**: see its receipt above."
        else:
            why = (result.attempts[-1].note if result.attempts else "") or result.note or result.reproduction
            reply = f"No revision came of {reason}, so the branch is as it was: {inline(why, 400)}"
        work = work.but(revision=None, revised_for=(*work.revised_for, work.revision.key), reply=reply)
    # A revision that failed leaves the draft's patch, and so its receipt.
    keeps_patch = finding.lane is not None and finding.lane.has_patch and not result.receipt
    shown = earlier if keeps_patch else result
    return finding.but(work=work.but(result=shown and shown.but(attempts=attempts)))


def after_publishing(finding: Finding, now: datetime) -> Finding:
    """Move a finding to its next state, once its lane is published."""
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    if lane.taken_over:
        return transitions.apply(finding, "claimed", now)
    if result and result.stop == "stalled" and not lane.has_patch:
        tried = ", ".join(f"{attempt.fixer}: {attempt.outcome}" for attempt in result.attempts[-5:])
        why = as_message(edit_keeping_positions(result.note, str.rstrip, "."))
        return transitions.apply(finding, "gave-up", now, why + Message(f" ({tried or 'nothing was tried'})"))
    return transitions.apply(finding, "handed-over", now)
