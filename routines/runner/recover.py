"""What each command about routines does first: end abandoned runs, finished jobs, and outputs that waited too long."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from gateways import clock, process
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from routines.approval.validity import withdrawn
from routines.core.locks import RunDirectory
from routines.core.recovery import abandoned_runs
from routines.delivery.messages import with_notices
from routines.delivery.queue import send_due
from routines.runner.chain import with_stale_waits_ended
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run, with_result
from routines.runner.inputs import RunResult
from routines.runner.local_routines import LocalRoutines
from routines.runner.shell import RUN_VARIABLE
from routines.subjects.jobs import with_ended_job, with_finished_jobs_ended
from state.models.message_field import from_job_json
from state.models.routine_state import RoutineState
from state.models.run_record import ON_ACTIONS, RunRecord

log = logging.getLogger(__name__)

KEPT_DAYS = 30
"""How long an output waits for its approval or its target."""


def recover(context: RoutineContext) -> None:
    send_due(context, [run.run_id for run in end_abandoned(context)])


def end_abandoned(context: RoutineContext) -> list[RunRecord]:
    """End the runs that died, and return them."""
    now, workflow_ended = clock.now(), set()

    def directory_of(run: RunRecord) -> RunDirectory | None:
        # Every runner on Actions has the same home, and none can see another's directories.
        return RunDirectory(context.repository, run.run_id) if run.home == context.local.home != ON_ACTIONS else None

    def is_dead_elsewhere(run: RunRecord) -> bool:
        if run.pending_artifact:
            # The routines' workflow ends it, for as long as its artifact is kept.
            return now - run.started_at > timedelta(days=KEPT_DAYS)
        if has_workflow_ended(context.hosting(), run.workflow_run):
            workflow_ended.add(run.run_id)
        return run.run_id in workflow_ended or (run.deadline is not None and run.deadline < now)

    running = [run for run in context.state.runs if run.status == "running"]
    ended = [
        _end_here(context, run, directory)
        if directory
        else end_as_interrupted(context, run, due_again=run.run_id in workflow_ended)
        for run, directory in abandoned_runs(running, directory_of, is_dead_elsewhere)
    ]
    context.store.update(
        lambda state: _without_old_work(context.local, state, now), "End old outputs and finished jobs"
    )
    return [run for run in ended if run.status != "running"]


def end_as_interrupted(context: RoutineContext, run: RunRecord, *, due_again: bool = False) -> RunRecord:
    """End a run that left no result. Its body may have started, so it counts as an attempt.

    With `due_again`, a scheduled run becomes due once more: its workflow may have ended before the body ran.
    """
    now, local = clock.now(), context.with_current_files().local

    def interrupted(state: RoutineState) -> RoutineState:
        stored = state.find(run.run_id)
        if stored is None or stored.status != "running" or stored.pending_artifact != run.pending_artifact:
            return state
        reason = "It was stopped before it could end. Its checkpoints did not move."
        if due_again and (rescheduled := _due_again(state, stored)):
            state, reason = rescheduled, f"{reason} It is due once more."
        result = RunResult(run_id=run.run_id, status="interrupted", reason=reason, attempts=1)
        return with_result(local, state, stored, result, now)

    context.store.update(interrupted, f"End {run.run_id}: interrupted")
    return context.state.find(run.run_id) or run


def has_workflow_ended(hosting: Hosting | None, workflow_run: int | None) -> bool:
    """Ask GitHub whether a workflow run is over. False where it does not say."""
    with suppress(GitHubError):
        if workflow_run and hosting:
            return bool(hosting.github.get(f"/actions/runs/{workflow_run}").get("status") == "completed")
    return False


def _due_again(state: RoutineState, run: RunRecord) -> RoutineState | None:
    """Move the schedule's cursor back before a run. None if that was the second try, or the cursor has moved on."""
    cursor = state.cursors.get(run.routine)
    tries = sum(other.due_at == run.due_at for other in state.runs_of(run.routine))
    if run.trigger != "schedule" or run.due_at is None or cursor is None or cursor.at != run.started_at or tries > 1:
        return None
    return state.but(cursors=state.cursors | {run.routine: cursor.but(at=run.due_at - timedelta(seconds=1))})


def _end_here(context: RoutineContext, run: RunRecord, directory: RunDirectory) -> RunRecord:
    """End a dead run of this clone, with the result that it kept if there is one. Returns it unchanged if not."""
    context.store.refresh()
    context = context.with_current_files()
    # It may have ended by itself since the state was read.
    if (stored := context.state.find(run.run_id)) is None or stored.status != "running":
        return run
    process.end_orphans(RUN_VARIABLE, run.run_id)
    result = None
    with suppress(ValueError):
        result = from_job_json(RunResult, directory.kept())
    # Without its routine's file, nothing says where a finished output goes, or whether it needs approval.
    if result and run.routine in context.catalog.broken:
        return run
    is_known = run.routine in context.catalog.routines
    run = finish_run(context, result) if result and is_known else end_as_interrupted(context, run)
    directory.remove()
    log.info("Run %s of %s is on record as %s", run.run_id, run.routine, run.status)
    return run


def _without_old_work(local: LocalRoutines, state: RoutineState, now: datetime) -> RoutineState:
    """End finished jobs and stale waits, and expire what has waited too long. An output that expires ends its job."""
    state, reason = with_finished_jobs_ended(local, state, now), f"It waited for over {KEPT_DAYS} days."
    oldest = now - timedelta(days=KEPT_DAYS)
    for run_id in [
        run.run_id for run in state.runs if run.started_at <= oldest and (run.awaits_approval or run.pending)
    ]:
        run = state.find(run_id)
        assert run is not None
        is_unsent = run.awaits_approval or any(delivery.carries == "output" for delivery in run.pending)
        if is_unsent:
            run = with_notices(run, withdrawn(run, reason), local.report_to, now)
        deliveries = (
            d.but(state="void") if d.state == "pending" and not (d.notice and d.notice.at > oldest) else d
            for d in run.deliveries
        )
        state = state.with_run(run.but(deliveries=tuple(deliveries)))
        if is_unsent and run.job:
            state = with_ended_job(local, state, run.job, "expired", reason, now)
    return with_stale_waits_ended(local, state, now)
