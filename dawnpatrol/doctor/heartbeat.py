"""Check that the triage workflow's scheduled runs are being recorded."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfoNotFoundError

from cronsim import CronSimError

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from dawnpatrol.doctor.workflow import ROUTINES_WORKFLOW, needed_files, our_workflows, result_without_actions
from gateways import clock
from gateways.errors import UsageError
from gateways.github import Json
from state.config.cron import Cron

# Users have reported scheduled runs that began 19 hours late.
SLACK_ON_ACTIONS = timedelta(hours=20)
_CRON_FIELDS = 5


def check_heartbeat(context: DoctorContext) -> CheckResult:
    if skipped := result_without_actions(context):
        return skipped
    schedules = [entry for file in needed_files(context) for entry in file.schedules]
    if not schedules:
        return unknown("The workflow has no schedule, so no run is ever due.")
    now = clock.now()
    upcoming = next_due(schedules, now)
    if runs := context.state.need().state.runs:
        last = max(runs, key=lambda run: run.started_at)
        since, last_run = last.started_at, f"The last run began {in_utc(last.started_at)} ({last.triage_status})."
    else:
        workflows = our_workflows(context.workflows.need())
        known = [workflow for path, workflow in workflows.items() if not ROUTINES_WORKFLOW.fullmatch(path)]
        since = min((datetime.fromisoformat(workflow["created_at"]) for workflow in known), default=now)
        last_run = "No run is on record."
    due = next_due(schedules, since)
    if now - due > SLACK_ON_ACTIONS:
        remedy = (
            "See that the workflow is enabled and that the variable DAWNPATROL_PAUSED is not set, "
            f"then read its last run at {context.web_url}/actions"
        )
        return problem(f"{last_run} One was due {in_utc(due)}.", remedy)
    late = f"One was due {in_utc(due)}, and GitHub is often hours late." if due <= now else None
    detail = f"{last_run} {late or f'The next is due {in_utc(upcoming)}.'}"
    return ok(detail) if runs else unknown(detail, "To try it now, start the workflow by hand.")


def next_due(schedules: list[Json], after: datetime) -> datetime:
    return min(_next_of(entry, after) for entry in schedules)


def _next_of(entry: Json, after: datetime) -> datetime:
    cron, zone = str(entry.get("cron", "")), entry.get("timezone")
    try:
        due = Cron(cron, str(zone or "UTC")).next_after(after) if len(cron.split()) == _CRON_FIELDS else None
    except CronSimError:
        due = None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UsageError(f"The workflow's time zone {zone!r} is unknown", "Give one such as Europe/Berlin.") from error
    if due is None:
        raise UsageError(f"The workflow's schedule {cron!r} is never due", "Give five fields, such as `17 6 * * 1-5`.")
    return due


def in_utc(when: datetime) -> str:
    return f"{when.astimezone(UTC):%a %Y-%m-%d %H:%M} UTC"
