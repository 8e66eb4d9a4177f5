import sys
from collections.abc import Mapping
from pathlib import Path

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import FILE_OR_STDIN, common_options, open_workspace
from dawnpatrol.views import output, run_view
from gateways import clock
from gateways.errors import UsageError
from routines.approval.check_comments import read_approval_comments
from routines.delivery.queue import send_due
from routines.runner.approved_first import is_approved_and_untried
from routines.runner.context import RoutineContext
from routines.runner.events import read_event
from routines.runner.inputs import TriggerEvent
from routines.runner.ready import ready_triggers
from routines.runner.tick import routines_in_tick, run_due, trigger_for, with_cursors
from routines.runner.trigger import READY, Waiting
from state.models.run_record import TRIAGE, RunRecord


@click.command()
@click.option("--event", "event_name", metavar="NAME", help="Run the routines that listen for this event instead.")
@click.option(
    "--payload",
    type=FILE_OR_STDIN,
    help="The event's data: a file, or - for standard input.  [default: $GITHUB_EVENT_PATH]",
)
@click.option("--dry-run", is_flag=True, help="List the routines, when each runs next, and which are due.")
@common_options
def tick(
    event_name: str | None, payload: Path | None, dry_run: bool, repo: str | None, local: bool, as_json: bool
) -> None:
    """Run the routines that are due, and retry deliveries. A heartbeat calls this.

    It prints nothing when nothing is due, so cron sends no mail.

    \b
    Examples:
      dawnpatrol tick --dry-run
      dawnpatrol tick --event release --payload release.json
    """
    if payload and not event_name:
        raise UsageError("--payload belongs to an event", "Add --event NAME.")
    event = read_event(event_name, payload) if event_name else None
    context = RoutineContext.open(open_workspace(repo, local=local)) if dry_run else open_routines(repo, local=local)
    errors = list(context.catalog.broken.values())
    for error in errors:
        output.say_error(error)
    code = _preview(context, event, as_json) if dry_run else _run_due_routines(context, event, as_json)
    sys.exit(UsageError.exit_code if errors else code)


def _run_due_routines(context: RoutineContext, event: TriggerEvent | None, as_json: bool) -> int:
    has_read_comments = read_approval_comments(context)
    # First, since a new upstream output would withdraw them, and a job that they end makes room for the next.
    approved = [run.run_id for run in context.state.runs if is_approved_and_untried(run) and (run.upstream or run.job)]
    tried = {run.run_id for run in send_due(context, approved)}
    ran: list[RunRecord] = []
    waiting = []
    for step in run_due(context, event):
        if isinstance(step.result, Waiting):
            waiting.append({"routine": step.routine, "reason": step.result.reason})
            continue
        ran.append(step.result)
        run_view.print_errors(step.result)
        if not as_json:
            output.say(run_view.describe(context, step.result))
    # After the routines, since a target that hangs would make them late.
    tried |= {run.run_id for run in send_due(context)}
    retried = [run for run in context.state.runs if run.run_id in tried]
    if as_json:
        runs, retries = run_view.all_as_json(context, ran), run_view.all_as_json(context, retried)
        errors = list(context.catalog.broken.values())
        output.print_json({"runs": runs, "waiting": waiting, "retried": retries, "errors": errors})
    elif sys.stdout.isatty():
        for entry in waiting:
            output.say(f"{entry['routine']}: waits. {entry['reason']}")
        if not ran and not waiting:
            output.say("Nothing is due. --dry-run shows when each routine runs next.")
    is_sent = all(run.delivery_status != "delivery-failed" for run in retried)
    return 0 if has_read_comments and is_sent and all(map(run_view.went_well, ran)) else 1


def _preview(context: RoutineContext, event: TriggerEvent | None, as_json: bool) -> int:
    now = clock.now()
    state = with_cursors(context.state, context.catalog, now)
    rows, in_tick = [], routines_in_tick(context.catalog, event)
    for routine in context.catalog.routines.values():
        next_at = routine.cron.next_after(now) if routine.cron and routine.enabled else None
        is_ready = routine in in_tick and bool(ready_triggers(context.local, state, routine, READY, now))
        rows.append(
            {
                "routine": routine.name,
                "schedule": routine.cron.in_words() if routine.cron else None,
                "events": list(routine.events),
                "after": routine.after,
                "next": next_at.strftime("%Y-%m-%dT%H:%M:%SZ") if next_at else None,
                "enabled": routine.enabled,
                "start": routine.start,
                "due": is_ready or trigger_for(state, routine, event, now) is not None,
            }
        )
    if as_json:
        output.print_json({"routines": rows, "errors": list(context.catalog.broken.values())})
    else:
        from dawnpatrol.doctor.workflow import has_triage_workflow  # slow to import, and a real tick has no use for it

        has_workflow = has_triage_workflow(context.workspace.root)
        table = [
            (row["routine"], _when_it_runs(row, has_workflow), row["next"] or "", "yes" if row["due"] else "")
            for row in rows
        ]
        output.print_table(("Routine", "Schedule", "Next", "Due"), table)
    return 0


def _when_it_runs(row: Mapping[str, object], triage_has_workflow: bool) -> object:
    if not row["enabled"]:
        return "turned off"
    if row["routine"] == TRIAGE and triage_has_workflow and not row["schedule"]:
        return "as its own workflow says"
    return row["schedule"] or (f"when {row['after']} is ready" if row["start"] else "on request")
