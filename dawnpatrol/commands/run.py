import sys
from pathlib import Path
from typing import NoReturn

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import (
    FILE_OR_STDIN,
    common_options,
    open_workspace,
    routine_named,
    routine_names,
)
from dawnpatrol.views import output, run_view
from gateways.errors import INTERRUPTED, UsageError
from routines.runner.context import RoutineContext
from routines.runner.stages import run_with_later_stages
from routines.runner.trigger import RunTrigger, Waiting
from state.config.routine import Routine
from state.models.run_record import RunRecord


@click.command()
@click.argument("name", shell_complete=routine_names)
@click.option("--again", is_flag=True, help="Run even if it has handled the newest output of its `after`.")
@click.option("--subject", metavar="SUBJECT", help="In a `for_each` chain, run only this subject's job.")
@click.option(
    "--dry-run", is_flag=True, help="Run in a copy, show the output and any patch, and store and send nothing."
)
@click.option("--input", "input_file", type=FILE_OR_STDIN, help="For --dry-run: JSON in place of the gate and sources.")
@common_options
def run(
    name: str,
    again: bool,
    subject: str | None,
    dry_run: bool,
    input_file: Path | None,
    repo: str | None,
    local: bool,
    as_json: bool,
) -> None:
    """Run one routine now: .github/routines/NAME.md, or triage.

    \b
    Examples:
      dawnpatrol run digest
      dawnpatrol run triage --json
      dawnpatrol run digest --dry-run --input items.json
    """
    if dry_run:
        _try(routine_named(name), input_file, subject, repo, local=local, as_json=as_json)
    if input_file:
        raise UsageError("--input is for a dry run: a real one reads its own sources", "Add --dry-run.")
    context = open_routines(repo, local=local)
    routine = context.catalog.get(routine_named(name))
    _run_for_real(context, routine, RunTrigger(again=again, subject=subject), as_json)


def _run_for_real(context: RoutineContext, routine: Routine, trigger: RunTrigger, as_json: bool) -> NoReturn:
    """Run a routine, and then its jobs and the later stages that are ready."""
    if trigger.subject is not None and not context.catalog.has_jobs(routine.name):
        raise UsageError(f"`{routine.name}` is no stage of a `for_each` chain", "Leave --subject out.")
    known, runs, waiting = {run.run_id for run in context.state.runs}, list[RunRecord](), []

    def show(run: RunRecord) -> None:
        runs.append(run)
        run_view.print_errors(run)
        if not as_json:
            output.say(run_view.describe(context, run))

    try:
        for step in run_with_later_stages(context, routine, trigger):
            if isinstance(step.result, Waiting):
                waiting.append({"routine": step.routine, "reason": step.result.reason})
                output.say(f"{step.routine}: waits. {step.result.reason}", aside=as_json)
            else:
                show(step.result)
    except KeyboardInterrupt:
        started = [run for run in context.state.runs if run.run_id not in known and run.home == context.local.home]
        if not (interrupted := [run for run in started if run.status == "interrupted"]):
            raise
        show(interrupted[-1])
    if as_json:
        own = next(run for run in runs if run.routine == routine.name or run is runs[-1])
        first, *later = run_view.all_as_json(context, [own, *(run for run in runs if run is not own)])
        output.print_json(first | {"later_runs": later, "waiting": waiting})
    sys.exit(INTERRUPTED if runs[-1].status == "interrupted" else 0 if all(map(run_view.went_well, runs)) else 1)


def _try(
    name: str, input_file: Path | None, subject: str | None, repo: str | None, *, local: bool, as_json: bool
) -> NoReturn:
    # Slow to import, and a real run has no use for them.
    from dawnpatrol.views import trial_view
    from routines.trial.dry_run import dry_run

    trial = dry_run(open_workspace(repo, local=local or input_file is not None), name, input_file, subject)
    run_view.print_errors(trial.run)
    output.print_result(trial_view.trial_json(trial), trial_view.describe_trial(trial), as_json=as_json)
    sys.exit(0 if run_view.went_well(trial.run) else 1)
