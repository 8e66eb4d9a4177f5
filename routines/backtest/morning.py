"""Replay one morning. Triage's own steps read, plan and post; only the lanes and git are left out."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from gateways.clock import Deadline
from gateways.git import Git, Repository
from gateways.hosting import Hosting
from gateways.remote import Remote
from lanes.publish.commit_message import hand_over_subject
from lanes.publish.drafts import close_draft
from lanes.publish.propose import Proposal, propose
from routines.backtest.past_ci import PastCi
from routines.backtest.past_github import PastGitHub
from routines.backtest.unsent_posts import Post, UnsentPosts
from routines.core.workspace import Workspace
from routines.patrol import apply_plan
from routines.patrol.inbox import InboxUpdate
from routines.patrol.outcome import Effects, Outcome
from routines.patrol.read_and_plan import InputFiles, choose_sources, read_and_plan
from routines.patrol.starting_state import StartingState
from state.config.project import Config
from state.models.finding import Finding, Lane
from state.models.ledger import LaneToClean
from state.models.run_record import TRIAGE, RunRecord, TriageStatus, new_run_id
from state.models.triage_state import TriageState
from state.models.work import LaneResult
from state.store.commit import StateCommit
from state.store.triage_store import StoredTriage
from triage.plan.handover import gets_draft
from triage.plan.notify import unannounced
from triage.plan.peers import in_groups
from triage.plan.planner import LaneOrder, PlanLimits, explain_again

_NO_COMMIT = "0" * 40
_NOTHING_REPRODUCED = LaneResult(base=_NO_COMMIT, reproduction="A backtest runs no lane.")


@dataclass(frozen=True)
class Morning:
    at: datetime
    status: TriageStatus
    state: TriageState
    """As the morning left it."""
    posts: tuple[Post, ...]
    news: frozenset[str]
    """The episodes that a post on the inbox is about, by their lanes' names."""
    lanes: int
    """Those that would have been worked."""
    lane_groups: int
    """Lanes that may have one cause share their jobs."""
    requests: int
    troubles: tuple[str, ...]

    @property
    def jobs(self) -> int:
        """Count the workflow's jobs: `plan`, and with lanes a `work` and a `verify` for each group, and `publish`."""
        return 2 + 2 * self.lane_groups if self.lanes else 1


def replay_morning(ci: PastCi, posts: UnsentPosts, config: Config, before: TriageState, deadline: Deadline) -> Morning:
    now, branch, known_posts = ci.now, ci.reader.branch, len(posts.posts)
    github = PastGitHub(ci, posts, deadline)
    if not before.ledger.default_branch:
        github.describe()  # A first morning asks for the default branch, and the request counts.
    workspace = Workspace(Path(), None, config, github, deadline)
    hosting = Hosting(github, Remote(_no_clone(), github.address), workspace.guard(branch))
    start = StartingState(
        StoredTriage(StateCommit(), before),
        branch,
        lane_heads=dict(posts.branches),
        default_head=ci.reader.head_at(now),
    )
    record = RunRecord(run_id=new_run_id(now), routine=TRIAGE, started_at=now)
    limits = PlanLimits(config.max_lanes, config.max_cost, config.max_duration, record.run_id)
    sources = choose_sources(workspace, start, InputFiles())
    evidence, plan = read_and_plan(workspace, start, before, sources, limits, now)
    outcome = Outcome(record, False, before.ledger, plan=plan, sources=tuple(evidence.sources), paused=evidence.paused)

    state, closing = TriageState(plan.ledger, evidence.issues), Effects()
    if outcome.has_read_everything:
        state, closing = apply_plan.close_lanes(state, partial(_close_without_git, hosting, posts))
    due = [order for order in plan.orders if order.finding.work.due]
    results = {order.finding.id: _NOTHING_REPRODUCED for order in due}
    ledger, working = apply_plan.record_results(state.ledger, due, results, config, now, hosted=True)
    publish = partial(_publish_without_git, hosting, posts, config)
    ledger, publishing = apply_plan.publish_lanes(hosting, ledger, plan.orders, publish, now)
    if plan.orders:
        ledger = explain_again(ledger, evidence.issues, config, now)
    news = frozenset(notice.finding.lane_name for notice in unannounced(ledger, config))
    inbox = InboxUpdate(hosting, config, ledger, outcome.troubles, evidence.inboxes)
    if inbox.is_due and not outcome.paused:
        ledger = inbox.carry_out()

    state = TriageState(ledger, evidence.issues)
    for thread in github.commented_on:
        state = state.with_own_comment(thread)
    outcome = replace(outcome, state=state, effects=closing + working + publishing)
    return Morning(
        at=now,
        status=outcome.status,
        state=state,
        posts=tuple(posts.posts[known_posts:]),
        news=news,
        lanes=len(due),
        lane_groups=len(in_groups(due, config)),
        requests=github.requests_made,
        troubles=tuple(outcome.troubles),
    )


def _close_without_git(hosting: Hosting, posts: UnsentPosts, ended: LaneToClean) -> Lane:
    posts.branches.pop(ended.lane.branch, None)
    return close_draft(hosting, ended, hosting.github.get(f"/pulls/{ended.lane.pr}")) if ended.lane.pr else ended.lane


def _publish_without_git(hosting: Hosting, posts: UnsentPosts, config: Config, order: LaneOrder) -> Finding:
    finding = order.finding
    assert finding.lane is not None
    if is_pushed := gets_draft(finding, config, has_patch=False):
        posts.branches[finding.lane.branch] = _NO_COMMIT
    return propose(hosting, config, order, Proposal(_NO_COMMIT, hand_over_subject(finding), is_pushed))[0]


def _no_clone() -> Repository:
    """Stand in for the clone that `Hosting` asks for. Its git has no time left, so it can run no command."""
    return Repository(Git(Path(), Deadline(0)), Path(), Path(), shallow=True)
