"""`dawnpatrol deliver`"""

import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import json_option, local_option, repo_option
from dawnpatrol.views import output, run_view
from routines.approval.check_comments import read_approval_comments
from routines.delivery.queue import send_everything


@click.command()
@repo_option
@local_option
@json_option
def deliver(repo: str | None, local: bool, as_json: bool) -> None:
    """Send everything that is approved or undelivered, ignoring back-off.

    \b
    Example:
      dawnpatrol deliver
    """
    context = open_routines(repo, local=local)
    has_read_comments = read_approval_comments(context)
    before = {delivery.key for run in context.state.runs for delivery in run.pending}
    taken_up = send_everything(context)
    delivered = sum(d.key in before and d.state == "delivered" for run in taken_up for d in run.deliveries)
    undelivered = len(before) - delivered
    if as_json:
        shown = [run_view.as_json(context.local.outbox, run) for run in taken_up]
        output.print_json({"delivered": delivered, "undelivered": undelivered, "runs": shown})
    else:
        output.say(f"Delivered {delivered}; not delivered {undelivered}." if before else "Nothing waits to be sent.")
    sys.exit(0 if has_read_comments and not undelivered else 1)
