"""`dawnpatrol runs`"""

import click

from dawnpatrol import output, run_view
from dawnpatrol.desks import open_desk
from dawnpatrol.options import json_option, local_option, repo_option
from routines.runner.history import all_runs

_ROWS_FOR_PEOPLE = 20


@click.command()
@click.argument("name", required=False)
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
    desk = open_desk(repo, local=local)
    found = [run for run in reversed(all_runs(desk)) if name in (None, run.routine, run.run_id)]
    if name and not found:
        desk.catalog.get(name)
    if as_json:
        output.print_json({"runs": [run_view.as_json(desk, run) for run in found[:limit]]})
    elif found:
        rows = [
            (
                run.run_id,
                run.routine,
                run_view.status_of(run),
                run.delivery,
                "" if run.cost is None else f"${run.cost:.2f}",
                run_view.note_on(run),
            )
            for run in found[: limit or _ROWS_FOR_PEOPLE]
        ]
        output.print_table(("Run", "Routine", "Status", "Delivery", "Cost", "Note"), rows)
    else:
        output.say("Nothing has run yet.")
