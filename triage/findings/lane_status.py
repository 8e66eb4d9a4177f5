"""What people did with our pull requests, as changes to the findings. People outrank us."""

from datetime import timedelta

from state.models.finding import Finding, Lane
from triage.evidence import Evidence, LanePull
from triage.findings.finding_set import FindingSet

BOT_SNOOZE = timedelta(days=30)


def apply_feedback(board: FindingSet, evidence: Evidence) -> None:
    """Note the reasons to work on a lane again: feedback on its draft, and changes to the files that it involved."""
    for finding in board:
        if draft := evidence.feedback.get(finding.id):
            finding = finding.with_lane(ci=draft.ci, pr_updated_at=draft.pr_updated_at)
            finding = board.put(finding.but(work=finding.work.but(revision=draft.revision)))
        if finding.id in evidence.files_changed:
            board.put(finding.but(work=finding.work.but(files_changed=evidence.files_changed[finding.id])))


def recover_names(board: FindingSet, evidence: Evidence) -> None:
    """Give back the ids that only the markers remember, before failures and issues take new ones."""
    for pull in sorted(evidence.pulls.values(), key=lambda pull: -pull.number):
        marker = pull.marker
        finding = board.named(marker.id, *marker.aliases) or Finding(id=marker.id, changed_at=board.now)
        board.put(finding, [marker.id, *marker.aliases])


def track_pulls(board: FindingSet, evidence: Evidence) -> None:
    for pull in sorted(evidence.pulls.values(), key=lambda pull: (pull.marker.episode, pull.number)):
        finding = board.named(pull.marker.id)
        if finding and pull.marker.episode < finding.episode and _is_for_this_breakage(finding, pull):
            # After a lost ledger, CI's history can show returns that were never counted as episodes.
            finding = board.put(finding.but(episode=pull.marker.episode))
        if finding is None or pull.marker.episode < finding.episode or _is_superseded(board, pull, evidence):
            continue
        if not finding.is_live:
            if pull.marker.episode == finding.episode:
                continue
            finding = board.happen(finding.but(problem=None), "returned")
        if finding.lane and finding.lane.pr not in (None, pull.number) and pull.marker.episode == finding.episode:
            continue
        if finding.lane is None or finding.lane.pr != pull.number:
            finding = _adopt(board, finding, pull, blind=evidence.degraded)
        if finding.lane:
            _follow(board, finding, pull)


def track_lanes(board: FindingSet, evidence: Evidence) -> None:
    """What no reply about a pull request shows: deletions, bare branches, and the passing of time."""
    for finding in board:
        if finding.snoozed_until and finding.snoozed_until <= board.now:
            awake = board.happen(finding, "snooze-over")
            if awake.lane and awake.lane.pr_state == "closed" and not awake.lane.taken_over:
                board.happen(awake.with_lane(finished=False), "lane-started", "its snooze is over")
        elif finding.lane and finding.lane.pr in evidence.missing_pulls:
            note = f"PR {finding.lane.pr} was deleted"
            board.happen(finding.with_lane(pr_state="closed"), "closed-by-person", note)
        elif finding.lane and finding.lane.pr_state == "merged":
            _after_merge(board, finding)
        elif finding.lane and finding.lane.pr is None and finding.lane.finished:
            _follow_branch(board, finding, evidence)


def drop_blanks(board: FindingSet) -> bool:
    """Findings that only a marker knows cannot be shown until their source can be read. True if there were any."""
    blanks = [f for f in board if f.is_live and not (f.title or f.problem or f.links)]
    for finding in blanks:
        board.remove(finding)
    return bool(blanks)


def _is_for_this_breakage(finding: Finding, pull: LanePull) -> bool:
    """It was opened since the failure last returned, and the ledger knows of no lane, present or past."""
    if not finding.is_live or finding.lane or finding.earlier_pr or pull.marker.closed_by_us:
        return False
    return finding.problem is not None and pull.opened_at is not None and pull.opened_at > finding.problem.since


def _is_superseded(board: FindingSet, pull: LanePull, evidence: Evidence) -> bool:
    """A finished draft of a finding that has a later one under another name, whose episodes were counted apart."""
    if not (pull.marker.closed_by_us or pull.state == "merged") or not (finding := board.named(pull.marker.id)):
        return False
    drafts = {other.number: other.marker.id for other in evidence.pulls.values() if other.marker.id in finding.names}
    if finding.lane and finding.lane.pr:
        drafts.setdefault(finding.lane.pr, finding.id)
    return any(number > pull.number and name != pull.marker.id for number, name in drafts.items())


def _adopt(board: FindingSet, finding: Finding, pull: LanePull, *, blind: bool) -> Finding:
    """A pull request that the ledger does not know: it was lost, or a run died before it could save."""
    marker = pull.marker
    if marker.episode > finding.episode:
        earlier = finding.lane.pr if finding.lane else finding.earlier_pr
        finding = finding.but(episode=marker.episode, lane=None, earlier_pr=earlier, state="inbox", note="")
    last_green = finding.problem.last_green_at if finding.problem else None
    green_since = last_green is not None and pull.closed_at is not None and last_green > pull.closed_at
    was_red = not all(name.isdigit() for name in (marker.id, *marker.aliases))
    if pull.state != "open" and (marker.closed_by_us or green_since or (was_red and not finding.problem and not blind)):
        goes_on = bool(finding.problem or finding.links)
        finding = finding.but(episode=marker.episode + goes_on, earlier_pr=pull.number, lane=None)
        return board.put(finding) if goes_on else board.happen(finding, "vanished", "it is no longer seen")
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
    finding = board.put(finding.but(lane=lane))
    return (
        board.happen(finding, "gave-up", "its attempts were used up") if marker.stalled and lane.finished else finding
    )


def _follow(board: FindingSet, finding: Finding, pull: LanePull) -> None:
    assert finding.lane is not None
    before = finding.lane.pr_state
    # A run that died between its push and its edit leaves a head that the marker lacks. Publishing checks the seal.
    is_foreign = finding.lane.finished and pull.head not in (pull.marker.head, finding.lane.head)
    taken_over = finding.lane.taken_over or is_foreign
    if pull.head == pull.marker.head != finding.lane.head:
        finding = finding.with_lane(head=pull.head, has_patch=pull.marker.patch, verdict=pull.marker.verdict)
    finding = board.put(finding.with_lane(pr_state=pull.state, pr_closed_at=pull.closed_at, taken_over=taken_over))
    if pull.state == "open" and before == "closed":
        board.happen(finding, "reopened")
    elif pull.state == "merged" and before != "merged":
        finding = board.happen(board.happen(finding, "reopened"), "released")
        board.put(finding.with_lane(finished=True, merged_as=pull.merged_as))
    elif pull.state == "closed" and before != "closed":
        finding = finding.with_lane(finished=True)
        if pull.marker.closed_by_us:
            # Another run saw the failure gone and closed it; since it is here, it has returned.
            ended = board.end(finding, "gone", "the failure was seen gone")
            board.put(board.begin_again(ended).but(problem=finding.problem))
        elif pull.closed_by_bot:
            until = (pull.closed_at or board.now) + BOT_SNOOZE
            note = f"{pull.closed_by} closed PR {pull.number}; snoozed until {until:%Y-%m-%d}"
            board.put(board.happen(finding, "closed-by-bot", note).but(snoozed_until=until))
        else:
            note = f"{pull.closed_by or 'someone'} closed PR {pull.number} unmerged; reopen it to lift the veto"
            board.happen(finding, "closed-by-person", note)


def _follow_branch(board: FindingSet, finding: Finding, evidence: Evidence) -> None:
    """A lane with no pull request has only its branch to show that someone took it."""
    assert finding.lane is not None
    head = evidence.lane_heads.get(finding.lane.branch)
    if head and head != finding.lane.head:
        board.put(finding.with_lane(taken_over=True, pr_refused=""))
    elif head is None and (finding.lane.head is None or not evidence.hosted):
        # Someone deleted it. With GitHub, a lane that was never pushed is absent from every fresh clone.
        board.put(finding.but(lane=None))


def _after_merge(board: FindingSet, finding: Finding) -> None:
    assert finding.lane is not None
    lane, red = finding.lane, finding.problem.red if finding.problem else ()
    failures = [trial.at for trial in finding.trials if trial.result == "failed"]
    ran_since = bool(red and failures and lane.pr_closed_at and max(failures) > lane.pr_closed_at)
    if ran_since or any(seen.commit and seen.commit == lane.merged_as for seen in red):
        board.happen(finding, "gave-up", f"PR {finding.lane.pr} was merged, and it still fails")
