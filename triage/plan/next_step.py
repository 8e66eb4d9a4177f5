"""What a run does with one finding: open a lane, work it again, resume it, or leave it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from state.config.project import Config
from state.models import transitions
from state.models.finding import Finding, Lane
from state.models.issue import Issue
from triage.plan import eligibility
from triage.plan.budget import Budget
from triage.plan.fixable import has_fixer
from triage.plan.handover import gets_draft

NO_ROOM = "waits for a free lane"


class Step(NamedTuple):
    finding: Finding
    action: Literal["open", "rework", "resume"] | None = None
    reason_to_wait: str = ""


def with_current_state(finding: Finding, claim: str | None, now: datetime) -> Finding:
    """Move a finding to the state that its claim and its lane call for."""
    if claim:
        claimed = transitions.apply(finding, "claimed", now, claim)
        return claimed.but(note=claim) if claimed.state == "claimed" and claimed.note != claim else claimed
    finding, lane = transitions.apply(finding, "released", now), finding.lane
    if lane is None:
        return transitions.apply(finding, "lane-dropped", now)
    if lane.finished and lane.pr_state == "closed" and finding.state == "inbox":
        return transitions.apply(finding, "closed-by-person", now, f"PR {lane.pr} is closed")
    return transitions.apply(finding, "handed-over" if lane.finished else "lane-started", now)


def for_inbox(finding: Finding, reason_to_wait: str, config: Config, *, has_room: bool) -> Step:
    """Open a lane, or say why the finding waits."""
    if reason_to_wait or not has_room:
        return Step(finding, None, reason_to_wait or NO_ROOM)
    return _opened(finding.but(work=finding.work.but(flaky_test="")), config)


def for_flaky_test(finding: Finding, test: str, config: Config) -> Step:
    """Open a lane of experiments. Each has the lane's caps afresh."""
    return _opened(finding.but(work=finding.work.next_round().but(flaky_test=test)), config)


def _opened(finding: Finding, config: Config) -> Step:
    return Step(finding.but(lane=Lane(branch=config.lane_prefix + finding.lane_name)), "open")


def for_lane(
    finding: Finding,
    trusted: Sequence[Issue],
    config: Config,
    budget: Budget,
    now: datetime,
    *,
    is_named: bool,
    may_start: bool,
) -> Step:
    """Resume or rework the lane of a finding that has left the inbox. `is_named` means by --finding."""
    if finding.state == "working":
        if finding.work.requested and may_start:
            return Step(finding.but(work=finding.work.next_round()), "rework")
        return Step(finding, "resume")
    lane = finding.lane
    if not (lane and lane.is_open and finding.state in ("awaiting-review", "stalled")):
        return Step(finding)
    again = None
    if may_start and (finding.problem or trusted):
        is_asked = finding.work.requested or (is_named and has_fixer(finding, config) and not lane.has_patch)
        if is_asked or eligibility.has_new_evidence(finding, trusted, config):
            again = finding.but(work=finding.work.next_round())
        elif eligibility.has_deferred_work(finding, config, now):
            again = finding
    if again and not budget.must_wait(again):
        return Step(again.with_lane(finished=False), "rework")
    if lane.held_back and gets_draft(finding, config, has_patch=False):
        return Step(finding, "resume")
    # Resuming brings a named lane's worktree to this machine, and tries a refused draft again.
    return Step(finding, "resume" if is_named or lane.pr_refused or lane.needs_description else None)


def started(finding: Finding, trusted: Sequence[Issue], config: Config, now: datetime) -> Finding:
    """Move a finding to `working`, and record the evidence that its lane starts from."""
    evidence = eligibility.evidence_digest(finding, trusted, config)
    # A bug with no failing check and no agent has nothing to reproduce and no one to fix it.
    due = finding.problem is not None or config.agent is not None
    finding = finding.but(work=finding.work.but(due=due, evidence=evidence, files_changed=False, requested=False))
    return transitions.apply(transitions.apply(finding, "retried", now), "lane-started", now)
