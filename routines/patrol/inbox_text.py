"""What the inbox issue says. It holds no clock, so it changes only when a finding does."""

from collections.abc import Sequence

from gateways.github_address import PUBLIC_SERVER
from gateways.hosting import Hosting
from lanes.publish.failing_names import error_label, failing_names
from lanes.work.check_command import reproducing_command
from routines.patrol.branch_status import BranchStatus, branch_status
from state.cause_text import changed_without_a_commit, commit_link, why_it_broke
from state.config.project import Config
from state.markers import INBOX_MARKER
from state.markup import (
    block,
    cell,
    code,
    commands,
    count,
    defused,
    first_few,
    folded,
    inline,
    link,
    prose,
    warning,
    with_article,
)
from state.models.finding import BLOCKED, OPEN, Finding, Lane
from state.models.ledger import Ledger
from state.store import loop_state
from state.store.commit import PAGE_FILE
from triage.findings.flaky_tests import FlakyEntry, ranked_flaky_tests
from triage.plan.flaky_lane import diagnosis_of
from triage.plan.planner import INBOX_SIZE

TITLE = "dawnpatrol inbox"
_HOW_TO_STEER = """<details><summary>How to steer</summary>

With write access, comment here with a finding's id, or on its issue or draft without one: `/dawnpatrol go ID`, or \
`retry ID`, `snooze ID 7d`, `ignore ID`, `join ID ID`, `split ID`, `pause` or `resume`.

</details>"""
_MOST_FAILURES, _MOST_FLAKY_TESTS, _MOST_BRIEFS = 5, 10, 5
_MOST_BRIEF_CHARACTERS = 4000
_LONGEST_FLAKY_COMMAND = 1000


def body(hosting: Hosting, config: Config, ledger: Ledger, troubles: Sequence[str]) -> str:
    status, flaky_tests = branch_status(ledger), ranked_flaky_tests(ledger)
    in_flaky_table = {name for entry in flaky_tests for name in entry.findings}
    listed = [finding for finding in ledger.live if not (finding.flaky and finding.id in in_flaky_table)]
    started = (finding for finding in ledger.live if finding.state in ("awaiting-review", "working", "stalled"))
    lanes = [finding for finding in started if finding.lane and finding.lane.is_open]
    sections = [INBOX_MARKER, _heading(hosting, status, may_be_stale=bool(troubles))]
    if troubles:
        sections.append(warning(troubles, "The last run did not do everything, so this may be out of date."))
    if status.failing:
        sections.append(_failures(hosting, status.failing))
    in_lead = {finding.id for finding in status.failing[:_MOST_FAILURES]}
    if waiting := [finding for finding in lanes if finding.id not in in_lead]:
        sections += ["## Waiting for you", "\n".join(lane_line(hosting, finding) for finding in waiting[:INBOX_SIZE])]
    briefs = [finding for finding in lanes if finding.problem and finding.lane and not finding.lane.pr]
    sections += [_folded_brief(finding, config) for finding in briefs[:_MOST_BRIEFS]]
    if not (troubles or lanes or any(finding.state in OPEN or finding.problem for finding in ledger.live)):
        sections.append("Nothing is open today.")
    if flaky_tests:
        sections += ["## Flaky tests", _flaky_table(flaky_tests), *_diagnoses(flaky_tests, ledger)]
    if open_findings := [finding for finding in listed if finding.state in OPEN]:
        heading = f"<b>{count(len(open_findings), 'open finding')}</b>{', in rank order' if open_findings[1:] else ''}"
        sections.append(folded(heading, [_table(hosting, open_findings)], is_open=not (lanes or status.failing)))
    if blocked := [finding for finding in listed if finding.state in BLOCKED]:
        sections.append(folded(count(len(blocked), "blocked finding"), [_table(hosting, blocked)]))
    sections.append(_HOW_TO_STEER)
    state_url = f"{hosting.web_url}/blob/{config.state_ref.removeprefix('refs/heads/')}/{PAGE_FILE}"
    sections.append(
        f"The record is in [{PAGE_FILE}]({state_url}). dawnpatrol edits this issue in place and never "
        "merges. Subscribe to hear of new failures and drafts; close it to stop them."
    )
    return "\n\n".join(sections) + "\n"


def lane_line(hosting: Hosting, finding: Finding) -> str:
    lane = finding.lane
    assert lane is not None
    title = inline(finding.title)
    if lane.pr:
        approval = "; its CI awaits your approval" if lane.ci == "awaits-approval" else ""
        return f"- Draft #{lane.pr}: {title} ({f'{lane.verdict} patch' if lane.verdict else 'no fix'}{approval})"
    if lane.pr_refused:
        return f"- {title}: [open its pull request]({hosting.compare_url(lane.branch)}). {lane.pr_refused}"
    return f"- {title} (finding {code(finding.id)}, {'no pull request' if lane.finished else 'not yet published'})"


def draft_text(lane: Lane) -> str:
    approval = ", and its CI awaits your approval" if lane.ci == "awaits-approval" else ""
    return f"**Draft #{lane.pr}** holds {_holds(lane)}{approval}"


def _holds(lane: Lane) -> str:
    return with_article(f"{lane.verdict} patch") if lane.verdict else "no fix"


def _heading(hosting: Hosting, status: BranchStatus, *, may_be_stale: bool) -> str:
    branch = code(hosting.guard.default_branch)
    if status.colour == "red":
        since = min(finding.problem.since for finding in status.failing if finding.problem)
        only_gates = all(finding.problem and finding.problem.is_quality_gate for finding in status.failing)
        return f"## {branch} is red, since {since:%Y-%m-%d}" + (", but only from quality gates" if only_gates else "")
    if status.colour == "unconfirmed":
        return f"## {branch} is green, but {count(len(status.failing), 'failure')} may not be fixed"
    if status.colour == "flaky":
        return f"## {branch} is red, but only from flaky tests"
    if status.colour == "green" and not may_be_stale:
        return f"## {branch} is green"
    return f"## No failure is known on {branch}"


def _failures(hosting: Hosting, failing: Sequence[Finding]) -> str:
    lines = [_failure(hosting, finding) for finding in failing[:_MOST_FAILURES]]
    if rest := failing[_MOST_FAILURES:]:
        lines.append(f"- And {count(len(rest), 'more failure')}.")
    return "\n".join(lines)


def _failure(hosting: Hosting, finding: Finding) -> str:
    """Say why it broke, what fails, where and since when, and on a line below what is being done."""
    problem = finding.problem
    assert problem is not None
    # A job's address changes with each run, so a link to it would edit the inbox every morning.
    jobs = first_few([code(job.label) for job in problem.red], 2)
    names = failing_names(problem)
    tests = first_few(names, 2)
    what = f"{tests} {'fail' if names[1:] else 'fails'} in {jobs}" if tests else ""
    what = what or f"{jobs} {'fail' if problem.red[1:] else 'fails'}"
    cause = why_it_broke(finding, hosting.web_url)
    since = f"{problem.since:%Y-%m-%d}"
    since += f" ({commit_link(problem.first_red, hosting.web_url)})" if problem.first_red and not cause else ""
    sentences = [cause, f"{what}, since {since}."] if cause else [f"{what}, since {since}."]
    if problem.failures and not (cause and tests):
        sentences.append(f"The {error_label(problem)} is {code(problem.failures[0].message, 120)}.")
    if problem.only_event:
        sentences.append(f"It fails only in {code(problem.only_event)} runs.")
    if not cause and (changed := changed_without_a_commit(finding)):
        sentences.append(changed)
    sentences += [f"Latest run: {prose(job.note, 200)}." for job in problem.red[:1] if job.note]
    return f"- {' '.join(sentences)}\n  - {_next_step(hosting, finding)} (finding {code(finding.id)})"


def _next_step(hosting: Hosting, finding: Finding) -> str:
    lane = finding.lane
    steps = []
    if finding.state in (*BLOCKED, "claimed"):
        steps.append(f"**{finding.state.capitalize()}**" + (f": {prose(finding.note, 300)}" if finding.note else ""))
    if (pull := finding.work.fixing_pull) and finding.note == pull.claim:
        steps.append(_without_backlink(hosting, f"Review PR {pull.number}", pull.number))
    if lane and lane.pr_state == "merged":
        steps.append(f"#{lane.pr} was merged")
    elif lane and lane.is_open and finding.state in ("awaiting-review", "working", "stalled"):
        if lane.pr:
            steps.append(draft_text(lane))
        elif lane.pr_refused:
            steps.append(
                f"Its branch holds {_holds(lane)}: [open its pull request]({hosting.compare_url(lane.branch)})"
            )
            steps.append(lane.pr_refused.removesuffix("."))
        else:
            steps.append("No draft: its brief is below" if lane.finished else "Its lane is not yet published")
    reason = loop_state.reason_to_wait(finding) or "no draft yet"
    return ". ".join(steps) or prose(reason[0].upper() + reason[1:], 300)


def _flaky_table(entries: Sequence[FlakyEntry]) -> str:
    """Rank them. The rate is rounded to one digit, since every green run would otherwise edit the inbox."""
    rows = ["| Test | Runs spoiled | Share of runs | Last failed | Finding |", "|---|---|---|---|---|"]
    for entry in entries[:_MOST_FLAKY_TESTS]:
        name = code(entry.name, 150) + (f" ({len(entry.tests)} tests)" if entry.tests[1:] else "")
        findings = first_few([code(finding) for finding in entry.findings], 3)
        percent = float(f"{100 * entry.spoiled / max(entry.runs, entry.spoiled, 1):.1g}")
        rows.append(
            f"| {cell(name)} | {entry.spoiled} | about {percent:g}% | {entry.last_failed_at:%Y-%m-%d} | {findings} |"
        )
    rest = entries[_MOST_FLAKY_TESTS:]
    return "\n".join(rows) + (f"\n\nAnd {count(len(rest), 'more flaky test')}." if rest else "")


def _diagnoses(entries: Sequence[FlakyEntry], ledger: Ledger) -> list[str]:
    parts = []
    for found in filter(None, (diagnosis_of(entry, ledger) for entry in entries[:_MOST_FLAKY_TESTS])):
        parts.append(f"{code(found.test, 150)}, tried on {found.at:%Y-%m-%d}: {prose(found.summary, 600)}")
        is_short = 0 < len(found.command) <= _LONGEST_FLAKY_COMMAND
        parts += ["This fails every time:", commands(defused(found.command))] if is_short else []
    return parts


def _folded_brief(finding: Finding, config: Config) -> str:
    assert finding.problem is not None
    command = reproducing_command(finding.problem, config)
    parts = [block(finding.problem.excerpt[:_MOST_BRIEF_CHARACTERS] or finding.problem.title)]
    parts += ["To reproduce it:", commands(command[:1000])] if command else []
    return folded(f"Brief for finding {finding.id}", parts)


def _table(hosting: Hosting, findings: Sequence[Finding]) -> str:
    rows = ["| Finding | What | State | Why |", "|---|---|---|---|"]
    for finding in findings[:INBOX_SIZE]:
        issue = finding.issues[0] if finding.issues else None
        name = _without_backlink(hosting, code(finding.id), issue) if issue else code(finding.id)
        state = finding.state + (f" (#{finding.lane.pr})" if finding.lane and finding.lane.pr else "")
        rows.append(f"| {name} | {cell(inline(finding.title, 150))} | {state} | {cell(prose(finding.why, 400))} |")
    rest = findings[INBOX_SIZE:]
    return "\n".join(rows) + (f"\n\nAnd {len(rest)} more: {loop_state.describe_rest(rest)}." if rest else "")


def _without_backlink(hosting: Hosting, text: str, number: int) -> str:
    """Link to an issue. A plain reference would put "mentioned this issue" on the whole backlog."""
    address = hosting.github.address
    if address.server_url == PUBLIC_SERVER:
        return f"[{text}](https://redirect.github.com/{address.full_name}/issues/{number})"
    return link(text, f"{hosting.web_url}/issues?q={number}")
