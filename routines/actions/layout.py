"""Which job of the workflow runs which routine. `init` writes this into the workflow, and the jobs read it back."""

import json
import re
from dataclasses import dataclass

from gateways.errors import UsageError
from routines.core.job_files import digest_of
from state.config.catalog import Catalog
from state.config.project import Config
from state.config.routine import Routine
from state.models.run_record import RunRecord

WORKFLOW_FILE = "dawnpatrol-routines.yml"
REGENERATE = "Run `dawnpatrol init --heartbeat actions`, and commit the workflow."
_MOST_SECONDS_IN_A_JOB = 350 * 60
"""GitHub stops a job after six hours, and its set-up needs some of them."""


@dataclass(frozen=True)
class Slot:
    routine: str
    round: int
    """From 1. A routine comes one round after the one that it waits on, or after the listing of its items."""
    lock: str
    stamp: str
    """A digest of all else that the workflow was written from, so that a job notices when it is outdated."""

    def __str__(self) -> str:
        return f"{self.routine} {self.round} {self.lock} {self.stamp}"


Layout = dict[str, Slot]


def own_routines(catalog: Catalog) -> dict[str, Routine]:
    """Return the routines that this workflow runs. Triage has a workflow to itself."""
    return {name: routine for name, routine in catalog.routines.items() if not routine.is_builtin}


def layout_of(catalog: Catalog, config: Config) -> Layout:
    layout: Layout = {}
    for name, routine in own_routines(catalog).items():
        upstream = layout.get(routine.after or "")
        number = upstream.round + 1 if upstream else 2 if routine.for_each else 1
        layout[name] = Slot(name, number, routine.lock_name, stamp_of(routine, config))
    return layout


def parse_layout(text: str) -> Layout:
    rows = [line.split() for line in text.splitlines() if line.strip()]
    if not all(len(row) == 4 and row[1].isdecimal() for row in rows):
        raise UsageError("DAWNPATROL_LAYOUT is not as `init` writes it", REGENERATE)
    return {name: Slot(name, int(number), lock, stamp) for name, number, lock, stamp in rows}


def stamp_of(routine: Routine, config: Config) -> str:
    facts = [
        [routine.schedule, routine.timezone, routine.events, routine.after, routine.lock_name],
        [routine.env, routine.agent and (routine.agent.name, routine.agent.env), float(routine.timeout)],
        [routine.approval, [target.variables for target in (*routine.deliver, *config.report_to)]],
    ]
    facts += [[routine.for_each, routine.max_jobs]] if routine.for_each else []
    facts += [["draft", config.test_env]] if routine.opens_draft else []
    return digest_of(json.dumps(facts).encode())[:8]


def verify_job_of(routine: str) -> str:
    return f"verify-{job_of(routine).removeprefix('run-')}"


def opener_of(round_number: int) -> str:
    """Name the job that starts a round's runs."""
    return "open" if round_number == 1 else f"deliver-{round_number - 1}"


def job_of(routine: str) -> str:
    """Return a routine's job id, which allows fewer characters than its name and ignores case."""
    plain = re.sub(r"[^a-z0-9_-]", "-", routine.lower())
    return f"run-{plain}" if plain == routine else f"run-{plain}-{digest_of(routine.encode())[:6]}"


def listing_job_of(routine: str) -> str:
    """Return the id of the job that reads the sources of a `for_each` routine."""
    return f"list-{job_of(routine).removeprefix('run-')}"


def job_for(run: RunRecord) -> str:
    return listing_job_of(run.routine) if run.lists_items else job_of(run.routine)


def most_runs_in_a_job(catalog: Catalog, routine: Routine) -> int:
    """Return for how many subjects a routine's job runs it, one after another."""
    if not catalog.has_jobs(routine.name):
        return 1
    return max(1, min(catalog.first_stage(routine.name).max_jobs, int(_MOST_SECONDS_IN_A_JOB / routine.timeout)))
