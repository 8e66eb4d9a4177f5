"""`dawnpatrol approve`"""

import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import json_option, local_option, repo_option, routine_names
from dawnpatrol.views import output, run_view
from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from gateways.files import decode
from routines.approval import approvals
from routines.runner.context import RoutineContext
from state.models.run_record import RunRecord

_SHORTEST_DIGEST = 8


@click.command()
@click.argument("name", metavar="[RUN|ROUTINE]", required=False, shell_complete=routine_names)
@click.option("--digest", metavar="HEX", help="Approve only if the output's digest starts with this.")
@click.option("--reject", is_flag=True, help="Withdraw the output, so that it is never sent or built on.")
@click.option("--yes", "-y", is_flag=True, help="Do not show the output and ask.")
@repo_option
@local_option
@json_option
def approve(
    name: str | None, digest: str | None, reject: bool, yes: bool, repo: str | None, local: bool, as_json: bool
) -> None:
    """Approve an output, or list those that wait. It sends nothing.

    \b
    Examples:
      dawnpatrol approve
      dawnpatrol approve draft && dawnpatrol deliver
    """
    if name is None and (reject or digest):
        raise UsageError("No run is named", "Give a run's id or a routine's name; `dawnpatrol approve` lists them.")
    context = open_routines(repo, local=local)
    if name is None:
        _list(context, as_json)
        return
    by = context.repository.user()
    if reject:
        run = approvals.reject(context, approvals.unsent_run(context, name).run_id, by)
    else:
        run = approvals.run_awaiting_approval(context, name)
        assert run.approval_request is not None
        scope = run.approval_request.scope
        if digest is not None and not (len(digest) >= _SHORTEST_DIGEST and scope.digest.startswith(digest.lower())):
            remedy = f"Read it again, and give at least {_SHORTEST_DIGEST} digits."
            raise DawnpatrolError(f"The output of run {run.run_id} has the digest {scope.digest[:12]}", remedy)
        if not (yes or as_json) and sys.stdin.isatty():
            _show(context, run)
            click.confirm("Approve it?", abort=True)
        run = approvals.approve(context, run.run_id, scope, by, clock.now())
    if as_json:
        output.print_json(run_view.as_json(context.local.outbox, run))
    elif reject:
        output.say(f"Rejected run {run.run_id} of {run.routine}.")
    else:
        following = "`dawnpatrol deliver` or the next tick sends it" if run.pending else "the next stage may use it"
        output.say(f"Approved run {run.run_id} of {run.routine}. Nothing was sent: {following}.")


def _list(context: RoutineContext, as_json: bool) -> None:
    waiting = approvals.review_requests(context)
    if as_json:
        output.print_json({"runs": [run_view.as_json(context.local.outbox, run) for run in waiting]})
        return
    for run in waiting:
        assert run.approval_request is not None
        output.say(
            f"{run_view.describe(context.local.outbox, run)}\n{run_view.describe_scope(run.approval_request.scope)}"
        )
    if not waiting:
        output.say("Nothing awaits approval.")


def _show(context: RoutineContext, run: RunRecord) -> None:
    assert run.approval_request is not None
    content = context.output_of(run)
    output.say("Its output is not on this machine." if content is None else decode(content))
    output.say(f"\nRun {run.run_id} of {run.routine}\n{run_view.describe_scope(run.approval_request.scope)}")
