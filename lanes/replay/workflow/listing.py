"""List a repository's jobs, each with what a replay of it would lack."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from gateways.errors import DawnpatrolError
from lanes.replay.workflow.check_needs import check_needs
from lanes.replay.workflow.job import Job, ReadFile
from lanes.replay.workflow.needs import last_check, needs_of
from lanes.replay.workflow.read import FOLDER, read_jobs

_WORKFLOW_FILE = re.compile(r"(?!dawnpatrol).*\.ya?ml")


@dataclass(frozen=True)
class JobSummary:
    workflow: str
    job: str
    needs: tuple[str, ...]
    """Those of the cell that needs least."""
    lanes_try_it: bool
    """Also true where only some of its tests or requests would lack something."""

    @property
    def replayable(self) -> bool:
        return not self.needs


@dataclass(frozen=True)
class Listing:
    jobs: tuple[JobSummary, ...]
    errors: tuple[str, ...]
    """One for each file that could not be read."""

    @property
    def has_job_for_lanes(self) -> bool:
        return any(job.lanes_try_it for job in self.jobs)


def list_jobs(read_file: ReadFile, file_names: Iterable[str], repository: str, default_branch: str) -> Listing:
    """List the jobs of the named files, without dawnpatrol's own."""
    read_file = cache(read_file)
    jobs: list[JobSummary] = []
    errors: list[str] = []
    for name in sorted(filter(_WORKFLOW_FILE.fullmatch, file_names)):
        path = f"{FOLDER}/{name}"
        try:
            cells = read_jobs(read_file, name, repository, default_branch)
            if not cells[0].workflow_title.lower().startswith("dawnpatrol"):
                jobs += _summaries(cells, read_file)
        except DawnpatrolError as error:
            errors.append(error.message if path in error.message else f"{path}: {error.message}")
    return Listing(tuple(jobs), tuple(errors))


def _summaries(cells: list[Job], read_file: ReadFile) -> list[JobSummary]:
    found: dict[str, list[JobSummary]] = defaultdict(list)
    # In a reusable workflow, a job that only prepares values for the others does not speak for them.
    with_own_work = {cell.id for cell in cells if not cell.has_outputs}
    for cell in cells:
        if not any(each.replayable for each in found[cell.id]) and not (cell.has_outputs and cell.id in with_own_work):
            found[cell.id].append(_summary(cell, read_file))
    return [min(summaries, key=_distance) for summaries in found.values()]


def _summary(cell: Job, read_file: ReadFile) -> JobSummary:
    last = last_check(cell)
    needs = needs_of(cell, last, read_file) or (() if last >= 0 else ("a step that runs a check",))
    return JobSummary(cell.workflow, cell.id, needs or check_needs(cell, last, read_file), lanes_try_it=not needs)


def _distance(summary: JobSummary) -> tuple[bool, bool, int]:
    """Order cells by how much they need, with those on Linux first."""
    return "Windows" in summary.needs or "macOS" in summary.needs, not summary.lanes_try_it, len(summary.needs)
