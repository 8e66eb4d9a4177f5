"""The sentences that a backtest's terminal output and its page share."""

from dawnpatrol.report.backtest_facts import BacktestFacts, NoticeFacts, Subject
from state.markup import count


def kind_of(notice: NoticeFacts) -> str:
    if notice.kind == "comment":
        return f"comment on draft {notice.number}" if notice.is_on_draft else "inbox comment"
    return f"draft {notice.number}" if notice.kind == "draft" else "inbox opened"


def later(subject: Subject) -> str:
    when = f" by {subject.later_on}" if subject.later_on else ""
    return {"healed": "healed unaided", "gone": "no longer seen", "red": "still red"}[subject.later] + when


def period(facts: BacktestFacts) -> str:
    first, last, totals = facts.mornings[0].date, facts.mornings[-1].date, facts.totals
    return f"{count(totals.mornings, 'morning')} from {first} to {last}, with {count(totals.runs, 'run')}"


def outcome(facts: BacktestFacts) -> str:
    totals = facts.totals
    if not totals.findings and not totals.runs:
        return "GitHub Actions lists no run of the default branch in this period. Try more --days."
    if not totals.findings:
        return "No morning found a failure, so nobody would have been notified."
    drafts = f" So did the failures behind {totals.drafts_healed} of {count(totals.drafts, 'draft')}."
    return (
        f"Of {count(totals.findings, 'finding')}, {totals.announced} would have been announced, and "
        f"{totals.findings - totals.announced} only listed. {totals.healed} healed without dawnpatrol."
        f"{drafts if totals.drafts_healed else ''}"
    )


def cost(facts: BacktestFacts) -> str:
    totals = facts.totals
    return (
        f"The mornings would have cost {count(totals.jobs, 'Actions job')} and {count(totals.requests, 'API request')}"
        f", with {count(totals.lanes, 'lane')}. This backtest made {count(totals.backtest_requests, 'request')}."
    )
