"""Write a triage run's job summary: the ranked list, the lanes, their receipts and the spend."""

from collections.abc import Sequence

from lanes.publish import receipt_text
from routines.patrol.outcome import Outcome
from state.markup import cell, code, count, inline, link, warning
from state.models.finding import Finding
from state.store.loop_state import describe_rest
from triage.plan.planner import INBOX_SIZE


def render(outcome: Outcome, findings: Sequence[Finding], headline: str, web_url: str | None) -> str:
    sections = ["## dawnpatrol", *(inline(line, 300) for line in headline.splitlines())]
    if outcome.troubles:
        sections.append(warning(outcome.troubles))
    if findings:
        rows = [_row(rank, finding, web_url) for rank, finding in enumerate(findings[:INBOX_SIZE], start=1)]
        sections.append(table(("#", "Finding", "What", "State", "Why"), rows))
        sections += [f"And {len(rest)} more: {describe_rest(rest)}."] if (rest := findings[INBOX_SIZE:]) else []
    for finding in outcome.effects.opened:
        sections += _lane(finding)
    return "\n\n".join([*sections, _spend(outcome)]) + "\n"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    first, *rest = (f"| {' | '.join(map(cell, row))} |" for row in (headings, *rows))
    return "\n".join([first, "|---" * len(headings) + "|", *rest])


def _row(rank: int, finding: Finding, web_url: str | None) -> tuple[str, ...]:
    lane = finding.lane
    state = link(finding.state, f"{web_url}/pulls?q=head:{lane.branch}" if web_url and lane and lane.pr else None)
    return str(rank), code(finding.id), inline(finding.title, 150), state, inline(finding.why, 400)


def _lane(finding: Finding) -> list[str]:
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    sections = [
        f"### {code(lane.branch)}: {lane.verdict or 'hand-over'}" + (f", draft PR {lane.pr}" if lane.pr else "")
    ]
    if result and result.receipt:
        return [*sections, *receipt_text.headline(result.receipt), receipt_text.table(finding, result, result.receipt)]
    return [*sections, *(receipt_text.attempts(result) if result else [])]


def _spend(outcome: Outcome) -> str:
    usage = outcome.record.usage
    unknown_cost = "cost not measured" if usage.attempts else "no cost"
    cost = unknown_cost if usage.cost is None else f"{usage.cost:.2f} US dollars"
    counts = f"{count(usage.api_requests, 'API request')}, {count(usage.attempts, 'agent attempt')}"
    return f"**Spend:** {counts}, {cost}, {usage.seconds:.0f} s. Run {code(outcome.record.run_id)}."
