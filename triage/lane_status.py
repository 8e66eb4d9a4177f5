"""What people did with our pull requests, as changes to the findings. People outrank us."""

from datetime import timedelta

from state.finding import Finding, Lane
from triage.board import Board
from triage.snapshot import LanePull, Snapshot

BOT_SNOOZE = timedelta(days=30)


def recover_names(board: Board, snapshot: Snapshot) -> None:
    """Give back the ids that only the markers remember, before failures and issues take new ones."""
    for pull in sorted(snapshot.pulls.values(), key=lambda pull: -pull.number):
        marker = pull.marker
        finding = board.named(marker.id, *marker.aliases) or Finding(id=marker.id, changed_at=board.now)
        board.put(finding, [marker.id, *marker.aliases])


def track_pulls(board: Board, snapshot: Snapshot) -> None:
    for pull in sorted(snapshot.pulls.values(), key=lambda pull: (pull.marker.episode, pull.number)):
        finding = board.named(pull.marker.id)
        if finding is None or not finding.is_live or pull.marker.episode < finding.episode:
            continue
        if finding.lane and finding.lane.pr not in (None, pull.number) and pull.marker.episode == finding.episode:
            continue
        if finding.lane is None or finding.lane.pr != pull.number:
            finding = _adopt(board, finding, pull)
        if finding.lane:
            _follow(board, finding, pull)
    for finding in board:
        if finding.lane and finding.lane.pr in snapshot.missing_pulls:
            note = f"PR {finding.lane.pr} was deleted"
            board.happen(finding.with_lane(pr_state="closed"), "closed-by-person", note)
        elif finding.lane and finding.lane.pr_state == "merged":
            _after_merge(board, finding)
        elif finding.lane and finding.lane.pr is None and finding.lane.finished:
            _follow_branch(board, finding, snapshot.lane_heads.get(finding.lane.branch))
        elif finding.snoozed_until and finding.snoozed_until <= board.now:
            awake = board.happen(finding, "snooze-over")
            if awake.lane and not awake.lane.taken_over:
                board.happen(awake.with_lane(finished=False), "lane-started", "its snooze is over")


def _adopt(board: Board, finding: Finding, pull: LanePull) -> Finding:
    """A pull request that the ledger does not know: it was lost, or a run died before it could save."""
    marker = pull.marker
    if marker.episode > finding.episode:
        earlier = finding.lane.pr if finding.lane else finding.earlier_pr
        finding = finding.but(episode=marker.episode, lane=None, earlier_pr=earlier, state="inbox", note="")
    last_green = finding.problem.last_green_at if finding.problem else None
    green_since = last_green is not None and pull.closed_at is not None and last_green > pull.closed_at
    if pull.state != "open" and (marker.closed_by_us or green_since):
        return board.put(finding.but(episode=marker.episode + 1, earlier_pr=pull.number, lane=None))
    lane = Lane(
        branch=pull.branch,
        head=marker.head or None,
        has_patch=marker.patch,
        verdict=marker.verdict,
        pushed=True,
        # A lane that the ledger shows as under way may still lack its labels and reviewers.
        finished=finding.lane is None or finding.lane.finished,
        pr=pull.number,
    )
    return board.put(finding.but(lane=lane))


def _follow(board: Board, finding: Finding, pull: LanePull) -> None:
    assert finding.lane is not None
    before = finding.lane.pr_state
    taken_over = finding.lane.taken_over or pull.head not in (pull.marker.head, finding.lane.head)
    if not taken_over:
        finding = finding.with_lane(head=pull.head)
    finding = board.put(finding.with_lane(pr_state=pull.state, pr_closed_at=pull.closed_at, taken_over=taken_over))
    if pull.state == "open":
        board.happen(finding, "reopened")
    elif pull.state == "merged" and before != "merged":
        finding = board.happen(board.happen(finding, "reopened"), "released")
        board.put(finding.with_lane(finished=True, times_seen_at_merge=finding.problem and finding.problem.times_seen))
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


def _follow_branch(board: Board, finding: Finding, head: str | None) -> None:
    """A lane with no pull request has only its branch to show that someone took it."""
    assert finding.lane is not None
    if head and head != finding.lane.head:
        board.put(finding.with_lane(taken_over=True, pr_refused=""))
    elif head is None and finding.lane.head is None:
        # Someone's own branch had the lane's name, and is gone now.
        board.put(finding.but(lane=None))


def _after_merge(board: Board, finding: Finding) -> None:
    assert finding.lane is not None
    problem, seen_at_merge = finding.problem, finding.lane.times_seen_at_merge
    if problem and problem.red and seen_at_merge is not None and problem.times_seen > seen_at_merge:
        board.happen(finding, "gave-up", f"PR {finding.lane.pr} was merged, and it still fails")
