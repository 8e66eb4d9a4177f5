"""The four figures, each with its sample. What was not measured is never counted as zero."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, timedelta
from statistics import median

from dawnpatrol.report.facts import Chart, Column, Series, Tone
from dawnpatrol.report.records import StoredRecords
from dawnpatrol.report.routines import is_unmeasured, tone_of
from state.markup import count
from state.models.history import Draft
from state.models.run_record import RunRecord

DAYS, MOST_DRAFTS = 28, 30
_OUTCOMES: dict[Tone, str] = {"good": "Done", "quiet": "Quiet", "info": "Waiting", "warn": "Degraded", "bad": "Failed"}
_DRAFT_ENDINGS: dict[str, Series] = {
    "merged": Series(name="Merged", tone="good"),
    "closed": Series(name="Closed unmerged", tone="warn"),
    "reaped": Series(name="No longer needed", tone="quiet"),
}
_Days = dict[date, list[RunRecord]]


def charts_of(records: StoredRecords) -> list[Chart]:
    days, drafts = _by_day(records.runs), records.history.drafts
    return [_runs(days), _spend(records, days), _red_to_draft(drafts), _merged(records, drafts)]


def hours_in_words(hours: float) -> str:
    if hours < 1:
        return f"{hours * 60:.0f} min"
    return f"{round(hours, 1):g} h" if hours < 48 else f"{round(hours / 24, 1):g} days"


def _by_day(runs: Sequence[RunRecord]) -> _Days:
    """Group runs by day. The period ends at the last run, so that an old state still shows something."""
    if not runs:
        return {}
    last = runs[-1].started_at.astimezone(UTC).date()
    days: _Days = {last - timedelta(days=back): [] for back in reversed(range(DAYS))}
    for run in runs:
        days.get(run.started_at.astimezone(UTC).date(), []).append(run)
    return days


def _label(day: date) -> str:
    return f"{day.day} {day:%b}"


def _runs(days: _Days) -> Chart:
    chart = Chart(name="runs", title="Runs by outcome", headline="No runs", sample=0, caption="No run is on record.")
    if not days:
        return chart
    tones = {day: Counter(map(tone_of, runs)) for day, runs in days.items()}
    total = sum(tones.values(), Counter[Tone]())
    return chart.but(
        headline=count(total.total(), "run"),
        sample=total.total(),
        caption=f"Runs on record in the {DAYS} days to {_label(max(days))}, of all routines.",
        series=tuple(Series(name=name, tone=tone) for tone, name in _OUTCOMES.items()),
        columns=tuple(Column(label=_label(day), values=tuple(n[t] for t in _OUTCOMES)) for day, n in tones.items()),
    )


def _spend(records: StoredRecords, days: _Days) -> Chart:
    runs = [run for day in days.values() for run in day]
    costs, unmeasured = [run.cost for run in runs if run.cost is not None], sum(map(is_unmeasured, runs))
    in_period = (spend for spend in records.ledger.spending if not days or spend.at.astimezone(UTC).date() >= min(days))
    abandoned = sum(not spend.settled and spend.until < records.now for spend in in_period)
    gaps = [
        f"{count(unmeasured, 'run')} used an agent that reported no cost." if unmeasured else "",
        f"{count(abandoned, 'lane')} broke off without an account." if abandoned else "",
    ]
    gap = " ".join(filter(None, gaps))
    chart = Chart(name="spend", title="Spend", headline="Not measured", sample=len(costs), caption=gap, unit="dollars")
    if not costs:
        return chart if gap else chart.but(headline="No spend", caption="No run in this period used an agent.")
    columns = (
        Column(
            label=_label(day),
            values=(round(sum(run.cost or 0 for run in runs), 6),),
            unmeasured=sum(map(is_unmeasured, runs)),
        )
        for day, runs in days.items()
    )
    return chart.but(
        headline=f"{'At least ' if gap else ''}${sum(costs):,.2f}",
        caption=f"Runs whose agent reported a cost, in US dollars. {gap}".strip(),
        series=(Series(name="Reported", tone="info"),),
        columns=tuple(columns),
    )


def _red_to_draft(drafts: Sequence[Draft]) -> Chart:
    caption = "No draft for a red check is on record."
    chart = Chart(name="red-to-draft", title="Time from red to draft", headline="No data", sample=0, caption=caption)
    waits = {
        draft.pr: (draft.opened_at - draft.red_at) / timedelta(hours=1)
        for draft in sorted(drafts, key=lambda draft: draft.pr)
        # After lost state, the oldest red run that is known may be later than the draft.
        if draft.red_at and draft.opened_at and draft.red_at <= draft.opened_at
    }
    if not (latest := list(waits.items())[-MOST_DRAFTS:]):
        return chart
    return chart.but(
        headline=f"{hours_in_words(median(hours for _, hours in latest))} median",
        sample=len(latest),
        caption="The latest drafts, each from the first red run that was read.",
        unit="hours",
        series=(Series(name="Time to draft", tone="info"),),
        columns=tuple(Column(label=f"Draft {pr}", values=(round(hours, 3),)) for pr, hours in latest),
    )


def _merged(records: StoredRecords, drafts: Sequence[Draft]) -> Chart:
    followed = {finding.lane.pr for finding in records.ledger.live if finding.lane}
    undecided = Counter(draft.pr in followed for draft in drafts if draft.fate == "open")
    settled = [draft for draft in drafts if draft.fate != "open"]
    rest = [
        f"{undecided[True]} still open" if undecided[True] else "",
        f"{undecided[False]} whose end was not seen" if undecided[False] else "",
    ]
    uncounted = f" Not counted: {', '.join(filter(None, rest))}." if undecided else ""
    caption = f"No merged or closed draft is on record.{uncounted}"
    chart = Chart(name="merged", title="Share of drafts merged", headline="No data", sample=0, caption=caption)
    if not settled:
        return chart
    merged = sum(draft.fate == "merged" for draft in settled)
    groups = {
        "With a patch": Counter[str](draft.fate for draft in settled if draft.verdict),
        "Hand-overs": Counter[str](draft.fate for draft in settled if not draft.verdict),
    }
    columns = (Column(label=label, values=tuple(n[end] for end in _DRAFT_ENDINGS)) for label, n in groups.items() if n)
    return chart.but(
        headline=f"{merged / len(settled):.0%} merged",
        sample=len(settled),
        caption=f"{merged} of {count(len(settled), 'draft')} that ended.{uncounted}",
        series=tuple(_DRAFT_ENDINGS.values()),
        columns=tuple(columns),
    )
