"""The options that name a workflow's job."""

from collections.abc import Callable

import click

from dawnpatrol.commands.helpers.workflow_listing import list_jobs_in
from gateways.errors import UsageError
from gateways.git import Repository
from lanes.core.context import RepoContext
from lanes.replay.named_job import named_job
from lanes.replay.replay import Replay, runnable_here
from lanes.replay.workflow.listing import Listing
from state.config.project import Config
from state.markup import first_few, one_line


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--workflow", metavar="FILE", help="The workflow, such as ci.yml, if several have the job."),
        click.option("--job", metavar="NAME", help='Its job: an id, or one cell, such as "test (3.12)".'),
        click.option("--step", metavar="NAME", help="The step to end with. Default: the job's last check."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def replay_from_options(
    repository: Repository, config: Config, commit: str, workflow: str | None, job: str | None, step: str | None
) -> Replay:
    if not job:
        raise UsageError("No job is named", "Add --job. `dawnpatrol replay --list` shows the jobs.")
    workflow = workflow or workflow_with(job, list_jobs_in(repository))
    branch = config.default_branch or repository.guess_default_branch() or "main"
    replays = named_job(RepoContext(repository, config, branch, None), commit, workflow, job, step)
    return runnable_here(replays, repository.git.deadline)


def workflow_with(job: str, listing: Listing) -> str:
    """Find the one workflow that has a job with this id. A cell, such as `test (3.12)`, starts with its job's id."""
    job_id = job.partition(" (")[0]
    workflows = [each.workflow for each in listing.jobs if each.job == job_id]
    if not workflows:
        remedy = "`dawnpatrol replay --list` shows the ids. To give a job's name instead, add --workflow."
        raise UsageError(f"No workflow has a job with the id {one_line(job_id)!r}", remedy)
    if len(workflows) > 1:
        names = first_few([one_line(name) for name in workflows])
        raise UsageError(f"Several workflows have a job {one_line(job_id)!r}", f"Choose one with --workflow: {names}.")
    return workflows[0]


def commit_named(repository: Repository, revision: str) -> str:
    if commit := repository.git.commit_of(revision):
        return commit
    raise UsageError(f"There is no commit {revision!r} here", "Commit or fetch it, or name another with --base.")
