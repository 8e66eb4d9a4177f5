import sys
from dataclasses import asdict

import click

from dawnpatrol.commands.helpers.job_options import commit_named, job_options, replay_from_options
from dawnpatrol.commands.helpers.options import DurationType, common_options, open_workspace, repository_here
from dawnpatrol.commands.helpers.workflow_listing import list_jobs_in
from dawnpatrol.views import output, replay_list
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from lanes.checkout import CheckoutFactory
from lanes.replay.failed_job import FailedJob, failed_job
from lanes.replay.replay import Replay, runnable_here
from lanes.replay.run_once import Replayed, run_once
from routines.core.workspace import Workspace
from routines.patrol.starting_state import load_starting_state
from state.config.project import load_config
from state.markup import one_line


@click.command()
@click.argument("finding", required=False)
@job_options
@click.option("--base", metavar="REV", help="The commit to run. Default: HEAD, or for a finding the default branch.")
@click.option("--list", "only_list", is_flag=True, help="List the jobs and what each would lack, and run nothing.")
@click.option("--max-duration", type=DurationType(), help="Stop after this long, such as 10m.")
@common_options
def replay(
    finding: str | None,
    workflow: str | None,
    job: str | None,
    step: str | None,
    base: str | None,
    only_list: bool,
    max_duration: float | None,
    repo: str | None,
    local: bool,
    as_json: bool,
) -> None:
    """Repeat a CI job here, in a sandbox and a checkout of its own. It exits 1 if a step fails.

    \b
    Examples:
      dawnpatrol replay f475715ea
      dawnpatrol replay --job lint
      dawnpatrol replay --workflow ci.yml --job "test (3.12)"
      dawnpatrol replay --list
    """
    if [bool(finding), bool(workflow or job or step), only_list].count(True) != 1:
        raise UsageError("Name one thing to replay", "Give a finding, or --job, or --list.")
    repository = repository_here()
    if only_list:
        replay_list.show(list_jobs_in(repository), as_json=as_json)
        return
    config = load_config(repository.root)
    deadline = Deadline(max_duration or config.max_duration)
    repository = repository.until(deadline)
    if finding:
        workspace = open_workspace(repo, local=local).within(deadline.remaining)
        chosen, commit = _for_finding(workspace, finding.removeprefix("#"), base)
    else:
        commit = commit_named(repository, base or "HEAD")
        if not base and repository.git.ask("status", "--porcelain", "--untracked-files=no"):
            output.say_warning("Changes that are not committed are left out.")
        chosen = replay_from_options(repository, config, commit, workflow, job, step)
    replayed = run_once(CheckoutFactory(repository, config, deadline, confined=True), chosen, commit)
    _show(chosen, commit, replayed, as_json=as_json)
    sys.exit(0 if replayed.result == "passed" else 1)


def _for_finding(workspace: Workspace, name: str, base: str | None) -> tuple[Replay, str]:
    start = load_starting_state(workspace)
    finding, context = start.stored.state.ledger.finding(name), workspace.repo_context(start.default_branch)
    if finding is None:
        raise UsageError(f"There is no finding {one_line(name)!r}", "LOOP_STATE.md and the inbox list their ids.")
    commit = commit_named(context.repository, base) if base else context.base()
    failed = failed_job(context, finding.problem, commit) if finding.problem else FailedJob()
    if not failed.replays:
        cause = failed.why_not or f"Finding {finding.id} did not fail in a job that this commit's workflows have"
        raise DawnpatrolError(cause, "`dawnpatrol replay --list` shows which jobs can be replayed.")
    return runnable_here(failed.replays, workspace.deadline), commit


def _show(chosen: Replay, commit: str, replayed: Replayed, *, as_json: bool) -> None:
    job = chosen.job
    endings = {
        "passed": "passed",
        "failed": f"failed with exit code {replayed.code}",
        "timed-out": "hit `test_timeout`",
    }
    summary = f"{one_line(job.name)} at {commit[:7]}: the step `{one_line(replayed.step)}` {endings[replayed.result]}."
    text = "\n".join([*replayed.output.splitlines(), summary])
    output.print_result(
        {"workflow": job.workflow, "job": job.name, "commit": commit, **asdict(replayed)}, text, as_json=as_json
    )
