"""A routine's own job: from its input to the folder that becomes its artifact. It touches no state."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from gateways.errors import DawnpatrolError
from routines.actions.artifact import OUTPUT_FILE, PATCH_FILE, name_in_artifact
from routines.actions.layout import job_for, job_of, listing_job_of
from routines.core.job_files import read_checked, write_job_file
from routines.core.locks import RunDirectory
from routines.core.workspace import Workspace
from routines.runner.execute import Execution
from routines.runner.inputs import RunInput, RunResult
from routines.runner.outbox import MOST_OUTPUT_BYTES, Outbox
from state.config.catalog import load_catalog
from state.models.message_field import to_job_json

RESULT_FILE, _LOG_FILE = "product.json", "stderr.log"
_INPUT_FILE, _UNUSED_PATCH_FILE = "input.json", "unused.patch"
_ATTEMPT = "attempt"
_MOST_INPUT_BYTES = 16 * MOST_OUTPUT_BYTES
_REMEDY = "Start the routine anew, with `gh workflow run` and its name."


def save_inputs(inputs: Sequence[RunInput], folder: Path) -> str:
    """Write each run's input for its job, one a line. Returns the job output that holds their digests."""
    digests = {_ATTEMPT: _attempt()}
    for job in dict.fromkeys(job_for(run_input.run) for run_input in inputs):
        own = (run_input for run_input in inputs if job_for(run_input.run) == job)
        # pydantic's own writer refuses the lone surrogates that an event's payload can hold.
        text = "\n".join(json.dumps(run_input.model_dump(), default=datetime.isoformat) for run_input in own)
        digests[job] = write_job_file(folder / f"{job}.json", text)
    return json.dumps(digests) if inputs else ""


def load_inputs(routine: str, folder: Path, job_output: str) -> list[RunInput]:
    try:
        digests = dict(json.loads(job_output))
    except (ValueError, TypeError):
        digests = {}
    job = listing_job_of(routine) if listing_job_of(routine) in digests else job_of(routine)
    error = DawnpatrolError(f"The input of `{routine}` is missing, or is not the one that was made for it", _REMEDY)
    content = read_checked(folder / f"{job}.json", digests.get(job), _MOST_INPUT_BYTES, error)
    if digests.get(_ATTEMPT) != _attempt():
        raise DawnpatrolError("This job cannot be run again by itself, since its run has ended", _REMEDY)
    return [RunInput.model_validate(json.loads(line)) for line in content.splitlines()]


def run_bodies(workspace: Workspace, inputs: Sequence[RunInput], out: Path) -> tuple[list[RunResult], str]:
    """Execute a job's runs. Returns their results, and the digest of the one result or of the list of them."""
    results, digests = [], {}
    for run_input in inputs:
        result, digests[run_input.run.run_id] = run_body(workspace, run_input, out)
        results.append(result)
    if inputs[0].run.job is None:
        return results, digests[inputs[0].run.run_id]
    return results, write_job_file(out / RESULT_FILE, json.dumps(digests))


def run_body(workspace: Workspace, run_input: RunInput, out: Path) -> tuple[RunResult, str]:
    """Execute a run and write its artifact's files. Returns its result, and the digest of that result's file."""
    repository, run = workspace.require_repository(), run_input.run
    routine = load_catalog(workspace.root, workspace.config).get(run.routine)
    # Actions turns a missing secret into an empty variable, which `${NAME?}` would take for set.
    for name in [name for name in routine.env if os.environ.get(name) == ""]:
        del os.environ[name]
    with closing(RunDirectory(repository, run.run_id)) as directory:
        directory.claim()
        # Its patch is verified in a job of its own.
        base = repository.git.commit_of("HEAD") if routine.opens_draft else None
        result = Execution(
            workspace, routine, run_input, directory.path, base=base, verifies=False, is_throw_away=True
        ).carry_out()
    digest, outbox = write_job_file(out / name_in_artifact(run, RESULT_FILE), to_job_json(result)), Outbox(repository)
    files = {OUTPUT_FILE: outbox.path_of(run), _LOG_FILE: outbox.log_of(run)}
    if result.patch:
        files[PATCH_FILE if result.status == "done" else _UNUSED_PATCH_FILE] = outbox.patch_of(run)
    for name, path in files.items():
        if path.is_file():
            (out / name_in_artifact(run, name)).write_bytes(path.read_bytes())
    # For `eval --save`. Where anyone may read the artifact, what a command source printed could be private.
    is_fit = not routine.public or all(source.github for source in routine.sources.values())
    if is_fit and outbox.input_of(run).is_file():
        (out / name_in_artifact(run, _INPUT_FILE)).write_bytes(outbox.input_of(run).read_bytes())
    return result, digest


def _attempt() -> str:
    return os.environ.get("GITHUB_RUN_ATTEMPT", "1")
