"""Which job of the workflow runs which routine. `init` writes this into the workflow, and the jobs read it back."""

import json
import re
from dataclasses import dataclass

from gateways.errors import UsageError
from routines.core.job_files import digest_of
from state.config.catalog import Catalog
from state.config.project import Config
from state.config.routine import Routine

WORKFLOW_FILE = "dawnpatrol-routines.yml"
REGENERATE = "Run `dawnpatrol init --heartbeat actions`, and commit the workflow."


@dataclass(frozen=True)
class Slot:
    routine: str
    round: int
    """From 1. A routine comes one round after the one that it waits on."""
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
        layout[name] = Slot(name, upstream.round + 1 if upstream else 1, routine.lock_name, stamp_of(routine, config))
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
    return digest_of(json.dumps(facts).encode())[:8]


def job_of(routine: str) -> str:
    """Return a routine's job id, which allows fewer characters than its name and ignores case."""
    plain = re.sub(r"[^a-z0-9_-]", "-", routine.lower())
    return f"run-{plain}" if plain == routine else f"run-{plain}-{digest_of(routine.encode())[:6]}"
