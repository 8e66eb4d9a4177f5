import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import common_options
from dawnpatrol.views import output, run_view
from routines.approval.check_comments import read_approval_comments
from routines.delivery.queue import send_everything


@click.command()
@common_options
def deliver(repo: str | None, local: bool, as_json: bool) -> None:
    """Send everything that is approved or undelivered, ignoring back-off.

    \b
    Example:
      dawnpatrol deliver
    """
    context = open_routines(repo, local=local)
    has_read_comments = read_approval_comments(context)
    queued = {delivery.key for run in context.state.runs for delivery in run.pending}
    tried = send_everything(context)
    delivered = sum(d.key in queued and d.state == "delivered" for run in tried for d in run.deliveries)
    undelivered = len(queued) - delivered
    # A draft that a person vetoed, or that waits for room, is no failure.
    drafts = [(run, d) for run in tried for d in run.deliveries if d.key in queued and d.note]
    has_failed = undelivered > sum(d.state != "delivered" for _, d in drafts)
    total = f"Delivered {delivered}; not delivered {undelivered}." if queued else "Nothing waits to be sent."
    output.print_result(
        {"delivered": delivered, "undelivered": undelivered, "runs": run_view.all_as_json(context, tried)},
        "\n".join([*(f"{run.routine}: {d.summary}" for run, d in drafts), total]),
        as_json=as_json,
    )
    sys.exit(0 if has_read_comments and not has_failed else 1)
