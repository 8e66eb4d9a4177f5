import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import common_options, routine_names
from dawnpatrol.views import output, run_view
from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from gateways.files import decode
from routines.approval import approvals, rejections
from routines.runner.context import RoutineContext

_SHORTEST_DIGEST = 8


@click.command()
@click.argument("name", metavar="[RUN|ROUTINE]", required=False, shell_complete=routine_names)
@click.option("--digest", metavar="HEX", help="Approve only if the output's digest starts with this.")
@click.option("--reject", is_flag=True, help="Withdraw the output, so that it is never sent or built on.")
@click.option("--reason", metavar="TEXT", help="With --reject: run the stage again, with this as its feedback.")
@click.option("--subject", metavar="SUBJECT", help="Of the routine's outputs, the one for this subject.")
@click.option("--yes", "-y", is_flag=True, help="Do not show the output and ask.")
@common_options
def approve(
    name: str | None,
    digest: str | None,
    reject: bool,
    reason: str | None,
    subject: str | None,
    yes: bool,
    repo: str | None,
    local: bool,
    as_json: bool,
) -> None:
    """Approve an output, or list those that wait. It sends nothing.

    \b
    Examples:
      dawnpatrol approve
      dawnpatrol approve draft && dawnpatrol deliver
      dawnpatrol approve draft --subject acme --reject --reason "Too long"
    """
    if reason is not None and not (reject and reason.strip()):
        raise UsageError("--reason takes some text, and goes with --reject", "Add what is missing, or leave it out.")
    if name is None and (reject or digest or subject):
        raise UsageError("No run is named", "Give a run's id or a routine's name; `dawnpatrol approve` lists them.")
    context = open_routines(repo, local=local)
    if name is None:
        _list_waiting(context, as_json)
        return
    by = context.workspace.within(60).require_checkout().user()
    if reject:
        run = rejections.unsent_run(context, name, subject)
        run = rejections.reject(context, run.run_id, by, clock.now(), reason or "")
        text = f"Rejected run {run.run_id} of {run_view.name_of(run)}. {rejections.what_follows(run)}"
    else:
        run = approvals.run_awaiting_approval(context, name, subject)
        assert run.approval_request is not None
        scope = run.approval_request.scope
        if digest is not None and not (
            len(digest) >= _SHORTEST_DIGEST and scope.whole_digest.startswith(digest.lower())
        ):
            remedy = f"Read it again, and give at least {_SHORTEST_DIGEST} digits."
            raise DawnpatrolError(f"The output of run {run.run_id} has the digest {scope.whole_digest[:12]}", remedy)
        if not (yes or as_json) and sys.stdin.isatty():
            content = context.output_of(run)
            output.say("Its output is not on this machine." if content is None else decode(content))
            if run.patch:
                output.say(run_view.describe_patch(context, run))
            output.say(f"\nRun {run.run_id} of {run.routine}\n{run_view.describe_scope(run)}")
            click.confirm("Approve it?", abort=True)
        run = approvals.approve(context, run.run_id, scope, by, clock.now())
        next_step = "the next stage may use it" if context.catalog.stages_from(run.routine)[1:] else "it has no target"
        if any(delivery.carries == "output" for delivery in run.pending):
            next_step = "`dawnpatrol deliver` or the next tick sends it"
        text = f"Approved run {run.run_id} of {run_view.name_of(run)}. Nothing was sent: {next_step}."
    output.print_result(run_view.as_json(context.local.outbox, run), text, as_json=as_json)


def _list_waiting(context: RoutineContext, as_json: bool) -> None:
    waiting = approvals.review_requests(context)
    text = "\n".join(f"{run_view.describe(context, run)}\n{run_view.describe_scope(run)}" for run in waiting)
    runs = run_view.all_as_json(context, waiting)
    output.print_result({"runs": runs}, text or "Nothing awaits approval.", as_json=as_json)
