"""`LOOP_STATE.md`: rendered from the ledger, and never read back."""

from collections import Counter
from collections.abc import Sequence

from state.cause_text import why_it_broke
from state.markup import code, count, inline, prose
from state.models.command import Command
from state.models.finding import BLOCKED, OPEN, Finding
from state.models.ledger import Ledger
from state.models.run_record import RunRecord

HEADER = "# LOOP_STATE\n\nWritten by dawnpatrol on every run; edits are lost. `dawnpatrol triage --json` has it all.\n"
_MOST_RUNS, _MOST_PASSED, _MOST_OPEN, _MOST_BLOCKED = 14, 10, 20, 15


def render(ledger: Ledger, runs: Sequence[RunRecord]) -> str:
    passed = sorted((f for f in ledger.findings if f.state == "passed"), key=lambda f: f.changed_at, reverse=True)
    sections = {
        "tried": _tried(runs, ledger.commands),
        "passed": _entries(passed, _MOST_PASSED),
        "open": _entries([f for f in ledger.findings if f.state in OPEN], _MOST_OPEN),
        "blocked": _entries([f for f in ledger.findings if f.state in BLOCKED], _MOST_BLOCKED),
    }
    return HEADER + "".join(
        f"\n## {heading}\n" + "".join(f"- {line}\n" for line in lines) for heading, lines in sections.items()
    )


def describe_rest(findings: Sequence[Finding]) -> str:
    """Counts by sort, such as "3 red checks, 40 bugs, 1 question"."""
    sorts = Counter("red check" if finding.problem else finding.kind for finding in findings)
    return ", ".join(count(sorts[sort], sort) for sort in ("red check", "bug", "feature", "question") if sorts[sort])


def reason_to_wait(finding: Finding) -> str:
    """Say why a finding in the inbox has no lane, which is the last part of its `why`."""
    return finding.why.rpartition("; ")[2]


def _tried(runs: Sequence[RunRecord], commands: Sequence[Command]) -> list[str]:
    events = [(command.at, command.describe()) for command in commands if command.reply and not command.refused]
    events += [(run.started_at, run.reason) for run in runs if run.reason]
    lines = [f"[{at:%Y-%m-%d}] {text}" for at, text in sorted(events, key=lambda event: event[0])]
    # A loop that runs every few minutes must not push the week out of view.
    distinct = [line for line, following in zip(lines, [*lines[1:], None], strict=False) if line != following]
    return distinct[-_MOST_RUNS:]


def _entries(findings: Sequence[Finding], most: int) -> list[str]:
    # A lane is work under way, so it is listed however low it ranks.
    shown = [finding for place, finding in enumerate(findings) if place < most or finding.lane]
    rest = [finding for finding in findings[most:] if not finding.lane]
    return [_entry(finding) for finding in shown] + ([f"and {len(rest)} more: {describe_rest(rest)}"] if rest else [])


def _entry(finding: Finding) -> str:
    """Write one line: what it is, its cause or else its error, and where it stands."""
    problem, lane = finding.problem, finding.lane
    parts = [f"[{finding.changed_at:%Y-%m-%d}] finding {finding.id}", finding.state, inline(finding.title, 100)]
    if problem and problem.tests and finding.title != problem.title:
        parts.append(code(problem.tests[0], 100) + (f" and {len(problem.tests) - 1} more" if problem.tests[1:] else ""))
    if cause := why_it_broke(finding):
        parts.append(cause)
    elif problem and problem.failures and finding.is_live and problem.failures[0].message[:40] not in finding.title:
        parts.append(code(problem.failures[0].message, 80))
    if finding.issues and (problem or finding.issues[1:]):
        parts.append(" ".join(f"#{number}" for number in finding.issues[:5]))
    parts.append(prose(finding.note or (reason_to_wait(finding) if finding.state == "inbox" else ""), 200))
    if lane:
        parts.append((f"PR #{lane.pr}" if lane.pr else lane.branch) + (f" ({lane.verdict})" if lane.verdict else ""))
    return " | ".join(filter(None, parts))
