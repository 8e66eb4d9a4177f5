"""A routine's own job: from its ticket to the folder that becomes its artifact. It touches no state."""

import json
import os
from datetime import datetime
from pathlib import Path

from gateways.errors import DawnpatrolError
from gateways.files import write_atomically
from routines.actions.artifact import OUTPUT_FILE
from routines.actions.layout import job_of
from routines.core.run_directory import RunDirectory
from routines.core.workspace import Workspace
from routines.runner.execute import Execution
from routines.runner.outbox import MOST_OUTPUT_BYTES, Outbox, digest_of
from routines.runner.run_input import RunInput, RunResult
from state.config.catalog import load_catalog

PRODUCT_FILE, _LOG_FILE = "product.json", "stderr.log"
_ATTEMPT = "attempt"
_MOST_TICKET_BYTES = 16 * MOST_OUTPUT_BYTES
_REMEDY = "Start the routine anew, with `gh workflow run` and its name."


def save_tickets(tickets: list[RunInput], folder: Path) -> str:
    """Returns the job output that vouches for them."""
    if not tickets:
        return ""
    folder.mkdir(parents=True, exist_ok=True)
    digests = {_ATTEMPT: _attempt()}
    for ticket in tickets:
        # pydantic's own writer refuses the lone surrogates that an event's payload can hold.
        job, text = job_of(ticket.run.routine), json.dumps(ticket.model_dump(), default=datetime.isoformat)
        write_atomically(folder / f"{job}.json", text)
        digests[job] = digest_of(text.encode())
    return json.dumps(digests)


def load_ticket(routine: str, folder: Path, vouched: str) -> RunInput:
    job, content = job_of(routine), b""
    try:
        digests = dict(json.loads(vouched))
    except (ValueError, TypeError):
        digests = {}
    if (path := folder / f"{job}.json").is_file() and path.stat().st_size <= _MOST_TICKET_BYTES:
        content = path.read_bytes()
    if digest_of(content) != digests.get(job):
        raise DawnpatrolError(f"The ticket of `{routine}` is missing, or is not the one that was made for it", _REMEDY)
    if digests.get(_ATTEMPT) != _attempt():
        raise DawnpatrolError("This job cannot be run again by itself, since its run has ended", _REMEDY)
    return RunInput.model_validate(json.loads(content))


def produce(workspace: Workspace, ticket: RunInput, out: Path) -> tuple[RunResult, str]:
    """Also returns the digest of the product's file."""
    repository, run = workspace.require_repository(), ticket.run
    routine = load_catalog(workspace.root, workspace.config).get(run.routine)
    # Actions turns a missing secret into an empty variable, which `${NAME?}` would take for set.
    for name in [name for name in routine.env if os.environ.get(name) == ""]:
        del os.environ[name]
    room = RunDirectory(repository, run.run_id)
    room.enter()
    try:
        product = Execution(workspace, routine, ticket, room).carry_out()
    finally:
        room.leave(is_on_record=True)
    outbox, content = Outbox(repository), product.model_dump_json().encode()
    out.mkdir(parents=True, exist_ok=True)
    for name, path in ((OUTPUT_FILE, outbox.path_of(run)), (_LOG_FILE, outbox.log_of(run))):
        if path.is_file():
            (out / name).write_bytes(path.read_bytes())
    (out / PRODUCT_FILE).write_bytes(content)
    return product, digest_of(content)


def _attempt() -> str:
    return os.environ.get("GITHUB_RUN_ATTEMPT", "1")
