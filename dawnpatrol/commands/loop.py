import sys
from typing import Any

import click

from dawnpatrol.commands.helpers.loop_request import LoopRequest, new_task, with_limits
from dawnpatrol.commands.helpers.options import (
    DollarsType,
    DurationType,
    common_options,
    open_workspace,
    repository_here,
    routine_names,
)
from dawnpatrol.views import output
from dawnpatrol.views.loop_view import Narrator
from gateways import clock
from gateways.errors import INTERRUPTED, UsageError
from routines.loop.main_loop import Loop
from routines.loop.task_store import TaskStore
from state.models.task import LoopTask, TaskAction

_EXIT_CODES = {"done": 0, "failed": 1, "interrupted": INTERRUPTED}


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise click.UsageError(f"{error.format_message()} If it is the task's, put the task in quotes.") from error


@click.command(cls=_Command)
@click.argument("words", nargs=-1, metavar="[INTERVAL] [TASK]", shell_complete=routine_names)
@click.option("--run", "command", metavar="COMMAND", help="The task is this shell command.")
@click.option("--prompt", metavar="TEXT", help="The task is this prompt.")
@click.option("--once", type=DurationType(), help="Run once, after this long. Plain text is a reminder.")
@click.option("--until", metavar="COMMAND", help="Stop when this exits with 0.")
@click.option("--watch", metavar="COMMAND", help="Run on new lines of its output, at most once per INTERVAL.")
@click.option(
    "--resume", is_flag=True, help="Restore the stored tasks that no loop is running, or those whose ids follow."
)
@click.option("--max-runs", type=click.IntRange(1), help="Stop after this many runs.")
@click.option("--max-cost", type=DollarsType(0, min_open=True), help="Stop after spending this many US dollars.")
@click.option("--timeout", type=DurationType(), help="For each run.  [default: 30m, or the routine's own]")
@click.option("--agent", type=click.Choice(["claude", "codex"]), help="For a prompt.  [default: the config's]")
@click.option("--tools", multiple=True, metavar="TOOLS", help="What the agent may use.  [default: Read,Glob,Grep]")
@click.option("--env", multiple=True, metavar="NAME", help="A variable that the agent may see.")
@common_options
def loop(resume: bool, max_runs: int | None, max_cost: float | None, as_json: bool, **flags: Any) -> None:
    """Repeat a task in this terminal: a routine, a /skill, a prompt or a command.

    Without INTERVAL it paces itself. Without TASK it uses loop.md, else triage.

    \b
    Examples:
      dawnpatrol loop 20m triage
      dawnpatrol loop 5m --run "gh pr checks" --until "gh pr checks"
      dawnpatrol loop "read build.log, and tell me when the build has ended"
      dawnpatrol loop --watch "tail -n0 -F error.log" /diagnose
      dawnpatrol loop --once 40m "push the release branch"
    """
    store, narrator = TaskStore(repository_here()), Narrator(as_json=as_json)
    notes: list[str] = []
    if resume:
        ids = flags.pop("words")
        if any(value not in (None, False, ()) for value in flags.values()):
            raise UsageError("--resume restores tasks as they were", "Give it only ids, --max-runs and --max-cost.")
        tasks = [with_limits(task, max_runs, max_cost) for task in _claim_stored(store, ids, narrator)]
        for task in tasks:
            store.save(task)
    else:
        action_flags = {name: flags.pop(name) for name in TaskAction.model_fields if name in flags}
        task, notes = new_task(LoopRequest(**flags), action_flags)
        tasks = [with_limits(task, max_runs, max_cost)]
        store.add(tasks[0])
    runner = Loop(store, tasks, lambda repo, local: open_workspace(repo, local=local), narrator)
    try:
        for task in tasks:
            narrator.began(task, notes)
        runner.run()
        status = "done" if all(live.ending and live.ending.is_fine for live in runner.tasks) else "failed"
    except KeyboardInterrupt:
        status = "interrupted"
    narrator.finish(status, runner.tasks)
    sys.exit(_EXIT_CODES[status])


def _claim_stored(store: TaskStore, ids: tuple[str, ...], narrator: Narrator) -> list[LoopTask]:
    listing = store.listing(clock.now())
    for error in listing.unreadable.values():
        output.say_warning(error)
    for task in listing.expired:
        narrator.say(f"Task {task.id} has expired.")
    stored = [task.id for task in listing.tasks]
    if unknown := [task_id for task_id in ids if task_id not in stored]:
        raise UsageError(f"There is no task {unknown[0]!r} to resume", "`dawnpatrol tasks` lists them.")
    claimed = {task_id: store.claim(task_id) for task_id in dict.fromkeys(ids or stored)}
    for task_id in [task_id for task_id, task in claimed.items() if task is None]:
        narrator.say(f"Task {task_id} is left to the loop that holds it.")
    if not any(claimed.values()):
        narrator.say("There is nothing to resume.")
    return [task for task in claimed.values() if task]
