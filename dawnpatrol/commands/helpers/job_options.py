"""The options that name a workflow's job."""

from collections.abc import Callable

import click

from gateways.errors import UsageError
from gateways.git import Repository
from lanes.core.context import RepoContext
from lanes.replay.named_job import named_job
from lanes.replay.replay import Replay, runnable_here
from state.config.project import Config


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--workflow", metavar="FILE", help="The workflow, such as ci.yml."),
        click.option("--job", metavar="NAME", help='Its job: an id, or one cell, such as "test (3.12)".'),
        click.option("--step", metavar="NAME", help="The step to end with. Default: the job's last check."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def replay_from_options(
    repository: Repository, config: Config, commit: str, workflow: str | None, job: str | None, step: str | None
) -> Replay:
    if not (workflow and job):
        raise UsageError("A job is named by both --workflow and --job", "`dawnpatrol replay --list` shows them.")
    branch = config.default_branch or repository.guess_default_branch() or "main"
    replays = named_job(RepoContext(repository, config, branch, None), commit, workflow, job, step)
    return runnable_here(replays, repository.git.deadline)


def commit_named(repository: Repository, revision: str) -> str:
    if commit := repository.git.commit_of(revision):
        return commit
    raise UsageError(f"There is no commit {revision!r} here", "Commit or fetch it, or name another with --base.")
