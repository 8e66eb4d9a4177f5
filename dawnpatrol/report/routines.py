"""Each routine: when it ran and runs next, what it read, and what it sent."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from dawnpatrol.report.facts import Fact, RoutineFacts, RunFacts, Tone
from dawnpatrol.report.permissions import permissions_of
from dawnpatrol.report.records import StoredRecords
from dawnpatrol.views.run_view import status_of
from gateways.files import decode
from routines.runner.outbox import Outbox
from state.config.routine import Routine
from state.markup import count
from state.models.run_record import TRIAGE, RunRecord

_MOST_RUNS, _MOST_WITHOUT_FILE = 14, 10
_TONES: dict[str, Tone] = {
    "done": "good",
    "awaiting-approval": "info",
    "running": "info",
    "failed": "bad",
    "timed-out": "bad",
    "interrupted": "bad",
}


def routines_in(records: StoredRecords, workflow_due: datetime | None, outbox: Outbox | None) -> list[RoutineFacts]:
    """Describe each routine. Without an `outbox`, no output is shown."""
    with_file = len(records.catalog.routines) + len(records.catalog.broken)
    found = []
    for name, runs in list(records.runs_by_routine.items())[: with_file + _MOST_WITHOUT_FILE]:
        routine = records.catalog.routines.get(name)
        schedule, next_at = _schedule(records, name, workflow_due)
        newest = next((run for run in reversed(records.routine_state.runs_of(name)) if run.has_output), None)
        found.append(
            RoutineFacts(
                name=name,
                description=routine.description if routine else "",
                schedule=schedule,
                next_at=next_at,
                runs=tuple(_run(records, run) for run in runs[:_MOST_RUNS]),
                sources=tuple(_sources(records, routine, runs)),
                deliveries=tuple(_deliveries(records, routine, runs)),
                output=output_of(outbox, newest) if outbox and newest else "",
                may=permissions_of(routine) if routine else None,
            )
        )
    return found


def has_failed(run: RunRecord) -> bool:
    return _TONES.get(status_of(run)) == "bad"


def tone_of(run: RunRecord) -> Tone:
    if _is_undelivered(run):
        return "bad"
    return "warn" if run.triage_status == "degraded" else _TONES.get(status_of(run), "quiet")


def is_unmeasured(run: RunRecord) -> bool:
    return run.cost is None and run.attempts > 0 and (run.routine == TRIAGE or run.agent is not None)


def note_on(records: StoredRecords, run: RunRecord) -> str:
    if run.triage_status == "degraded":
        return f"Could not read {', '.join(run.missing)}" if run.missing else "Time ran out"
    return records.own_words(run.withdrawn or (run.errors[0] if run.errors else run.reason))


def _is_undelivered(run: RunRecord) -> bool:
    return any(delivery.carries == "output" and delivery.error for delivery in run.pending)


def _schedule(records: StoredRecords, name: str, workflow_due: datetime | None) -> tuple[str, datetime | None]:
    routine = records.catalog.routines.get(name)
    if routine is None:
        return "Its file is not valid" if name in records.catalog.broken else "It has no file here", None
    if name == TRIAGE and workflow_due:
        return "On its workflow's schedule", workflow_due
    if not routine.enabled:
        return "Turned off", None
    cron = routine.cron
    triggers = [
        cron.in_words() if cron else "",
        f"{'as soon as it can ' if routine.start else ''}after {routine.after}" if routine.after else "",
        f"on {', '.join(routine.events)}" if routine.events else "",
    ]
    words = "; ".join(filter(None, triggers)) or "on request"
    words += f"; a job for each item, {routine.max_jobs} at a time" if routine.for_each else ""
    return words[0].upper() + words[1:], cron.next_after(records.now) if cron else None


def _run(records: StoredRecords, run: RunRecord) -> RunFacts:
    return RunFacts(
        run_id=run.run_id,
        at=run.started_at,
        status=run.triage_status or status_of(run),
        tone=tone_of(run),
        note=note_on(records, run),
        cost="cost not measured" if is_unmeasured(run) else "" if run.cost is None else f"${run.cost:.2f}",
        subject=run.subject if run.job else "",
        is_undelivered=_is_undelivered(run),
    )


def _sources(records: StoredRecords, routine: Routine | None, runs: Sequence[RunRecord]) -> Iterator[Fact]:
    last = next((run for run in runs if run.sources), None)
    read = {source.name: source for source in last.sources} if last else {}
    for name, source in read.items():
        detail = records.own_words(source.detail)
        if source.status == "ok":
            yield Fact(text=f"{name}: {detail or 'read'}")
        elif source.status == "failed":
            yield Fact(text=f"{name} could not be read. {detail}", basis="not checked", tone="bad")
        else:
            yield Fact(text=f"{name} was skipped: {detail}", basis="not checked")
    for name in routine.sources if routine else ():
        if name not in read:
            yield Fact(text=f"{name} has not been read yet", basis="not checked")


def _deliveries(records: StoredRecords, routine: Routine | None, runs: Sequence[RunRecord]) -> Iterator[Fact]:
    deliveries = [delivery for run in runs for delivery in run.deliveries if delivery.state != "void"]
    targets = {delivery.fingerprint: delivery.label for delivery in deliveries}
    targets |= {target.fingerprint: target.label for target in (routine.deliver if routine else ())}
    for fingerprint, label in targets.items():
        own = [delivery for delivery in deliveries if delivery.fingerprint == fingerprint]
        arrived = sum(delivery.state == "delivered" for delivery in own)
        error = next((delivery.error for delivery in own if delivery.state == "pending" and delivery.error), "")
        if own:
            text = f"{label}: {arrived} of {count(len(own), 'message')} delivered"
            yield Fact(text=f"{text}. {records.own_words(error)}" if error else text, tone="bad" if error else "quiet")
        else:
            yield Fact(text=f"{label}: nothing sent yet", basis="not checked")


def output_of(outbox: Outbox, run: RunRecord) -> str:
    if run.text is not None:
        return run.text
    content = outbox.read(run)
    return f"[The output of run {run.run_id} is not in this clone]" if content is None else decode(content)
