"""`dawnpatrol job`: the steps of the generated workflows."""

import json
import secrets
import sys
from functools import partial
from pathlib import Path

import click

from dawnpatrol.commands import job_routines
from dawnpatrol.commands.helpers.finish_triage import finish_triage
from dawnpatrol.commands.helpers.options import FOLDER, json_option, open_workspace, out_option
from dawnpatrol.views import output, step_files
from routines.core.job_files import ForgeryError
from routines.patrol import jobs
from routines.patrol.handoff import Handoff
from routines.patrol.run import TriageRun
from state.models.run_record import ON_ACTIONS

_plan_option = click.option("--plan", "plan_folder", type=FOLDER, required=True, help="The folder with plan.json.")
_digest_option = click.option("--digest", envvar="DAWNPATROL_DIGEST", required=True, help="From the plan job.")
_seal_option = click.option("--seal", envvar="DAWNPATROL_SEAL", required=True, help="From the plan job.")
_lane_option = click.option("--lane", metavar="ID", required=True, help="One of the plan's lanes.")


@click.group(commands=[job_routines.open_job, job_routines.body, job_routines.verify_patch, job_routines.deliver])
def job() -> None:
    """Jobs with separate privileges. `init` writes the workflows that call them.

    \b
    Example:
      dawnpatrol job plan --dry-run --out plan
    """


@job.command()
@out_option
@click.option("--dry-run", is_flag=True, envvar="DAWNPATROL_DRY_RUN", help="Write nothing.")
@click.option("--max-lanes", type=click.IntRange(0), envvar="DAWNPATROL_MAX_LANES", help="New lanes in this run.")
@click.option("--finding", metavar="ID", envvar="DAWNPATROL_FINDING", help="Work on this finding only.")
@json_option
def plan(out: Path, dry_run: bool, max_lanes: int | None, finding: str | None, as_json: bool) -> None:
    """Read and plan. With no lane to work, the workflow run ends here."""
    workspace = open_workspace(None, local=False, max_lanes=max_lanes)
    outputs = {"lanes": ""}

    def body(run: TriageRun) -> None:
        if handoff := jobs.plan_job(run, (finding or "").strip().removeprefix("#") or None):
            lanes = json.dumps(handoff.lanes)
            outputs.update(lanes=lanes, base=handoff.base, digest=handoff.save(out), seal=secrets.token_hex(16))
            run.leave_for_later_job()

    outcome = TriageRun(workspace, dry_run=dry_run).perform(body)
    step_files.set_outputs(outputs)
    code = finish_triage(outcome, workspace, as_json=as_json, home=ON_ACTIONS)
    # The publish job reports a run that goes on, and needs this one to be green.
    sys.exit(0 if outcome.handed_on else code)


@job.command()
@_plan_option
@_digest_option
@_lane_option
def tools(plan_folder: Path, digest: str, lane: str) -> None:
    """Fetch the toolchains and apt packages of the job that one lane will replay."""
    from dawnpatrol.commands.helpers.fetch_tools import fetch_tools  # slow to import, and only this job uses it

    handoff = Handoff.load(plan_folder, digest)
    if replays := jobs.replays_for(open_workspace(None, local=False, token_needed=False), handoff, lane):
        fetch_tools(*replays)
    else:
        output.say(f"Finding {lane} has no job to replay, so there is nothing to fetch.")


@job.command()
@_plan_option
@_digest_option
@_lane_option
@out_option
def work(plan_folder: Path, digest: str, lane: str, out: Path) -> None:
    """Reproduce, bisect and fix one lane, and then those that may have its cause."""
    handoff = Handoff.load(plan_folder, digest)
    workspace = open_workspace(None, local=False, token_needed=False)
    for name, result in jobs.work_job(workspace, handoff, lane, out).items():
        reason = result.error or result.note or result.reproduction
        output.say(f"Finding {name}: {f'its patch is {result.receipt.verdict}' if result.receipt else reason}")


@job.command()
@_plan_option
@_digest_option
@_seal_option
@_lane_option
@click.option("--result", "results", type=FOLDER, required=True, help="The folder with the work job's result.")
@out_option
def verify(plan_folder: Path, digest: str, seal: str, lane: str, results: Path, out: Path) -> None:
    """Judge one lane's patch, on a runner that the agent never touched."""
    handoff = Handoff.load(plan_folder, digest)
    workspace = open_workspace(None, local=False, token_needed=False)
    for name, verdict in jobs.verify_job(workspace, handoff, lane, results, out, seal).items():
        reason = "an existing patch fixes it" if verdict.fixed_by else verdict.note or "there is no patch"
        output.say(f"Finding {name}: {verdict.receipt.verdict if verdict.receipt else reason}")


@job.command()
@_plan_option
@_digest_option
@_seal_option
@click.option("--artifacts", type=FOLDER, required=True, help="The folder with result-ID and verdict-ID.")
@json_option
def publish(plan_folder: Path, digest: str, seal: str, artifacts: Path, as_json: bool) -> None:
    """Check what the lanes left, publish it, and end the run."""
    workspace = open_workspace(None, local=False)
    try:
        handoff = Handoff.load(plan_folder, digest)
    except ForgeryError as error:
        outcome = TriageRun(workspace).perform(partial(jobs.publish_without_plan, error=error))
    else:
        body = partial(jobs.publish_job, handoff=handoff, artifacts=artifacts, seal=seal)
        outcome = TriageRun(workspace, resuming=handoff.record).perform(body)
    sys.exit(finish_triage(outcome, workspace, as_json=as_json, home=ON_ACTIONS))
