"""`run --dry-run`: one trial, on what the sources have now or on an input from a file."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.core.workspace import Workspace
from routines.runner.chain import NotReady, rewound, upstream_for
from routines.runner.context import RoutineContext
from routines.runner.github_sources import with_github_items
from routines.runner.inputs import BodyInput, RunInput
from routines.runner.start import read_upstream
from routines.runner.strangers import editor_without_trust
from routines.subjects.steps import ready_steps
from routines.trial.input_file import fitted_to, read_input
from routines.trial.project_copy import take_snapshot
from routines.trial.run_trial import Trial, require_own_body, run_trial, trial_input
from state.config.catalog import load_catalog
from state.config.routine import Routine
from state.models.subject_job import MOST_OPEN_JOBS

_GIVE_UPSTREAM = 'To try it anyway, give --input a file with {"upstream": {"output": "..."}}.'


def dry_run(workspace: Workspace, name: str, input_file: Path | None, subject: str | None) -> Trial:
    """Try a routine. In a `for_each` chain it tries one job: the subject's, or else the first."""
    catalog = load_catalog(workspace.root, workspace.config)
    routine = require_own_body(catalog.get(name))
    if subject is not None and not catalog.has_jobs(name):
        raise UsageError(f"`{name}` is no stage of a `for_each` chain", "Leave --subject out.")
    given = fitted_to(routine, catalog, read_input(input_file), subject) if input_file else None
    run_input = trial_input(routine, routine.max_cost if routine.agent else 0)
    run_input = run_input.but(editor=editor_without_trust(catalog, routine))
    if given is None:
        context = RoutineContext.open(workspace)
        is_later_stage = catalog.has_jobs(name) and not routine.for_each
        run_input = (
            _for_job(context, routine, run_input, subject) if is_later_stage else _as_now(context, routine, run_input)
        )
    with take_snapshot(workspace.require_checkout()) as snapshot:
        run = partial(run_trial, workspace, snapshot, routine, verifies=True)
        if given or not routine.for_each:
            return run(run_input, given)
        listing = run(run_input.but(run=run_input.run.but(lists_items=True), most_items=MOST_OPEN_JOBS))
        if listing.run.status != "done" or listing.output is None:
            return listing
        listed = BodyInput(routine=name, run_id="", items=json.loads(listing.output)["items"])
        job = run(run_input, fitted_to(routine, catalog, listed, subject))
        return replace(job, run=job.run.but(sources=listing.run.sources, errors=listing.run.errors + job.run.errors))


def _as_now(context: RoutineContext, routine: Routine, run_input: RunInput) -> RunInput:
    """Add what a real run would start from. The state is only read."""
    local, now = context.local, clock.now()
    ref = upstream_for(local, context.state, routine, now, again=True)
    if isinstance(ref, NotReady):
        raise DawnpatrolError(ref.reason, _GIVE_UPSTREAM)
    progress = rewound(local, context.state, routine.name, now, is_asked=True).progress_of(routine.name)
    upstream = read_upstream(context, ref) if ref else None
    return with_github_items(context, routine, run_input.but(progress=progress, upstream=upstream))


def _for_job(context: RoutineContext, routine: Routine, run_input: RunInput, subject: str | None) -> RunInput:
    for job_id, step in ready_steps(context.local, context.state, routine, clock.now(), is_asked=True).items():
        job = context.state.open_job(job_id)
        if job and step.upstream and subject in (None, job.subject):
            run = run_input.run.but(job=job.id, subject=job.subject, mode=job.mode)
            return run_input.but(run=run, upstream=read_upstream(context, step.upstream))
    raise DawnpatrolError(f"No {'such ' if subject else ''}subject is ready for `{routine.name}`", _GIVE_UPSTREAM)
