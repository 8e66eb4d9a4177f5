"""`dawnpatrol deliver`"""

import sys

import click

from dawnpatrol.commands.helpers.open_routines import open_desk
from dawnpatrol.commands.helpers.options import json_option, local_option, repo_option
from dawnpatrol.views import output, run_view
from routines.approval.check_comments import hear_comments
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
    desk = open_desk(repo, local=local)
    is_heard = hear_comments(desk)
    before = {parcel.key for run in desk.book.runs for parcel in run.pending}
    taken_up = send_everything(desk)
    delivered = sum(p.key in before and p.state == "delivered" for run in taken_up for p in run.parcels)
    undelivered = len(before) - delivered
    if as_json:
        shown = [run_view.as_json(desk, run) for run in taken_up]
        output.print_json({"delivered": delivered, "undelivered": undelivered, "runs": shown})
    else:
        output.say(f"Delivered {delivered}; not delivered {undelivered}." if before else "Nothing waits to be sent.")
    sys.exit(0 if is_heard and not undelivered else 1)
