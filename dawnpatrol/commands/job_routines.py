"""`dawnpatrol job open`, `body` and `deliver`: the steps of the routines' workflow."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import open_workspace
from dawnpatrol.views import output, routine_jobs, step_files
from routines.actions import jobs
from routines.actions.body import load_ticket, produce, save_tickets
from routines.actions.context import ActionsJobContext

_FOLDER = click.Path(path_type=Path, file_okay=False)
_out_option = click.option("--out", type=_FOLDER, required=True, help="The folder to upload.")


@click.command("open", hidden=True)
@_out_option
def open_beat(out: Path) -> None:
    """Read approvals, and open the first round's runs. With nothing to do, the beat ends here."""
    _with_the_write_token(jobs.open_job, out)


@click.command(hidden=True)
@click.argument("routine")
@click.option("--from", "folder", type=_FOLDER, required=True, help="The folder with the tickets.")
@click.option("--tickets", envvar="DAWNPATROL_TICKETS", required=True, help="Their digests, from the opening job.")
@_out_option
def body(routine: str, folder: Path, tickets: str, out: Path) -> None:
    """Run one routine's gate, sources, body and check. The delivering job turns red if it failed."""
    ticket = load_ticket(routine, folder, tickets)
    product, digest = produce(open_workspace(None, local=True)[0], ticket, out)
    step_files.set_outputs({"product": digest})
    output.say(f"{routine}: {product.status} ({product.run_id}) {product.reason}".rstrip())
    for error in product.errors:
        output.say_error(error)


@click.command(hidden=True)
@click.option("--round", "number", type=click.IntRange(1), required=True, help="The round that it ends.")
@click.option("--needs", envvar="DAWNPATROL_NEEDS", required=True, help="The workflow's `needs`, as JSON.")
@_out_option
def deliver(number: int, needs: str, out: Path) -> None:
    """End a round's runs, send the queue, and open the next round."""
    _with_the_write_token(partial(jobs.deliver_job, number=number, needs=needs), out)


def _with_the_write_token(work: Callable[[ActionsJobContext], None], out: Path) -> None:
    beat = ActionsJobContext.open(open_workspace(None, local=False)[0])
    base = beat.desk.repository.git.commit_of("HEAD") or ""
    work(beat)
    tickets = save_tickets(beat.tickets, out)
    step_files.set_outputs({"more": str(beat.has_more).lower(), "base": base, "tickets": tickets})
    sys.exit(routine_jobs.show(beat))
