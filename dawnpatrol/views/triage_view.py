"""Show a triage's outcome as text or JSON."""

from collections.abc import Sequence

from dawnpatrol.views import job_summary, output, step_files
from dawnpatrol.views.triage_hints import hints
from lanes.core.worktrees import BRIEF_FILE, our_worktrees, usual_path
from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome
from state.markup import count
from state.models import transitions
from state.models.finding import Finding, Lane
from state.models.ledger import Ledger
from state.root_cause import cause_of
from state.store.loop_state import describe_rest
from triage.findings import flakiness
from triage.plan.planner import INBOX_SIZE


def show(outcome: Outcome, workspace: Workspace, *, as_json: bool) -> None:
    findings = _findings_to_show(outcome)
    for error in outcome.troubles:
        output.say_error(error)
    headline = _headline(outcome, findings)
    if step_files.wants_summary():
        web_url = workspace.github.address.web_url if workspace.github else None
        step_files.add_summary(job_summary.render(outcome, findings, headline, web_url))
    if as_json:
        output.print_json(_as_json(outcome, findings, workspace))
    elif headline:
        _print_findings([] if outcome.locked or outcome.paused else findings)
        _print_brief_paths(outcome.effects.opened, workspace)
        for hint in hints(outcome, findings, workspace):
            output.say(hint, aside=True)
        output.say(headline)


def lane_as_json(lane: Lane, workspace: Workspace, ledger: Ledger) -> dict[str, object]:
    """Describe a lane. `worktree` is where the lane is on this machine, or would be."""
    path = None
    if repository := workspace.repository:
        ours = our_worktrees(repository).get(lane.branch)
        path = str(ours.path if ours else usual_path(repository, workspace.config, lane.branch))
    fields: dict[str, object] = {"branch": lane.branch, "worktree": path, "pr": lane.pr, "verdict": lane.verdict}
    if lane.pr_refused and workspace.github:
        url = workspace.github.address.compare_url(ledger.default_branch or "", lane.branch)
        fields |= {"compare_url": url, "pr_refused": lane.pr_refused}
    return fields


def _planned(outcome: Outcome) -> list[Finding]:
    return [order.finding for order in outcome.plan.orders if not order.resumed] if outcome.plan else []


def _findings_to_show(outcome: Outcome) -> list[Finding]:
    """Return the live findings, without the lanes that were only planned."""
    unopened = {finding.id for finding in _planned(outcome)} if outcome.dry_run or outcome.locked else set()
    return [
        transitions.apply(finding, "lane-dropped", finding.changed_at).but(
            lane=None, why=f"{finding.why}; would get a lane"
        )
        if finding.id in unopened
        else finding
        for finding in outcome.state.ledger.live
    ]


def _as_json(outcome: Outcome, findings: list[Finding], workspace: Workspace) -> dict[str, object]:
    record = outcome.record
    fields: dict[str, object] = {"run_id": record.run_id, "status": record.triage_status}
    fields |= record.model_dump(mode="json", include={"sources", "usage", "errors"})
    fields["findings"] = findings_as_json(findings, workspace, outcome.state.ledger)
    fields["passed"] = [finding.id for finding in outcome.newly_passed]
    if outcome.dry_run:
        reaps = [old.lane.branch for old in outcome.state.ledger.lanes_to_clean]
        fields["plan"] = {"open": [finding.id for finding in _planned(outcome)], "reap": reaps}
    return fields


def findings_as_json(findings: Sequence[Finding], workspace: Workspace, ledger: Ledger) -> list[dict[str, object]]:
    return [
        {
            "id": finding.id,
            "rank": rank,
            "kind": finding.kind,
            "class": finding.problem.failure_class if finding.problem else "none",
            "title": finding.title,
            "issues": finding.issues,
            "tests": list(finding.problem.tests) if finding.problem else [],
            "state": finding.state,
            "why": finding.why,
            "lane": lane_as_json(finding.lane, workspace, ledger) if finding.lane else None,
            "aliases": finding.aliases,
            "episode": finding.episode,
            "possibly_same": finding.possibly_same,
            **_evidence(finding),
        }
        for rank, finding in enumerate(findings, start=1)
    ]


def _evidence(finding: Finding) -> dict[str, object]:
    if finding.problem is None:
        return {}
    history = finding.problem.model_dump(mode="json", include={"excerpt", "first_red", "last_green", "times_seen"})
    failed, runs = flakiness.rate(finding)
    flaky = {"evidence": finding.flaky, "failed": failed, "runs": runs} if finding.flaky else None
    cause = cause_of(finding)
    return {
        **history,
        "jobs": [job.label for job in finding.problem.red],
        "flaky": flaky,
        "cause": cause and cause.as_json(),
        "changes": [change.as_json() for change in finding.problem.changes],
        "changes_unknown": finding.problem.changes_unknown or None,
    }


def _print_findings(findings: list[Finding]) -> None:
    if not findings:
        return
    rows = [
        (rank, f.id, f.problem.failure_class if f.problem else f.kind, f.title, _state(f), f.why)
        for rank, f in enumerate(findings[:INBOX_SIZE], start=1)
    ]
    output.print_table(("#", "Finding", "Kind", "Title", "State", "Why"), rows)
    if rest := findings[INBOX_SIZE:]:
        output.say(f"and {len(rest)} more: {describe_rest(rest)} (--json lists all)")
    output.say()


def _print_brief_paths(opened: Sequence[Finding], workspace: Workspace) -> None:
    """Say where the brief of each lane without a pull request is, since nothing else names its folder."""
    branches = {finding.id: finding.lane.branch for finding in opened if finding.lane and not finding.lane.pr}
    worktrees = our_worktrees(workspace.repository) if branches and workspace.repository else {}
    for name, branch in branches.items():
        if branch in worktrees and (brief := worktrees[branch].path / BRIEF_FILE).exists():
            output.say(f"Next, for finding {name}: read {brief}", aside=True)


def _state(finding: Finding) -> str:
    lane = finding.lane
    return finding.state + (f" ({f'PR {lane.pr}' if lane.pr else lane.branch})" if lane else "")


def _headline(outcome: Outcome, findings: list[Finding]) -> str:
    """Write the last lines. Scripts match the `TRIAGE:` line, so a count of 1 keeps the plural there."""
    if outcome.locked:
        return "LOCKED: another run is at work; this one did nothing"
    if outcome.paused:
        return "PAUSED: say `dawnpatrol resume`, or unset DAWNPATROL_PAUSED"
    if outcome.plan is None:
        return ""
    if outcome.handed_on:
        lanes = count(len(outcome.plan.orders), "lane")
        return f"PLANNED: {count(len(findings), 'finding')}; the next jobs work {lanes}"
    waiting, passed = sum(finding.state == "inbox" for finding in findings), len(outcome.newly_passed)
    if outcome.dry_run:
        lanes, reaps = count(len(_planned(outcome)), "lane"), len(outcome.state.ledger.lanes_to_clean)
        return f"DRY RUN: {count(len(findings), 'finding')}; would open {lanes} and reap {reaps}; nothing was written"
    if outcome.status == "empty":
        return "EMPTY RUN: 0 findings -> archived 'nothing today', exit cheap"
    heading = {
        "unchanged": "UNCHANGED: nothing new since the last run\n",
        "degraded": "DEGRADED: findings are as last known, and nothing was resolved\n",
        "failed": "FAILED: the next run finishes what this one could not\n",
    }.get(outcome.status, "")
    counts = f"{len(findings)} findings; opened {len(outcome.effects.opened)} lanes; {waiting} left in inbox"
    return f"{heading}TRIAGE: {counts}; passed={passed} (never auto-merge)"
