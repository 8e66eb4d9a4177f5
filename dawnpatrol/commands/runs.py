"""`dawnpatrol runs`"""

import click

from dawnpatrol.commands.helpers.options import json_option, local_option, open_workspace, repo_option, routine_names
from dawnpatrol.views import output, run_view
from gateways.errors import DawnpatrolError
from routines.approval.approvals import review_requests
from routines.loop.records import with_loops_runs
from routines.runner.context import RoutineContext
from routines.runner.history import all_runs
from routines.runner.recover import recover

_ROWS_FOR_PEOPLE = 20


@click.command()
@click.argument("name", required=False, shell_complete=routine_names)
@click.option("--limit", type=click.IntRange(1), help="The most to list.  [default: 20; with --json, all on record]")
@repo_option
@local_option
@json_option
def runs(name: str | None, limit: int | None, repo: str | None, local: bool, as_json: bool) -> None:
    """List the runs of all routines or of one, newest first.

    \b
    Examples:
      dawnpatrol runs
      dawnpatrol runs digest --limit 5 --json
    """
    context = RoutineContext.open(open_workspace(repo, local=local))
    try:
        recover(context)
        review_requests(context)
    except (DawnpatrolError, OSError) as error:
        output.say_warning(f"The record could not be brought up to date: {error}")
    found = [
        run
        for run in reversed(with_loops_runs(context, all_runs(context.repository, context.store)))
        if name in (None, run.routine, run.run_id)
    ]
    if name and not found:
        context.catalog.get(name)
    if as_json:
        output.print_json({"runs": [run_view.as_json(context.local.outbox, run) for run in found[:limit]]})
    elif found:
        rows = [
            (
                run.run_id,
                run.routine,
                run_view.status_of(run),
                run.delivery_status,
                "" if run.cost is None else f"${run.cost:.2f}",
                run_view.note_on(run),
            )
            for run in found[: limit or _ROWS_FOR_PEOPLE]
        ]
        output.print_table(("Run", "Routine", "Status", "Delivery", "Cost", "Note"), rows)
    else:
        output.say("Nothing has run yet.")
