"""Show what a job of the routines' workflow did, in its log and its summary."""

from dawnpatrol.views import job_summary, output, run_view, step_files
from gateways.files import decode
from routines.actions.job_report import JobReport
from routines.approval.announce import describe_request
from routines.runner.context import RoutineContext
from state.markup import block, code, inline, warning
from state.models.run_record import RunRecord

_SHOWN_CHARACTERS = 20_000


def show(context: RoutineContext, report: JobReport) -> int:
    """Print the report and add it to the job summary. Returns the exit code."""
    opened = [run_input.run.run_id for run_input in report.started]
    touched = {*report.ended, *report.approved, *report.sent, *opened}
    runs = [run for run in context.state.runs if run.run_id in touched]
    waits = [f"{name} waits. {reason}" for name, reason in report.waiting.items()]
    for line in [*(run_view.describe(context, run) for run in runs), *waits] or ["Nothing is due."]:
        output.say(line)
    for message in report.warnings:
        output.say_warning(message)
    for error in report.errors:
        output.say_error(error)
    if step_files.wants_summary():
        step_files.add_summary(_summary(context, report, runs, waits))
    has_failed = any(not run_view.went_well(run) for run in runs if run.run_id in report.ended)
    is_unsent = any(delivery.error for run in runs if run.run_id in report.sent for delivery in run.pending)
    return int(has_failed or is_unsent or bool(report.errors))


def _summary(context: RoutineContext, report: JobReport, runs: list[RunRecord], waits: list[str]) -> str:
    hosting, sections = context.hosting(), ["## dawnpatrol routines"]
    assert hosting is not None
    if problems := [*report.errors, *report.warnings]:
        sections.append(warning(problems))
    table = job_summary.table(("Routine", "Run", "Status", "Delivery", "Note"), [_row(run) for run in runs])
    sections += [table if runs else "Nothing ran.", *(inline(line, 300) for line in waits)]
    for run in context.state.runs:
        if run.awaits_approval and run.home == context.local.home:
            sections += [f"### Approve {code(run_view.name_of(run))}?", describe_request(run, hosting.web_url)]
            sections += _output(report.outputs[run.run_id]) if run.run_id in report.outputs else []
            if run.patch and run.run_id in report.patches:
                sections += [
                    f"Its patch, whose verdict is `{run.patch.verdict}`:",
                    *_output(report.patches[run.run_id]),
                ]
    return "\n\n".join(sections) + "\n"


def _row(run: RunRecord) -> tuple[str, ...]:
    deliveries = "; ".join(f"{delivery.label}: {delivery.summary}" for delivery in run.deliveries)
    notes = (inline(text, 400) for text in (deliveries, "" if run.awaits_approval else run_view.note_on(run)))
    return code(run_view.name_of(run)), code(run.run_id), run_view.status_of(run), *notes


def _output(content: bytes) -> list[str]:
    """Show an output from the bytes that matched its digest. The routine's own job summary could be forged."""
    text = decode(content)
    rest = ["**This is only its start.** The run's artifact has all of it."] if text[_SHOWN_CHARACTERS:] else []
    return [block(text[:_SHOWN_CHARACTERS]), *rest]
