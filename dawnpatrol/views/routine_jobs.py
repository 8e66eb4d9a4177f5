"""What a job of the routines' workflow did, for its log and its summary."""

from dawnpatrol.views import output, run_view, step_files
from gateways.files import decode
from routines.actions.context import ActionsJobContext
from routines.approval.announce import describe_offer
from state.markup import block, cell, code, inline, warning
from state.models.routine_state import RoutineRun

_SHOWN_CHARACTERS = 20_000


def show(beat: ActionsJobContext) -> int:
    """Returns the exit code."""
    opened = [ticket.run.run_id for ticket in beat.tickets]
    touched = {*beat.ended, *beat.approved, *beat.sent, *opened}
    runs = [run for run in beat.desk.book.runs if run.run_id in touched]
    waits = [f"{name} waits. {reason}" for name, reason in beat.waiting.items()]
    for line in [*(run_view.describe(beat.desk, run) for run in runs), *waits] or ["Nothing is due."]:
        output.say(line)
    for message in beat.warnings:
        output.say_warning(message)
    for error in beat.errors:
        output.say_error(error)
    if step_files.wants_summary():
        step_files.add_summary(_summary(beat, runs, waits))
    has_failed = any(not run_view.went_well(run) for run in runs if run.run_id in beat.ended)
    is_unsent = any(parcel.error for run in runs if run.run_id in beat.sent for parcel in run.pending)
    return int(has_failed or is_unsent or bool(beat.errors))


def _summary(beat: ActionsJobContext, runs: list[RoutineRun], waits: list[str]) -> str:
    sections = ["## dawnpatrol routines"]
    if troubles := [*beat.errors, *beat.warnings]:
        sections.append(warning(troubles))
    table = ["| Routine | Run | Status | Delivery | Note |", "|---|---|---|---|---|", *map(_row, runs)]
    sections += ["\n".join(table) if runs else "Nothing ran.", *(inline(line, 300) for line in waits)]
    for run in beat.desk.book.runs:
        if run.awaits_approval and run.home == beat.desk.home:
            sections += [f"### Approve {code(run.routine)}?", describe_offer(run, beat.hosting.web_url)]
            sections += _output(beat.outputs[run.run_id]) if run.run_id in beat.outputs else []
    return "\n\n".join(sections) + "\n"


def _row(run: RoutineRun) -> str:
    deliveries = "; ".join(f"{parcel.label}: {parcel.error or parcel.state}" for parcel in run.parcels)
    notes = (inline(text, 400) for text in (deliveries, "" if run.awaits_approval else run_view.note_on(run)))
    return f"| {' | '.join(map(cell, (code(run.routine), code(run.run_id), run_view.status_of(run), *notes)))} |"


def _output(content: bytes) -> list[str]:
    """From the bytes that were checked against the digest, which the routine's own job could not vouch for."""
    text = decode(content)
    rest = ["**This is only its start.** The run's artifact has all of it."] if text[_SHOWN_CHARACTERS:] else []
    return [block(text[:_SHOWN_CHARACTERS]), *rest]
