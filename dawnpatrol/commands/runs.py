import click

from dawnpatrol.commands.helpers.options import common_options, open_workspace, routine_names
from dawnpatrol.views import output, run_view
from gateways.errors import DawnpatrolError
from routines.approval.approvals import review_requests
from routines.loop.records import with_loops_runs
from routines.runner.context import RoutineContext
from routines.runner.history import all_runs
from routines.runner.recover import recover
from state.models.run_record import RunRecord

_DEFAULT_TABLE_ROWS = 20


@click.command()
@click.argument("name", required=False, shell_complete=routine_names)
@click.option("--limit", type=click.IntRange(1), help="The most to list.  [default: 20; with --json, all on record]")
@common_options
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
    history = with_loops_runs(context, all_runs(context.repository, context.store))
    found = [run for run in reversed(history) if name in (None, run.routine, run.run_id)]
    if name and not found:
        context.catalog.get(name)  # raises if there is no such routine
    if as_json:
        output.print_json({"runs": run_view.all_as_json(context, found[:limit])})
    elif found:
        rows = map(_row, found[: limit or _DEFAULT_TABLE_ROWS])
        output.print_table(("Run", "Routine", "Status", "Delivery", "Cost", "Note"), rows)
    else:
        output.say("Nothing has run yet.")


def _row(run: RunRecord) -> tuple[str, ...]:
    cost = "" if run.cost is None else f"${run.cost:.2f}"
    return run.run_id, run_view.name_of(run), run_view.status_of(run), run.delivery_status, cost, run_view.note_on(run)
