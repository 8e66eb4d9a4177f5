"""End runs with what their jobs left. One that cannot be fetched just now stays open, and a later job ends it."""

import re
from typing import Any

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.actions.artifact import ArtifactError
from routines.actions.check_result import vetted
from routines.actions.context import ActionsJobContext
from routines.runner.finish import finish_run
from routines.runner.recovery import end_abandoned, give_up, has_workflow_ended
from routines.runner.run_input import RunResult
from state.models.routine_state import PendingArtifact, RoutineRun

_SECONDS_TO_FETCH = 300


def collect(beat: ActionsJobContext, run: RoutineRun, outputs: dict[str, Any]) -> None:
    """`outputs` are those of the run's own job, which can put anything there."""
    artifact, digest = str(outputs.get("artifact")), str(outputs.get("product"))
    if re.fullmatch(r"[0-9]{1,19}", artifact) and re.fullmatch(r"[0-9a-f]{64}", digest):
        _finish(beat, run, PendingArtifact(artifact=int(artifact), product=digest, collector=beat.workflow_run))
    elif run.vouched:
        _finish(beat, run, run.vouched)
    else:
        beat.ended.append(give_up(beat.desk, run).run_id)


def collect_leftovers(beat: ActionsJobContext) -> None:
    """Of other workflow runs, and of an earlier attempt at this one."""
    desk = beat.desk
    beat.ended += [run.run_id for run in end_abandoned(desk)]
    for run in desk.book.runs:
        if run.status != "running" or run.vouched is None:
            continue
        is_ours = beat.workflow_run in (run.workflow_run, run.vouched.collector)
        if is_ours or (run.deadline and run.deadline < clock.now()) or has_workflow_ended(desk, run.vouched.collector):
            vouched = run.vouched.but(collector=beat.workflow_run)
            _finish(beat, _noted(beat, run, vouched), vouched)


def _finish(beat: ActionsJobContext, run: RoutineRun, vouched: PendingArtifact) -> None:
    desk = beat.desk
    desk.deadline.reset(_SECONDS_TO_FETCH)
    try:
        if run.routine not in (*desk.catalog.routines, *desk.catalog.broken):
            raise ArtifactError("Its routine is gone, so nothing says what its job may leave", "Put the file back.")
        left = vetted(beat.hosting.github, run, desk.catalog.get(run.routine), vouched.artifact, vouched.product)
    except ArtifactError as error:
        # As for an abandoned run, all that it was granted counts as spent.
        finish_run(desk, RunResult(run_id=run.run_id, reason=str(error), errors=(str(error),), attempts=1))
    except DawnpatrolError as error:
        _noted(beat, run, vouched)
        said = f"Run {run.run_id} of {run.routine} stays open for a re-run of this job, or the next beat. {error}"
        if said not in beat.errors:
            beat.errors.append(said)
        return
    else:
        if left.output is not None:
            beat.outputs[run.run_id] = left.output
        finish_run(desk, left.product, vouched.artifact)
    beat.ended.append(run.run_id)


def _noted(beat: ActionsJobContext, run: RoutineRun, vouched: PendingArtifact) -> RoutineRun:
    return beat.desk.amend(run.run_id, lambda _, stored: stored.but(vouched=vouched), "Note the artifact of")
