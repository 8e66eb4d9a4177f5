"""Apply to the findings what happened to their lanes and drafts, above all what people did with them."""

from datetime import timedelta

from state.models.finding import Finding, Lane
from triage.evidence import Evidence, LanePull
from triage.findings.finding_set import FindingSet
from triage.findings.recalled import recall

BOT_SNOOZE = timedelta(days=30)


def apply_feedback(findings: FindingSet, evidence: Evidence) -> None:
    """Note the reasons to work on a lane again: feedback on its draft, and changes to the files that it involved."""
    for finding in findings:
        if draft := evidence.feedback.get(finding.id):
            finding = finding.with_lane(ci=draft.ci, pr_updated_at=draft.pr_updated_at)
            finding = findings.put(finding.but(work=finding.work.but(revision=draft.revision)))
        if finding.id in evidence.files_changed:
            findings.put(finding.but(work=finding.work.but(files_changed=evidence.files_changed[finding.id])))


def recover_names(findings: FindingSet, evidence: Evidence) -> None:
    """Restore the ids that only the drafts' markers hold, before failures and issues take new ones."""
    for pull in sorted(evidence.pulls.values(), key=lambda pull: -pull.number):
        marker = pull.marker
        if marker.bundle and findings.named(marker.id):
            # The ledger knows better: they may have been split since.
            continue
        is_bundle = bool(marker.bundle) and not marker.closed_by_us
        recovered = Finding(id=marker.id, changed_at=findings.now, is_bundle=is_bundle)
        finding = findings.named(marker.id, *marker.aliases) or recovered
        findings.put(finding, [marker.id, *marker.aliases])


def track_pulls(findings: FindingSet, evidence: Evidence) -> None:
    for pull in sorted(evidence.pulls.values(), key=lambda pull: (pull.marker.episode, pull.number)):
        finding = findings.named(pull.marker.id)
        if finding and pull.marker.episode < finding.episode and _is_for_current_episode(finding, pull):
            # After a lost ledger, CI's history can show returns that were never counted as episodes.
            finding = findings.put(finding.but(episode=pull.marker.episode))
        if finding is None or pull.marker.episode < finding.episode or _is_superseded(findings, pull, evidence):
            continue
        if _changes_unresolved_lane(finding, pull):
            finding = findings.bring_back(finding)
        if not finding.is_live:
            if pull.marker.episode == finding.episode:
                continue
            finding = findings.apply_event(finding.but(problem=None), "returned")
        if finding.lane and finding.lane.pr not in (None, pull.number) and pull.marker.episode == finding.episode:
            continue
        if finding.lane is None or finding.lane.pr != pull.number:
            finding = _lane_from_marker(findings, finding, pull)
        if finding.lane:
            _follow_pull(findings, finding, pull)


def track_lanes(findings: FindingSet, evidence: Evidence) -> None:
    """Follow ended snoozes, deleted or merged pull requests, and branches that have no pull request."""
    for finding in findings:
        if finding.snoozed_until and finding.snoozed_until <= findings.now:
            awake = findings.apply_event(finding, "snooze-over")
            if awake.lane and awake.lane.pr_state == "closed" and not awake.lane.taken_over:
                findings.apply_event(awake.with_lane(finished=False), "lane-started", "its snooze is over")
        elif finding.lane and finding.lane.pr in evidence.missing_pulls:
            note = f"PR {finding.lane.pr} was deleted"
            findings.apply_event(finding.with_lane(pr_state="closed"), "closed-by-person", note)
        elif finding.lane and finding.lane.pr_state == "merged":
            _after_merge(findings, finding)
        elif finding.lane and finding.lane.pr is None and finding.lane.finished:
            _follow_branch(findings, finding, evidence)


def drop_marker_only(findings: FindingSet) -> bool:
    """Remove the findings known only from a marker, which have nothing to show yet. True if there were any."""
    marker_only = [f for f in findings if f.is_live and not (f.title or f.problem or f.links)]
    for finding in marker_only:
        findings.remove(finding)
    return bool(marker_only)


def _is_for_current_episode(finding: Finding, pull: LanePull) -> bool:
    """Say whether it was opened since the failure last returned, while the ledger knows of no lane at all."""
    if not finding.is_live or finding.lane or finding.earlier_pr or pull.marker.closed_by_us:
        return False
    return finding.problem is not None and pull.opened_at is not None and pull.opened_at > finding.problem.since


def _changes_unresolved_lane(finding: Finding, pull: LanePull) -> bool:
    if finding.unresolved is None:
        return False
    lane = finding.unresolved.lane
    return pull.state != lane.pr_state if pull.number == lane.pr else pull.marker.episode > finding.episode


def _is_superseded(findings: FindingSet, pull: LanePull, evidence: Evidence) -> bool:
    """Say whether a finished draft has a later one under another name, whose episodes were counted apart."""
    if not (pull.marker.closed_by_us or pull.state == "merged") or not (finding := findings.named(pull.marker.id)):
        return False
    drafts = {other.number: other.marker.id for other in evidence.pulls.values() if other.marker.id in finding.names}
    if finding.lane and finding.lane.pr:
        drafts.setdefault(finding.lane.pr, finding.id)
    return any(number > pull.number and name != pull.marker.id for number, name in drafts.items())


def _lane_from_marker(findings: FindingSet, finding: Finding, pull: LanePull) -> Finding:
    """Take in a pull request that the ledger lacks, because it was lost or a run died before saving."""
    marker = pull.marker
    if marker.episode > finding.episode:
        earlier = finding.lane.pr if finding.lane else finding.earlier_pr
        later = finding.but(episode=marker.episode, lane=None, earlier_pr=earlier)
        finding = findings.apply_event(later, "later-episode")
    if pull.state != "open" and marker.closed_by_us:
        goes_on = bool(finding.problem or finding.links)
        finding = finding.but(episode=marker.episode + goes_on, earlier_pr=pull.number, lane=None, recalled=None)
        return findings.put(finding) if goes_on else findings.apply_event(finding, "vanished", "it is no longer seen")
    lane = Lane(
        branch=pull.branch,
        head=marker.head or (finding.lane.head if finding.lane else None),
        has_patch=marker.patch,
        verdict=marker.verdict,
        pushed=True,
        # A lane that the ledger shows as under way may still lack its labels and reviewers.
        finished=finding.lane is None or finding.lane.finished,
        pr=pull.number,
        pr_opened_at=pull.opened_at,
    )
    was_red = finding.problem or not all(name.isdigit() for name in (marker.id, *marker.aliases))
    finding = findings.put(finding.but(lane=lane, recalled=recall(pull, findings) if was_red else None))
    if marker.stalled and lane.finished:
        return findings.apply_event(finding, "gave-up", "its attempts were used up")
    return finding


def _follow_pull(findings: FindingSet, finding: Finding, pull: LanePull) -> None:
    assert finding.lane is not None
    before = finding.lane.pr_state
    # A run that died between its push and its edit leaves a head that the marker lacks. Publishing checks the seal.
    is_foreign = finding.lane.finished and pull.head not in (pull.marker.head, finding.lane.head)
    taken_over = finding.lane.taken_over or is_foreign
    if pull.head == pull.marker.head != finding.lane.head:
        finding = finding.with_lane(head=pull.head, has_patch=pull.marker.patch, verdict=pull.marker.verdict)
    finding = findings.put(finding.with_lane(pr_state=pull.state, pr_closed_at=pull.closed_at, taken_over=taken_over))
    if pull.state == "open" and before == "closed":
        findings.apply_event(finding, "reopened")
    elif pull.state == "merged" and before != "merged":
        finding = findings.apply_event(findings.apply_event(finding, "reopened"), "released")
        findings.put(finding.with_lane(finished=True, merged_as=pull.merged_as))
    elif pull.state == "closed" and before != "closed":
        finding = finding.with_lane(finished=True)
        if pull.marker.closed_by_us:
            # Another run saw the failure gone and closed it; since it is here, it has returned.
            ended = findings.end(finding, "gone", "the failure was seen gone")
            findings.put(findings.bring_back(ended).but(problem=finding.problem))
        elif pull.closed_by_bot:
            until = (pull.closed_at or findings.now) + BOT_SNOOZE
            note = f"{pull.closed_by} closed PR {pull.number}; snoozed until {until:%Y-%m-%d}"
            findings.put(findings.apply_event(finding, "closed-by-bot", note).but(snoozed_until=until))
        else:
            note = f"{pull.closed_by or 'someone'} closed PR {pull.number} unmerged; reopen it to lift the veto"
            findings.apply_event(finding, "closed-by-person", note)


def _follow_branch(findings: FindingSet, finding: Finding, evidence: Evidence) -> None:
    """Notice that someone pushed to, or deleted, the branch of a lane with no pull request."""
    assert finding.lane is not None
    head = evidence.lane_heads.get(finding.lane.branch)
    if head and head != finding.lane.head:
        findings.put(finding.with_lane(taken_over=True, pr_refused=""))
    elif head is None and (finding.lane.head is None or not evidence.hosted):
        # Someone deleted it. With GitHub, a lane that was never pushed is absent from every fresh clone.
        findings.put(finding.but(lane=None))


def _after_merge(findings: FindingSet, finding: Finding) -> None:
    """Stall a finding that still fails after its pull request was merged."""
    assert finding.lane is not None
    lane, red = finding.lane, finding.problem.red if finding.problem else ()
    failures = [outcome.at for outcome in finding.ci_outcomes if outcome.result == "failed"]
    ran_since = bool(red and failures and lane.pr_closed_at and max(failures) > lane.pr_closed_at)
    if ran_since or any(job.commit and job.commit == lane.merged_as for job in red):
        findings.apply_event(finding, "gave-up", f"PR {finding.lane.pr} was merged, and it still fails")
