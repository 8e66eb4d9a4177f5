"""The jobs that hold the write token. Neither runs any of a routine's commands."""

import json
from datetime import timedelta
from typing import Any

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.hosted.beat import Beat
from routines.hosted.comments import hear_approvals
from routines.hosted.layout import REGENERATE, job_of, own_routines, stamp_of
from routines.hosted.offers import announce_offers
from routines.hosted.rounds import open_round
from routines.hosted.vetting import vetted
from routines.runner.closing import close_run
from routines.runner.queue import has_due, send_due
from routines.runner.recovery import end_abandoned, give_up
from routines.runner.ticket import Product
from routines.runner.ticking import with_cursors
from state.catalog import Catalog, path_of
from state.logbook import RoutineRun

_LOOKBACK = timedelta(days=1)
"""GitHub starts a scheduled run hours late at times."""
_SECONDS_TO_FETCH = 300


def open_job(beat: Beat) -> None:
    """It holds no delivery credential, so it sends nothing."""
    desk = beat.desk
    _check_workflow(beat)
    # Any run that this workflow run has open already is from an earlier attempt at it.
    lost = [give_up(desk, run) for run in beat.own_runs if run.status == "running"]
    beat.ended += [run.run_id for run in (*lost, *end_abandoned(desk))]
    if beat.trigger.wakes:
        catalog, now = Catalog(beat.routines, {}), clock.now()
        desk.update(lambda book: with_cursors(book, catalog, now, _LOOKBACK), "Note the schedules")
        heard = hear_approvals(desk, beat.hosting)
        beat.approved += [run.run_id for run in heard.approved]
        beat.errors += heard.errors
    open_round(beat, 1)
    beat.errors += announce_offers(desk, beat.hosting)
    beat.has_more |= has_due(desk, beat.to_send)


def deliver_job(beat: Beat, number: int, needs: str) -> None:
    """`needs` is the workflow's context of that name, as JSON."""
    try:
        jobs = dict(json.loads(needs))
    except (ValueError, TypeError):
        raise UsageError("DAWNPATROL_NEEDS is not the workflow's `needs`", REGENERATE) from None
    for run in beat.own_runs:
        if run.status == "running" and job_of(run.routine) in jobs:
            beat.ended.append(_close(beat, run, jobs[job_of(run.routine)].get("outputs") or {}).run_id)
    _send(beat)
    open_round(beat, number + 1)
    # Runs that ended as they were opened have their end events to send.
    _send(beat)


def _send(beat: Beat) -> None:
    beat.sent += [run.run_id for run in send_due(beat.desk, beat.to_send)]
    beat.errors += [error for error in announce_offers(beat.desk, beat.hosting) if error not in beat.errors]


def _close(beat: Beat, run: RoutineRun, outputs: dict[str, Any]) -> RoutineRun:
    desk, artifact, digest = beat.desk, str(outputs.get("artifact")), str(outputs.get("product") or "")
    if not (digest and artifact.isascii() and artifact.isdecimal() and len(artifact) < 20):
        return give_up(desk, run)
    desk.deadline.reset(_SECONDS_TO_FETCH)
    try:
        left = vetted(beat.hosting.github, run, desk.catalog.get(run.routine), int(artifact), digest)
    except DawnpatrolError as error:
        # As for an abandoned run, all that it was granted counts as spent.
        return close_run(desk, Product(run_id=run.run_id, reason=str(error), errors=(str(error),), attempts=1))
    if left.output is not None:
        beat.outputs[run.run_id] = left.output
    return close_run(desk, left.product, int(artifact))


def _check_workflow(beat: Beat) -> None:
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
