"""The jobs that hold the write token. Neither runs any of a routine's commands."""

import json
from collections.abc import Collection
from datetime import timedelta

from gateways import clock
from gateways.errors import UsageError
from routines.actions.collect import collect, collect_earlier, uploaded_by
from routines.actions.context import ActionsJobContext
from routines.actions.job_report import JobReport
from routines.actions.layout import REGENERATE, job_for, own_routines, stamp_of
from routines.actions.rounds import start_round
from routines.approval.announce import announce_requests
from routines.approval.approvals import review_requests
from routines.approval.comments import apply_approval_comments
from routines.delivery.queue import has_due, send_due
from routines.runner.recover import end_as_interrupted
from routines.runner.tick import with_cursors
from state.config.catalog import Catalog
from state.config.routine_files import path_of

_LOOKBACK = timedelta(days=1)
"""GitHub starts a scheduled run hours late at times."""


def open_job(job: ActionsJobContext) -> JobReport:
    """Read approvals and start the first round. It holds no delivery credential, so it sends nothing."""
    context, report = job.context, _check_workflow(job)
    # Any run that this workflow run has open already is from an earlier attempt at it.
    lost = [run for run in job.own_runs if run.status == "running" and run.pending_artifact is None]
    report += JobReport(ended=tuple(end_as_interrupted(context, run, due_again=True).run_id for run in lost))
    report += collect_earlier(context, job.workflow_run)
    if job.event.is_tick or job.event.approves:
        catalog, now = Catalog(job.routines, {}), clock.now()
        context.store.update(lambda state: with_cursors(state, catalog, now, _LOOKBACK), "Note the schedules")
        approved, errors = apply_approval_comments(context)
        report += JobReport(approved=approved, errors=errors)
    report += start_round(job, 1)
    report += JobReport(errors=tuple(announce_requests(context)))
    # Only a delivering job knows the addresses that a request is bound to.
    is_unbound = any(run.awaits_approval for run in context.state.runs if run.run_id in report.outputs)
    return report + JobReport(has_more=is_unbound or has_due(context, job.runs_to_send()))


def deliver_job(job: ActionsJobContext, number: int, needs: str) -> JobReport:
    """End a round's runs, send the queue, and start the next round. `needs` is that workflow context, as JSON."""
    try:
        jobs = dict(json.loads(needs))
    except (ValueError, TypeError):
        raise UsageError("DAWNPATROL_NEEDS is not the workflow's `needs`", REGENERATE) from None
    report = JobReport()
    for run in job.own_runs:
        if run.status == "running" and job_for(run) in jobs:
            report += collect(job.context, run, uploaded_by(jobs, run, number, job.workflow_run))
    review_requests(job.context)
    report += _send(job, report.sent)
    report += start_round(job, number + 1)
    # Runs that ended as they were started have their end events to send.
    return report + _send(job, report.sent)


def _send(job: ActionsJobContext, tried: Collection[str]) -> JobReport:
    sent = tuple(run.run_id for run in send_due(job.context, job.runs_to_send(tried)))
    return JobReport(sent=sent, errors=tuple(announce_requests(job.context)))


def _check_workflow(job: ActionsJobContext) -> JobReport:
    """Report bad routine files, and routines that changed since the workflow was written."""
    catalog, request = job.context.catalog, job.event.request
    if request and catalog.get(request).is_builtin:
        raise UsageError("Triage has a workflow of its own", "Start it with `gh workflow run dawnpatrol.yml`.")
    errors = list(catalog.broken.values())
    warnings: list[str] = []
    for name, routine in own_routines(catalog).items():
        if name not in job.routines:
            is_missed = routine.schedule or routine.events or name == request
            (errors if is_missed else warnings).append(f"This workflow has no job for `{name}`. {REGENERATE}")
        elif job.layout[name].stamp != stamp_of(routine, job.context.workspace.config):
            warnings.append(f"This workflow is older than {path_of(name)}, or than `report_to`. {REGENERATE}")
    return JobReport(errors=tuple(errors), warnings=tuple(warnings))
