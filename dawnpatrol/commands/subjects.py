import click

from dawnpatrol.commands.helpers.open_routines import open_routines
from dawnpatrol.commands.helpers.options import common_options, routine_names
from dawnpatrol.views import output
from gateways import clock
from routines.subjects.cancel import cancel_jobs
from routines.subjects.jobs import review_jobs
from routines.subjects.overview import JobOverview, overviews

_MOST_ENDED_ROWS = 20


@click.command()
@click.argument("name", metavar="[ROUTINE]", required=False, shell_complete=routine_names)
@click.option(
    "--cancel",
    "to_cancel",
    multiple=True,
    metavar="SUBJECT",
    help="End this subject's job, or the job with this id. May be repeated.",
)
@common_options
def subjects(name: str | None, to_cancel: tuple[str, ...], repo: str | None, local: bool, as_json: bool) -> None:
    """Show where each subject's job stands, or cancel one. A routine's name limits it to that chain.

    \b
    Examples:
      dawnpatrol subjects
      dawnpatrol subjects --cancel acme
    """
    context = open_routines(repo, local=local)
    if name and all(job.first_stage != name for job in context.state.jobs):
        name = context.catalog.first_stage(context.catalog.get(name).name).name
    cancelled = cancel_jobs(context, to_cancel, name)
    review_jobs(context)
    found = [job for job in overviews(context.local, context.state, clock.now()) if name in (None, job.routine)]
    for job in cancelled:
        output.say(
            f"Cancelled the job of {job.subject} in {job.first_stage}. Nothing more of it is sent.", aside=as_json
        )
    if as_json:
        listed = [job.model_dump(mode="json") for job in found]
        output.print_json({"subjects": listed, "cancelled": [job.id for job in cancelled]})
    elif not cancelled:
        _list(found)


def _list(jobs: list[JobOverview]) -> None:
    if not jobs:
        output.say("No subject has a job. A routine with `for_each: item` opens one for each new item.")
        return
    shown = jobs[: sum(job.ended_at is None for job in jobs) + _MOST_ENDED_ROWS]
    rows = ((job.subject, job.mode, job.stage, job.status, f"{job.note} {job.command}".strip()) for job in shown)
    output.print_table(("Subject", "Mode", "Stage", "Status", "Next"), rows)
    if rest := len(jobs) - len(shown):
        output.say(f"{rest} more have ended. --json lists them.")
