"""The half of a pass that only looks: read the sources, understand them, and plan."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gateways import clock
from gateways.errors import UsageError
from routines.core.open_state import Connection
from routines.core.workspace import Workspace
from state.models.run_record import SourceStatus
from state.models.triage_state import TriageState
from triage.evidence import Snapshot
from triage.findings.steering import switch_answered
from triage.findings.update import update_findings, watched_issues
from triage.plan.planner import Plan, PlanLimits, make_plan
from triage.sources import Source, read_source
from triage.sources.comments import Comments
from triage.sources.people import Permissions
from triage.sources.pulls import LanePulls, PullsByBranch
from triage.sources.tracker import Tracker

_MOST_ROUNDS_OF_QUESTIONS = 8


@dataclass(frozen=True)
class InputFiles:
    ci_files: Sequence[Path] = ()
    issues_file: Path | None = None


def choose_sources(workspace: Workspace, connection: Connection, inputs: InputFiles) -> list[Source]:
    """The cheap ones first, so that a bad file stops the run before any test. Most are imported only if used."""
    config, github, branch = workspace.config, workspace.github, connection.default_branch
    issues_file = inputs.issues_file or (workspace.root / config.issues if config.issues and not github else None)
    sources: list[Source] = []
    if issues_file:
        from triage.sources.issue_file import IssueFile

        sources.append(IssueFile(issues_file))
    if inputs.ci_files:
        from triage.sources.ci_file import CiFiles

        sources.append(CiFiles(inputs.ci_files, config.patterns))
    if github:
        from triage.sources.actions import Actions
        from triage.sources.checks import CheckRuns, Statuses

        if not issues_file:
            sources += [Tracker(github, config), Comments(github)]
        sources.append(LanePulls(github, connection.guard))
        if not inputs.ci_files:
            sources += [
                Actions(github, config, branch),
                CheckRuns(github, config, branch),
                Statuses(github, config, branch),
            ]
    elif not inputs.ci_files and workspace.repository:
        from triage.sources.local_tests import LocalTests, default_test_command

        if command := config.test or default_test_command(workspace.root):
            sources.append(LocalTests(workspace.repository, command, branch, config.patterns))
    if not sources:
        if not workspace.repository:
            remedy = "Run it in your project's clone, or pass --ci, --issues or --repo."
            raise UsageError("There is nothing to read: this folder is not in a git repository", remedy)
        remedy = (
            "Run `dawnpatrol init`, which guesses the test command, or set `test` or `issues` in "
            ".github/dawnpatrol.yml. Or pass --ci, --issues or --repo."
        )
        raise UsageError("There is nothing to read: no GitHub repository, no pytest tests and no files", remedy)
    if config.has_fixer and github:
        from triage.sources.feedback import Feedback

        sources.append(Feedback(github, config))
    if config.has_fixer and connection.site:
        from triage.sources.involved_files import InvolvedFiles

        sources.append(InvolvedFiles(connection.site.repository.git, connection.site.base))
    return sources


def read_and_plan(
    workspace: Workspace, connection: Connection, memory: TriageState, sources: list[Source], allowance: PlanLimits
) -> tuple[Snapshot, Plan]:
    config, github = workspace.config, workspace.github
    ledger = memory.ledger
    if github:
        ledger = ledger.but(default_branch=connection.default_branch, remote_head=connection.remote_head)
    snapshot = Snapshot(clock.now(), ledger, memory.issues, hosted=github is not None, lane_heads=connection.lane_heads)
    snapshot.issues_before, snapshot.default_head = memory.issues, connection.default_head
    if not _read_unless_paused(sources, snapshot):
        # Only the commands are kept. The cursors stay, so that nothing from the pause is missed.
        commands = tuple(map(switch_answered, snapshot.ledger.commands))
        snapshot.paused, snapshot.issues = True, memory.issues
        return snapshot, Plan(ledger=ledger.but(commands=commands))
    for name, stand_ins in (("issues", {"issues"}), ("tests", {"tests", "ci", "actions"})):
        if not any(source.name in stand_ins for source in sources):
            snapshot.sources.append(SourceStatus(name=name, status="skipped", detail="none is configured"))

    issues = watched_issues(snapshot.issues, config)
    understood = update_findings(snapshot, config)
    looked_up: set[str] = set()
    for round_number in range(_MOST_ROUNDS_OF_QUESTIONS + 1):
        # Without our pull requests or people's permissions and comments, a veto, claim or pause could go unseen.
        blind = (
            any(map(snapshot.failed, ("pulls", "permissions", "comments"))) or round_number == _MOST_ROUNDS_OF_QUESTIONS
        )
        ledger = understood.but(tracker=snapshot.ledger.tracker)
        plan = make_plan(ledger, issues, config, replace(allowance, blind=blind), snapshot.now)
        branches = _branches_to_look_up(plan, config.lane_prefix) - looked_up
        if not github or blind or not (plan.unknown_people or branches):
            break
        looked_up |= branches
        if _ask(workspace, connection, snapshot, plan, branches):
            understood = update_findings(snapshot, config)
    only = allowance.only
    if only and not any(only in finding.names for finding in plan.ledger.live) and not snapshot.degraded:
        raise UsageError(f"There is no open finding {only}", "`dawnpatrol triage --dry-run` lists them.")
    return snapshot, plan


def _read_unless_paused(sources: list[Source], snapshot: Snapshot) -> bool:
    if os.environ.get("DAWNPATROL_PAUSED", "").strip().lower() in ("1", "true", "yes", "on"):
        return False
    # Only these can bring a `resume`.
    with_commands: list[Source] = [source for source in sources if isinstance(source, Tracker | Comments)]
    cursor = snapshot.ledger.tracker
    for source in with_commands:
        read_source(source, snapshot)
    if snapshot.failed("comments"):
        # An unread `go` must later be judged against the issues as they were before it.
        snapshot.ledger = snapshot.ledger.but(tracker=cursor)
        snapshot.issues, snapshot.issues_changed = snapshot.issues_before, False
    if snapshot.ledger.paused:
        return False
    for source in sources:
        if source not in with_commands:
            read_source(source, snapshot)
    return True


def _ask(workspace: Workspace, connection: Connection, snapshot: Snapshot, plan: Plan, branches: set[str]) -> bool:
    """Look up what the plan hangs on. True if the answers change what the evidence means."""
    assert workspace.github is not None
    before = len(snapshot.pulls), snapshot.degraded
    if plan.unknown_people:
        read_source(Permissions(workspace.github, plan.unknown_people), snapshot)
    read_source(PullsByBranch(LanePulls(workspace.github, connection.guard), sorted(branches)), snapshot)
    return before != (len(snapshot.pulls), snapshot.degraded)


def _branches_to_look_up(plan: Plan, prefix: str) -> set[str]:
    """A first episode may have had its lane under any of the finding's names."""
    findings = [order.finding for order in plan.orders if order.finding.lane and not order.finding.lane.pr]
    names = {finding.lane_name for finding in findings}
    return {prefix + name for name in names.union(*(f.aliases[:3] for f in findings if f.episode == 1))}
