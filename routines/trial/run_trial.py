"""Run a routine's steps once in a copy of the project, and return what they made."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gateways import clock
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.files import decode
from lanes.checkout.removal import temporary_folder
from lanes.checkout.work_tree import WorkTree
from routines.core.workspace import Workspace
from routines.runner.execute import Execution
from routines.runner.inputs import BodyInput, RunInput
from routines.runner.outbox import Outbox
from routines.trial.project_copy import OlderFiles, Snapshot
from state.config.routine import Routine
from state.models.run_record import RunRecord, new_run_id

_SECONDS_TO_COPY = 600


@dataclass(frozen=True)
class Trial:
    run: RunRecord
    """As it ended. It is on no record."""
    input: str | None
    """As JSON, if the body was reached."""
    output: str | None
    patch: str
    log: str
    seconds: float


def require_own_body(routine: Routine) -> Routine:
    if routine.is_builtin:
        raise UsageError("Triage has no body of its own to try", "Use `dawnpatrol triage --dry-run`, or `backtest`.")
    return routine


def trial_input(routine: Routine, dollars: float) -> RunInput:
    now = clock.now()
    run = RunRecord(run_id=new_run_id(now), routine=routine.name, started_at=now, granted=dollars)
    is_unpaid = routine.agent is not None and not dollars
    return RunInput(run=run, refusal="Held: `max_cost` is 0. Raise it." if is_unpaid else "")


def run_trial(
    workspace: Workspace,
    snapshot: Snapshot,
    routine: Routine,
    run_input: RunInput,
    given: BodyInput | None = None,
    *,
    older: OlderFiles | None = None,
    files: Mapping[str, str] | None = None,
    verifies: bool = False,
) -> Trial:
    """Run it. `given` takes the place of the gate and the sources."""
    deadline, run = Deadline(routine.timeout + workspace.config.max_duration + _SECONDS_TO_COPY), run_input.run
    with snapshot.copy(deadline, older, files or {}) as copy, temporary_folder() as folder:
        repository, scratch = copy.repository, folder / "scratch"
        scratch.mkdir()
        tree, outbox = WorkTree(repository, repository.root, folder, None), Outbox(repository)
        tree.adopt()
        there = replace(workspace, root=repository.root, repository=repository, github=None, deadline=deadline)
        started = time.monotonic()
        execution = Execution(
            there, routine, run_input, scratch, base=copy.commit, verifies=verifies, is_throw_away=True
        )
        result = execution.carry_out(given and given.but(routine=routine.name, run_id=run.run_id))
        seconds = time.monotonic() - started
        patch = _text(outbox.patch_of(run)) or "" if routine.opens_draft else decode(tree.changes(), "utf-8")
        saved, output, log = (_text(path(run)) for path in (outbox.input_of, outbox.path_of, outbox.log_of))
    return Trial(run.with_ending(result), saved, output, patch, log or "", seconds)


def _text(path: Path) -> str | None:
    return decode(path.read_bytes(), "utf-8") if path.exists() else None
