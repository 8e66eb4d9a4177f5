"""What the inbox issue says. It holds no clock, so it changes only when a finding does."""

from collections.abc import Sequence

from gateways.github_address import PUBLIC_SERVER
from gateways.hosting import Hosting
from lanes.work.check_command import reproducing_command
from state.config.project import Config
from state.markers import INBOX_MARKER
from state.markup import block, cell, code, commands, count, inline, link, warning
from state.models.finding import BLOCKED, OPEN, Finding
from state.models.ledger import Ledger
from state.store import loop_state
from state.store.commit import PAGE_FILE
from triage.plan.notify import notices
from triage.plan.planner import INBOX_SIZE

TITLE = "dawnpatrol inbox"
_HOW_TO_STEER = """<details><summary>How to steer</summary>

With write access, comment here with a finding's id, or on its issue or draft without one: `/dawnpatrol go ID`, or \
`retry ID`, `snooze ID 7d`, `ignore ID`, `join ID ID`, `split ISSUE`, `pause` or `resume`.

</details>"""
_MOST_BRIEFS = 5
_MOST_BRIEF_CHARACTERS = 4000


def body(hosting: Hosting, config: Config, ledger: Ledger, troubles: Sequence[str]) -> str:
    open_findings = [finding for finding in ledger.findings if finding.state in OPEN]
    blocked = [finding for finding in ledger.findings if finding.state in BLOCKED]
    started = (finding for finding in ledger.live if finding.state in ("awaiting-review", "working", "stalled"))
    lanes = [finding for finding in started if finding.lane and finding.lane.is_open]
    sections = [INBOX_MARKER]
    if troubles:
        sections.append(warning(troubles, "The last run did not do everything, so this list may be out of date."))
    if lanes:
        sections += ["## Waiting for you", "\n".join(_lane_line(hosting, finding) for finding in lanes[:INBOX_SIZE])]
        briefs = [finding for finding in lanes if finding.problem and finding.lane and not finding.lane.pr]
        sections += [_folded_brief(finding, config) for finding in briefs[:_MOST_BRIEFS]]
    if open_findings:
        table = _table(hosting, open_findings)
        heading = f"<b>{count(len(open_findings), 'open finding')}</b>, in rank order"
        sections.append(f"<details{'' if lanes else ' open'}><summary>{heading}</summary>\n\n{table}\n\n</details>")
    elif not troubles:
        sections.append("Nothing is open today.")
    if blocked:
        table = _table(hosting, blocked)
        sections.append(f"<details><summary>{len(blocked)} blocked</summary>\n\n{table}\n\n</details>")
    sections.append(_HOW_TO_STEER)
    state_url = f"{hosting.web_url}/blob/{config.state_ref.removeprefix('refs/heads/')}/{PAGE_FILE}"
    sections.append(
        f"The record is in [{PAGE_FILE}]({state_url}). dawnpatrol edits this issue in place and never "
        "merges. Subscribe to hear of new failures and drafts; close it to stop them."
    )
    return "\n\n".join(sections) + "\n"


def news(hosting: Hosting, ledger: Ledger) -> dict[str, str]:
    """Return a line for each notice, by its key."""
    return {n.key: _red_line(n.finding) if n.kind == "red" else _lane_line(hosting, n.finding) for n in notices(ledger)}


def _red_line(finding: Finding) -> str:
    return f"- {'Flaky' if finding.flaky else 'Red'}: {inline(finding.title)} (finding {code(finding.id)})"


def _lane_line(hosting: Hosting, finding: Finding) -> str:
    lane = finding.lane
    assert lane is not None
    title = inline(finding.title)
    if lane.pr:
        approval = "; its CI awaits your approval" if lane.ci == "awaits-approval" else ""
        return f"- Draft #{lane.pr}: {title} ({lane.verdict or 'hand-over'}{approval})"
    if lane.pr_refused:
        return f"- {title}: [open its pull request]({hosting.compare_url(lane.branch)}). {lane.pr_refused}"
    return f"- {title} (finding {code(finding.id)}, {'no pull request' if lane.finished else 'not yet published'})"


def _folded_brief(finding: Finding, config: Config) -> str:
    assert finding.problem is not None
    command = reproducing_command(finding.problem, config)
    parts = [block(finding.problem.excerpt[:_MOST_BRIEF_CHARACTERS] or finding.problem.title)]
    parts += ["To reproduce it:", commands(command[:1000])] if command else []
    return "\n\n".join([f"<details><summary>Brief for finding {finding.id}</summary>", *parts, "</details>"])


def _table(hosting: Hosting, findings: Sequence[Finding]) -> str:
    rows = ["| Finding | What | State | Why |", "|---|---|---|---|"]
    for finding in findings[:INBOX_SIZE]:
        issue = finding.issues[0] if finding.issues else None
        name = _without_backlink(hosting, code(finding.id), issue) if issue else code(finding.id)
        state = finding.state + (f" (#{finding.lane.pr})" if finding.lane and finding.lane.pr else "")
        rows.append(f"| {name} | {cell(inline(finding.title, 150))} | {state} | {cell(inline(finding.why, 400))} |")
    rest = findings[INBOX_SIZE:]
    return "\n".join(rows) + (f"\n\nAnd {len(rest)} more: {loop_state.describe_rest(rest)}." if rest else "")


def _without_backlink(hosting: Hosting, text: str, number: int) -> str:
    """Link to an issue. A plain reference would put "mentioned this issue" on the whole backlog."""
    address = hosting.github.address
    if address.server_url == PUBLIC_SERVER:
        return f"[{text}](https://redirect.github.com/{address.full_name}/issues/{number})"
    return link(text, f"{hosting.web_url}/issues?q={number}")
