"""Read the sources, update the findings and make the plan. Nothing is written."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gateways.errors import UsageError
from gateways.github import GitHub
from gateways.ref_names import colliding, collision_error
from routines.core.pause import is_paused_by_variable
from routines.core.workspace import Workspace
from routines.patrol.starting_state import StartingState
from state.config.project import Config
from state.models.triage_state import TriageState
from triage.evidence import Evidence, IssuesRead, SourceResult, assemble
from triage.findings.changes import Comparison, NewFailure, new_failures, with_comparisons
from triage.findings.recalled import needing_past_runs
from triage.findings.steering import answer_pause_or_resume
from triage.findings.update import update_findings, watched_issues
from triage.plan.fixable import has_built_in_fixer
from triage.plan.peers import with_peers, works_on_a_failure
from triage.plan.planner import Plan, PlanLimits, make_plan
from triage.sources import Source, read_source
from triage.sources.comments import read_comments
from triage.sources.people import read_permissions
from triage.sources.pulls import LanePulls
from triage.sources.tracker import Tracker
from triage.sources.writer_pulls import WriterPullsRead, read_writer_pulls

if TYPE_CHECKING:
    from triage.sources.feedback import Feedback
    from triage.sources.past_runs import PastRuns

log = logging.getLogger(__name__)

_MOST_LOOKUP_ROUNDS = 8


@dataclass(frozen=True)
class InputFiles:
    ci_files: Sequence[Path] = ()
    issues_file: Path | None = None


@dataclass(frozen=True)
class Sources:
    """What a pass reads, in that order. Files come early, so that a bad one stops the run before any test."""

    tracker: Tracker | None
    """Followed by the comments."""
    files: Sequence[Source]
    pulls: LanePulls | None
    ci: Sequence[Source]
    feedback: "Feedback | None" = None
    involved_files: Source | None = None
    past_runs: "PastRuns | None" = None
    """Read only for drafts that the ledger lacks."""


def choose_sources(workspace: Workspace, start: StartingState, inputs: InputFiles) -> Sources:
    """Choose the sources from the config and the command line. Most are imported only if used."""
    config, github, branch = workspace.config, workspace.github, start.default_branch
    issues_file = inputs.issues_file or (workspace.root / config.issues if config.issues and not github else None)
    files: list[Source] = []
    ci: list[Source] = []
    past_runs = None
    if issues_file:
        from triage.sources.issue_file import IssueFile

        files.append(IssueFile(issues_file))
    if inputs.ci_files:
        from triage.sources.ci_file import CiFiles

        files.append(CiFiles(inputs.ci_files, config.patterns))
    elif github:
        from triage.sources.actions import Actions
        from triage.sources.checks import CheckRuns, Statuses
        from triage.sources.past_runs import PastRuns

        past_runs = PastRuns(github, config, branch)
        ci = [
            Actions(github, config, branch, start.default_head),
            CheckRuns(github, config, branch),
            Statuses(github, config, branch),
        ]
    elif workspace.repository:
        from triage.sources.local_tests import LocalTests
        from triage.test_command import local_test_command

        if command := config.test or local_test_command(workspace.root):
            ci = [LocalTests(workspace.repository, command, branch, config.patterns)]
    if not files and not ci:
        if not workspace.repository:
            remedy = "Run it in your project's clone, or pass --ci, --issues or --repo."
            raise UsageError("There is nothing to read: this folder is not in a git repository", remedy)
        remedy = (
            "Run `dawnpatrol init`, which guesses the test command, or set `test` or `issues` in "
            ".github/dawnpatrol.yml. Or pass --ci, --issues or --repo."
        )
        raise UsageError("There is nothing to read: no GitHub repository, no pytest tests and no files", remedy)
    tracker = Tracker(github, config) if github and not issues_file else None
    pulls = LanePulls(github, workspace.guard(branch), start.lane_heads, start.default_head) if github else None
    sources = Sources(tracker, files, pulls, ci, past_runs=past_runs)
    can_fix = config.has_fixer or any(f.lane and has_built_in_fixer(f) for f in start.stored.state.ledger.live)
    if can_fix and github:
        from triage.sources.feedback import Feedback

        sources = replace(sources, feedback=Feedback(github, config))
    if can_fix and workspace.repository:
        from triage.sources.involved_files import InvolvedFiles

        repo = workspace.repo_context(branch)
        sources = replace(sources, involved_files=InvolvedFiles(repo.repository.git, repo.base))
    return sources


def read_and_plan(
    workspace: Workspace, start: StartingState, stored: TriageState, sources: Sources, limits: PlanLimits, now: datetime
) -> tuple[Evidence, Plan]:
    """Read and plan. Permissions and earlier drafts are looked up only where the plan depends on them."""
    config, github = workspace.config, workspace.github
    if github:
        ledger = stored.ledger.but(default_branch=start.default_branch, remote_head=start.remote_head)
        stored = replace(stored, ledger=ledger)
    evidence_from = partial(assemble, stored, now=now, lane_heads=start.lane_heads, hosted=github is not None)

    paused_by_variable = is_paused_by_variable()
    # These come first, because only they can bring a `resume`.
    tracker = None if paused_by_variable else sources.tracker
    reads = _read_issues_and_comments(tracker, stored, now) if tracker else []
    evidence = evidence_from(reads)
    if paused_by_variable or evidence.ledger.paused:
        # Only the commands are kept. The cursors stay, so that nothing from the pause is missed.
        commands = tuple(map(answer_pause_or_resume, evidence.ledger.commands))
        return replace(evidence, paused=True, issues=stored.issues), Plan(ledger=stored.ledger.but(commands=commands))
    reads += _read_the_rest(sources, stored, now, next((read for read in reads if isinstance(read, IssuesRead)), None))
    for name, given_by in (("issues", {"issues"}), ("tests", {"tests", "ci", "actions"})):
        if not any(read.source in given_by for read in reads):
            reads.append(SourceResult(name, "none is configured", "skipped"))

    evidence = evidence_from(reads)
    issues = watched_issues(evidence.issues, config)
    updated = update_findings(evidence, config)
    comparisons = _compare_logs(github, config, list(new_failures(updated, evidence)))
    looked_up: set[str] = set()
    has_past_runs = False
    for round_number in range(_MOST_LOOKUP_ROUNDS + 1):
        if sources.past_runs and not has_past_runs and (recalled := needing_past_runs(updated, evidence)):
            past_runs, has_past_runs = sources.past_runs, True
            reads.append(read_source(past_runs.name, partial(past_runs.read, updated.actions, recalled, now)))
            evidence = evidence_from(reads)
            updated = update_findings(evidence, config)
        # Without our pull requests or people's permissions and comments, a veto, claim or pause could go unseen.
        unread = any(map(evidence.failed, ("pulls", "past runs", "permissions", "comments")))
        blind = unread or round_number == _MOST_LOOKUP_ROUNDS
        ledger = with_comparisons(updated, comparisons).but(tracker=evidence.ledger.tracker)
        plan = make_plan(ledger, issues, config, replace(limits, blind=blind), now)
        branches = _branches_to_look_up(plan, config.lane_prefix) - looked_up
        if not github or not sources.pulls or blind or not (plan.unknown_people or branches):
            break
        looked_up |= branches
        if plan.unknown_people:
            reads.append(read_source("permissions", partial(read_permissions, github, plan.unknown_people)))
        reads.append(drafts := sources.pulls.read_branches(stored.ledger, sorted(branches), known=evidence.pulls))
        limits = replace(limits, routine_drafts=drafts.routine_drafts)
        before, evidence = evidence, evidence_from(reads)
        if (evidence.pulls, evidence.degraded) != (before.pulls, before.degraded):
            updated = update_findings(evidence, config)
    read = _read_writer_pulls(github, plan, start.default_branch, now)
    if not isinstance(read, WriterPullsRead):
        evidence = evidence_from([*reads, read])
        return evidence, make_plan(ledger, issues, config, replace(limits, blind=True), now)
    only = limits.only
    if only and not any(only in finding.names for finding in plan.ledger.live) and not evidence.degraded:
        raise UsageError(f"There is no open finding {only}", "`dawnpatrol triage --dry-run` lists them.")
    _warn_of_local_collision(plan, start.local_refs)
    return evidence, with_peers(plan, read.pulls)


def _compare_logs(github: GitHub | None, config: Config, failures: Sequence[NewFailure]) -> dict[str, Comparison]:
    if not (github and failures):
        return {}
    from triage.sources.green_logs import GreenLogs

    return GreenLogs(github, config).compare(failures)


def _read_writer_pulls(github: GitHub | None, plan: Plan, branch: str, now: datetime) -> SourceResult:
    if not (github and any(map(works_on_a_failure, plan.orders))):
        return WriterPullsRead("pulls")
    return read_source("pulls", partial(read_writer_pulls, github, plan.ledger.tracker, branch, now))


def _warn_of_local_collision(plan: Plan, local_refs: Sequence[str]) -> None:
    for ref in (f"refs/heads/{order.finding.lane.branch}" for order in plan.orders if order.finding.lane):
        if other := colliding(ref, local_refs):
            log.warning("%s", collision_error(ref, other, "branch_prefix", "in this clone"))
            return


def _read_issues_and_comments(tracker: Tracker, stored: TriageState, now: datetime) -> list[SourceResult]:
    listed = read_source(tracker.name, partial(tracker.read, stored, now))
    so_far = assemble(stored, [listed], now)
    comments = read_source("comments", partial(read_comments, tracker.github, so_far.ledger.tracker, so_far.issues))
    return [listed, comments]


def _read_the_rest(
    sources: Sources, stored: TriageState, now: datetime, listed: IssuesRead | None
) -> list[SourceResult]:
    def read(source: Source) -> SourceResult:
        return read_source(source.name, partial(source.read, stored, now))

    reads = [read(source) for source in sources.files]
    if sources.pulls:
        reads.append(sources.pulls.read(stored.ledger, listed))
    reads += map(read, sources.ci)
    if sources.feedback:
        so_far = assemble(stored, reads, now)
        reads.append(sources.feedback.read(stored.ledger, so_far.pulls, so_far.runs, now))
    if sources.involved_files:
        reads.append(read(sources.involved_files))
    return reads


def _branches_to_look_up(plan: Plan, prefix: str) -> set[str]:
    """Name the branches that may have an earlier draft. A first episode may have used any of the finding's names."""
    findings = [order.finding for order in plan.orders if order.finding.lane and not order.finding.lane.pr]
    names = {finding.lane_name for finding in findings}
    return {prefix + name for name in names.union(*(f.aliases[:3] for f in findings if f.episode == 1))}
