"""`dawnpatrol job open`, `body` and `deliver`: the steps of the routines' workflow."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import FOLDER, open_workspace, out_option
from dawnpatrol.views import output, routine_jobs, run_view, step_files
from routines.actions import jobs
from routines.actions.body import load_inputs, run_bodies, save_inputs
from routines.actions.context import ActionsJobContext
from routines.actions.job_report import JobReport


@click.command("open", hidden=True)
@out_option
def open_job(out: Path) -> None:
    """Read approvals, and start the first round's runs. With nothing to do, the workflow run ends here."""
    _run_job(jobs.open_job, out)


@click.command(hidden=True)
@click.argument("routine")
@click.option("--from", "folder", type=FOLDER, required=True, help="The folder with the runs' inputs.")
@click.option("--tickets", envvar="DAWNPATROL_TICKETS", required=True, help="Their digests, from the opening job.")
@out_option
def body(routine: str, folder: Path, tickets: str, out: Path) -> None:
    """Run one routine's gate, sources, body and check. The delivering job turns red if it failed."""
    inputs = load_inputs(routine, folder, tickets)
    results, digest = run_bodies(open_workspace(None, local=True), inputs, out)
    has_patch = any(result.status == "done" and result.patch for result in results)
    step_files.set_outputs({"product": digest} | ({"patch": "true"} if has_patch else {}))
    for run_input, result in zip(inputs, results, strict=True):
        output.say(f"{run_view.name_of(run_input.run)}: {result.status} ({result.run_id}) {result.reason}".rstrip())
        for error in result.errors:
            output.say_error(error)


@click.command("verify-patch", hidden=True)
@click.argument("routine")
@click.option("--from", "folder", type=FOLDER, required=True, help="The body's artifact. The receipt is added to it.")
def verify_patch(routine: str, folder: Path) -> None:
    """Compare the project's checks without a routine's patch and with it."""
    from routines.actions import patch_job  # slow to import, and no other job needs it

    receipts, digest = patch_job.verify_patches(open_workspace(None, local=True), routine, folder)
    step_files.set_outputs({"receipt": digest})
    for receipt in receipts:
        output.say("\n  ".join([f"{routine}: {receipt.verdict}", *(check.detail for check in receipt.checks)]))


@click.command(hidden=True)
@click.option("--round", "number", type=click.IntRange(1), required=True, help="The round that it ends.")
@click.option("--needs", envvar="DAWNPATROL_NEEDS", required=True, help="The workflow's `needs`, as JSON.")
@out_option
def deliver(number: int, needs: str, out: Path) -> None:
    """End a round's runs, send the queue, and start the next round."""
    _run_job(partial(jobs.deliver_job, number=number, needs=needs), out)


def _run_job(work: Callable[[ActionsJobContext], JobReport], out: Path) -> None:
    """Run a job that holds the write token, then set its step outputs and exit."""
    job = ActionsJobContext.open(open_workspace(None, local=False))
    base = job.context.repository.git.commit_of("HEAD") or ""
    report = work(job)
    tickets = save_inputs(report.started, out)
    step_files.set_outputs({"more": str(report.has_more).lower(), "base": base, "tickets": tickets})
    sys.exit(routine_jobs.show(job.context, report))
