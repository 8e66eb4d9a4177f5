import sys
from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import DollarsType, json_option, open_workspace, routine_named, routine_names
from dawnpatrol.views import output, trial_view
from gateways.errors import UsageError
from routines.core.workspace import Workspace
from routines.runner.outbox import Outbox
from routines.trial.cases import load_cases, save_case
from routines.trial.evaluate import Version, evaluate, version_at
from routines.trial.input_file import read_input
from routines.trial.run_trial import require_own_body
from state.config.catalog import load_catalog

_LAST, _REPEATS = "last", 3


@click.command()
@click.argument("name", shell_complete=routine_names)
@click.option(
    "--case", "chosen", metavar="CASE", multiple=True, help="Only this case. With --save, the new one's name."
)
@click.option("--repeat", type=click.IntRange(1, 100), help=f"How often each case runs.  [default: {_REPEATS}]")
@click.option("--against", metavar="REV", help="Also run the routine as this commit has it.")
@click.option("--max-cost", type=DollarsType(min=0), help="US dollars in all.  [default: its max_cost_per_day]")
@click.option("--save", metavar=f"RUN|{_LAST}|FILE", help="Save a run's input as a new case, and run nothing.")
@json_option
def eval(
    name: str,
    chosen: tuple[str, ...],
    repeat: int | None,
    against: str | None,
    max_cost: float | None,
    save: str | None,
    as_json: bool,
) -> None:
    """Run the cases in .github/routines/NAME.cases/, and report passes, time and cost.

    It stores and sends nothing. It exits with 0 only if every case passed every time.

    \b
    Examples:
      dawnpatrol eval digest
      dawnpatrol eval digest --against main --repeat 5 --max-cost 2
      dawnpatrol eval digest --save last --case busy-monday
    """
    workspace = open_workspace(None, local=True)
    workspace.require_checkout()
    catalog = load_catalog(workspace.root, workspace.config)
    routine = require_own_body(catalog.get(routine_named(name)))
    if save is not None:
        if len(chosen) > 1 or (repeat, against, max_cost) != (None, None, None):
            raise UsageError(
                "--save writes one case and runs nothing", "Give it at most one --case, and no other flag."
            )
        _save(workspace, routine.name, save, chosen, as_json=as_json)
        return
    cases = load_cases(workspace.root, routine.name, chosen)
    versions = [Version(routine), *([] if against is None else [version_at(workspace, routine.name, against)])]
    cap = routine.max_cost_per_day if max_cost is None else max_cost
    evaluation = evaluate(workspace, catalog, versions, cases, repeat or _REPEATS, cap)
    if as_json:
        output.print_json(trial_view.evaluation_json(routine.name, evaluation))
    else:
        trial_view.print_evaluation(routine.name, evaluation)
    sys.exit(0 if evaluation.has_passed else 1)


def _save(workspace: Workspace, routine: str, wanted: str, names: tuple[str, ...], *, as_json: bool) -> None:
    kept = {file.stem: file for file in Outbox(workspace.require_checkout()).inputs_of(routine)}
    file = next(reversed(kept.values()), None) if wanted == _LAST else kept.get(wanted, Path(wanted))
    if file is None or not file.is_file():
        remedy = "A run keeps its input where it ran. For one on Actions, give the input.json from its artifact."
        raise UsageError(f"There is no input of `{routine}` for {wanted!r} here", remedy)
    paths = [path.as_posix() for path in save_case(workspace.root, routine, (*names, file.stem)[0], read_input(file))]
    lines = [
        *(f"Wrote {path}" for path in paths),
        "Say in the second what must hold. Read the first before you commit it.",
    ]
    output.print_result({"written": paths}, "\n".join(lines), as_json=as_json)
