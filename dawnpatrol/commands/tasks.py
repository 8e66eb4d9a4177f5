from contextlib import suppress

import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import json_option, repository_here
from dawnpatrol.views import output, task_view
from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.loop.task_store import TaskListing, TaskStore
from state.models.task import LoopTask


@click.command()
@click.option("--cancel", "to_cancel", multiple=True, metavar="ID", help="End this task. May be repeated.")
@json_option
def tasks(to_cancel: tuple[str, ...], as_json: bool) -> None:
    """List the tasks of this clone's loops, or cancel one.

    \b
    Examples:
      dawnpatrol tasks
      dawnpatrol tasks --cancel 4f2a1c
    """
    store = TaskStore(repository_here())
    if unknown := [task_id for task_id in to_cancel if not store.has(task_id)]:
        raise UsageError(f"There is no task {unknown[0]!r}", "`dawnpatrol tasks` lists them.")
    for task_id in to_cancel:
        note = " Its loop stops once any run in progress has ended." if store.remove(task_id) else ""
        output.say(f"Cancelled {task_id}.{note}", aside=as_json)
    # A loop that was killed may have left a run open, and its command running.
    with suppress(DawnpatrolError):
        open_routines(None, local=True)
    listing = store.listing(clock.now())
    for error in listing.unreadable.values():
        output.say_warning(error)
    if as_json:
        listed = [{**task_view.as_json(task), "held": task.id in listing.held} for task in listing.tasks]
        output.print_json({"tasks": listed, "cancelled": list(to_cancel), "errors": list(listing.unreadable.values())})
    elif not to_cancel:
        _list(listing)


def _list(listing: TaskListing) -> None:
    if not listing.tasks:
        output.say("There are no tasks. `dawnpatrol loop` starts one.")
        return
    headings = ("Id", "Task", "Pace", "Next run", "Expires", "Loop", "Runs", "Spent")
    output.print_table(headings, (_row(task, is_running=task.id in listing.held) for task in listing.tasks))
    if len(listing.held) < len(listing.tasks):
        output.say("A stopped task does not run. `dawnpatrol loop --resume` restores it.")


def _row(task: LoopTask, *, is_running: bool) -> tuple[object, ...]:
    next_run = task.next_at and ("due" if task.next_at <= clock.now() else task_view.local_time(task.next_at))
    return (
        task.id,
        task_view.describe_action(task).removeprefix("the "),
        task_view.describe_pace(task),
        next_run or "",
        task_view.local_time(task.expires_at),
        "live" if is_running else "stopped",
        task.fires,
        "" if task.spent is None else f"${task.spent:.2f}",
    )
