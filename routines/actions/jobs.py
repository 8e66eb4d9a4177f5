"""The jobs that hold the write token. Neither runs any of a routine's commands."""

import json
from datetime import timedelta

from gateways import clock
from gateways.errors import UsageError
from routines.actions.collect import collect, collect_leftovers
from routines.actions.context import ActionsJobContext
from routines.actions.layout import REGENERATE, job_of, own_routines, stamp_of
from routines.actions.rounds import open_round
from routines.approval.announce import announce_offers
from routines.approval.approvals import review_holds
from routines.approval.comments import hear_approvals
from routines.delivery.queue import has_due, send_due
from routines.runner.recovery import give_up
from routines.runner.tick import with_cursors
from state.config.catalog import Catalog
from state.config.routine_files import path_of

_LOOKBACK = timedelta(days=1)
"""GitHub starts a scheduled run hours late at times."""


def open_job(beat: ActionsJobContext) -> None:
    """It holds no delivery credential, so it sends nothing."""
    desk = beat.desk
    _check_workflow(beat)
    # Any run that this workflow run has open already is from an earlier attempt at it.
    lost = [run for run in beat.own_runs if run.status == "running" and run.vouched is None]
    beat.ended += [give_up(desk, run, with_its_workflow=True).run_id for run in lost]
    collect_leftovers(beat)
    if beat.trigger.wakes or beat.trigger.approves:
        catalog, now = Catalog(beat.routines, {}), clock.now()
        desk.update(lambda book: with_cursors(book, catalog, now, _LOOKBACK), "Note the schedules")
        heard = hear_approvals(desk, beat.hosting)
        beat.approved += [run.run_id for run in heard.approved]
        beat.errors += heard.errors
    open_round(beat, 1)
    beat.errors += announce_offers(desk, beat.hosting)
    # Only a delivering job knows the addresses that an offer is bound to.
    is_unbound = any(run.awaits_approval for run in desk.book.runs if run.run_id in beat.outputs)
    beat.has_more |= is_unbound or has_due(desk, beat.to_send)


def deliver_job(beat: ActionsJobContext, number: int, needs: str) -> None:
    """`needs` is the workflow's context of that name, as JSON."""
    try:
        jobs = dict(json.loads(needs))
    except (ValueError, TypeError):
        raise UsageError("DAWNPATROL_NEEDS is not the workflow's `needs`", REGENERATE) from None
    for run in beat.own_runs:
        if run.status == "running" and job_of(run.routine) in jobs:
            collect(beat, run, jobs[job_of(run.routine)].get("outputs") or {})
    review_holds(beat.desk)
    _send(beat)
    open_round(beat, number + 1)
    # Runs that ended as they were opened have their end events to send.
    _send(beat)


def _send(beat: ActionsJobContext) -> None:
    beat.sent += [run.run_id for run in send_due(beat.desk, beat.to_send)]
    beat.errors += [error for error in announce_offers(beat.desk, beat.hosting) if error not in beat.errors]


def _check_workflow(beat: ActionsJobContext) -> None:
    catalog, request = beat.desk.catalog, beat.trigger.request
    if request and catalog.get(request).is_builtin:
        raise UsageError("Triage has a workflow of its own", "Start it with `gh workflow run dawnpatrol.yml`.")
    beat.errors += catalog.broken.values()
    for name, routine in own_routines(catalog).items():
        if name not in beat.layout:
            is_missed = routine.schedule or routine.events or name == request
            (beat.errors if is_missed else beat.warnings).append(f"This workflow has no job for `{name}`. {REGENERATE}")
        elif beat.layout[name].stamp != stamp_of(routine, beat.desk.workspace.config):
            beat.warnings.append(f"This workflow is older than {path_of(name)}, or than `report_to`. {REGENERATE}")
