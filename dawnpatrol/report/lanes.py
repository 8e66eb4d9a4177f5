"""Each lane, and what the verifier saw in it."""

import shlex
from collections.abc import Iterator

from dawnpatrol.report.facts import Fact, LaneFacts, Tone
from dawnpatrol.report.findings import title_of
from dawnpatrol.report.records import StoredRecords
from lanes.publish.receipt_text import cost_text
from state.models.finding import Finding, Lane
from state.models.receipt import Check, Receipt
from state.models.work import LaneResult

MOST_LANES = 50
_MOST_OBJECTIONS = 8
_REPRODUCED = {
    "fails": "The failure was reproduced",
    "sometimes": "It failed only some of the time in the lane",
    "differs": "It failed differently in the lane",
    "passes": "It did not fail in the lane",
    "missing": "Its test was not found in the lane",
}


def lanes_in(records: StoredRecords) -> list[LaneFacts]:
    lanes = [(finding, finding.lane) for finding in records.ledger.live if finding.lane]
    return [_lane(records, finding, lane) for finding, lane in lanes[:MOST_LANES]]


def objection(records: StoredRecords, check: Check) -> str:
    place = f" ({check.path}{f':{check.line}' if check.line else ''})" if check.path else ""
    return records.own_words(check.detail or check.name).rstrip(".") + place


def _lane(records: StoredRecords, finding: Finding, lane: Lane) -> LaneFacts:
    result, diff_url = finding.work.result, _diff_url(records, lane) if lane.has_patch else None
    base = result.base[:12] if result else "HEAD"
    return LaneFacts(
        finding=finding.id,
        title=title_of(records, finding),
        branch=lane.branch,
        pr=lane.pr,
        url=records.link("pull", lane.pr),
        status=_status(lane),
        verdict=lane.verdict,
        receipt=tuple(_receipt(records, finding, lane)),
        attempts=tuple(f"{attempt.fixer}: {attempt.outcome}" for attempt in (result.attempts if result else ())),
        cost=cost_text(result) if result else "",
        log=_log(result) if result and records.with_logs else "",
        diff_url=diff_url,
        diff_command=shlex.join(["git", "diff", f"{base}...{lane.branch}"]) if lane.has_patch and not diff_url else "",
    )


def _diff_url(records: StoredRecords, lane: Lane) -> str | None:
    if lane.pr:
        return records.link("pull", f"{lane.pr}/files")
    return records.link("compare", lane.branch) if lane.pushed else None


def _status(lane: Lane) -> str:
    if lane.taken_over:
        return "taken over"
    if lane.pr:
        return lane.pr_state or "open"
    return "under way" if not lane.finished else "refused" if lane.pr_refused else "no draft"


def _receipt(records: StoredRecords, finding: Finding, lane: Lane) -> Iterator[Fact]:
    result = finding.work.result
    if result and result.reproduced in _REPRODUCED:
        yield Fact(text=_REPRODUCED[result.reproduced])
    elif lane.finished and not (result and result.receipt):
        yield Fact(text="No run of the failing check in this lane is on record", basis="not checked")
    if result and result.culprit:
        commit = result.culprit.commit
        text = f"Bisected to {commit[:7]}: {result.culprit.subject}"
        yield Fact(text=text, basis="inferred", url=records.link("commit", commit))
    if result and result.receipt:
        yield from _verification(records, result.receipt)
    elif lane.has_patch:
        yield Fact(text="Its receipt is not in the state; see the draft", basis="not checked")
    if lane.has_patch and lane.pushed:
        waits = ", and its CI waits for approval" if lane.ci == "awaits-approval" else ""
        yield Fact(text=f"The verifier does not run the CI jobs themselves{waits}", basis="not checked")
    if lane.taken_over:
        yield Fact(text="A person's commits on the branch", basis="not checked")


def _verification(records: StoredRecords, receipt: Receipt) -> Iterator[Fact]:
    for check in receipt.objections[:_MOST_OBJECTIONS]:
        tone: Tone = "quiet" if check.result == "unverified" else "warn"
        yield Fact(text=objection(records, check), basis="not checked" if tone == "quiet" else "inferred", tone=tone)
    yield from (Fact(text=objection(records, check), tone="quiet") for check in receipt.notes[:_MOST_OBJECTIONS])
    if receipt.before:
        yield Fact(text=f"On the base {receipt.base[:7]}: {records.own_words(receipt.before)}")
    if receipt.after:
        yield Fact(text=f"With the patch: {records.own_words(receipt.after)}")
    for when, tally in (("before", receipt.suite_before), ("after", receipt.suite_after)):
        if tally:
            yield Fact(text=f"Suite {when}: {tally.passed} passed, {tally.failed} failed, {tally.skipped} skipped")
    if not receipt.confined:
        yield Fact(text="It ran without a sandbox, so tampering with this receipt is possible", basis="not checked")


def _log(result: LaneResult) -> str:
    lines = [result.reproduction, result.note, *(f"{a.fixer}: {a.note}" for a in result.attempts if a.note)]
    if receipt := result.receipt:
        lines += [f"$ {command}" for command in receipt.commands]
        lines += [f"{check.name}: {check.code}" for check in receipt.checks if check.code]
    return "\n".join(filter(None, lines))
