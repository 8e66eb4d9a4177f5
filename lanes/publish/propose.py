"""Put a lane's commit before people, as a draft. This part of publishing needs no clone."""

from collections.abc import Sequence
from typing import NamedTuple

from gateways.hosting import Hosting
from lanes.core.commits import ChangedFile
from lanes.publish import brief
from lanes.publish.drafts import open_draft
from lanes.publish.notices import notify_once
from state.config.project import Config
from state.models.finding import Finding, Lane
from state.models.receipt import Verdict
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

_PATCH_DROPPED = (
    "The default branch was force-pushed, and this draft's patch does not apply to its new head, so the patch was "
    "dropped. It was in commit {commit}."
)


class Proposal(NamedTuple):
    """Our commit on a lane's branch."""

    commit: str
    title: str
    is_pushed: bool
    has_patch: bool = False
    files: Sequence[ChangedFile] = ()
    was_cut_again: bool = False


def propose(hosting: Hosting | None, config: Config, order: LaneOrder, proposal: Proposal) -> tuple[Finding, str]:
    """Open or update the draft of a pushed lane. Return the finding with its lane finished, and the description."""
    finding, has_patch, is_pushed = order.finding, proposal.has_patch, proposal.is_pushed
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    finding = finding.with_lane(
        head=proposal.commit,
        has_patch=has_patch,
        verdict=_verdict(lane, result) if has_patch else None,
        pushed=is_pushed,
        held_back=hosting is not None and not is_pushed,
        ci=lane.ci if proposal.commit == lane.head else None,
    )
    # An App's token looks like a workflow's, but its owner lists the App under `bots`.
    awaits = is_pushed and hosting is not None and hosting.github.address.token.startswith("ghs_") and not config.bots
    web_url = hosting.web_url if hosting else None
    text = brief.describe(order.but(finding=finding), config, web_url, proposal.files, ci_awaits_approval=awaits)
    if hosting and is_pushed:
        # A description that still holds is left alone.
        has_news = bool(result and result.patch_base64) or not (has_patch or lane.finished) or lane.needs_description
        opened = open_draft(hosting, config, finding, proposal.title, text, has_news=has_news)
        finding = finding.but(lane=opened)
        if opened.pr and lane.has_patch and not has_patch and proposal.was_cut_again:
            notify_once(hosting, opened.pr, {f"patch-dropped:{lane.head}": _PATCH_DROPPED.format(commit=lane.head)}, "")
        if opened.pr and finding.work.reply:
            notify_once(hosting, opened.pr, {finding.work.revised_for[-1]: finding.work.reply}, "")
    work = finding.work.but(reply="", result=result and result.but(patch_base64=""))
    return finding.with_lane(finished=True, needs_description=False).but(work=work), text


def _verdict(lane: Lane, result: LaneResult | None) -> Verdict:
    if result and result.receipt:
        return result.receipt.verdict
    # A patch that moved to another base is not proven there.
    if result and result.patch_base64 and lane.verdict == "proven":
        return "unverified"
    return lane.verdict or "unverified"
