import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import common_options, routine_names
from dawnpatrol.views import output, run_view
from gateways.errors import INTERRUPTED
from routines.runner.run_once import run_once
from routines.runner.start import RunTrigger
from state.models.run_record import RunRecord


@click.command()
@click.argument("name", shell_complete=routine_names)
@click.option("--again", is_flag=True, help="Run even if it has handled the newest output of its `after`.")
@common_options
def run(name: str, again: bool, repo: str | None, local: bool, as_json: bool) -> None:
    """Run one routine now: .github/routines/NAME.md, or triage.

    \b
    Examples:
      dawnpatrol run digest
      dawnpatrol run triage --json
    """
    context = open_routines(repo, local=local)
    routine = context.catalog.get(name.rpartition("/")[2].removesuffix(".md"))
    known = {run.run_id for run in context.state.runs}
    try:
        result = run_once(context, routine, RunTrigger(again=again))
    except KeyboardInterrupt:
        started = [run for run in context.state.runs_of(routine.name) if run.run_id not in known]
        if not (interrupted := [run for run in started if run.status == "interrupted"]):
            raise
        result = interrupted[-1]
    assert isinstance(result, RunRecord)
    run_view.print_errors(result)
    text = run_view.describe(context, result)
    output.print_result(run_view.as_json(context.local.outbox, result), text, as_json=as_json)
    sys.exit(INTERRUPTED if result.status == "interrupted" else 0 if run_view.went_well(result) else 1)
