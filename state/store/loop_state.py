"""`LOOP_STATE.md`: rendered from the ledger, and never read back."""

from collections import Counter
from collections.abc import Sequence

from state.markup import code, count, inline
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
    parts = [f"[{finding.changed_at:%Y-%m-%d}] finding {finding.id}", finding.state, inline(finding.title, 120)]
    tests = finding.problem.tests if finding.problem else ()
    if tests and finding.problem and finding.title != finding.problem.title:
        parts.append(code(tests[0]) + (f" and {len(tests) - 1} more" if tests[1:] else ""))
    if finding.problem and finding.problem.failures and finding.problem.failures[0].message not in finding.title:
        parts.append(code(finding.problem.failures[0].message, 100))
    if finding.issues and (finding.problem or finding.issues[1:]):
        parts.append(" ".join(f"#{number}" for number in finding.issues[:5]))
    parts.append(inline(finding.why if finding.is_live else finding.note, 300))
    if finding.lane:
        parts.append(f"lane {finding.lane.branch}" + (f", PR #{finding.lane.pr}" if finding.lane.pr else ""))
    return " | ".join(parts)
