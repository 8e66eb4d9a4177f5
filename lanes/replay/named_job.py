"""Find the job and the step that a person names."""

from pathlib import PurePosixPath

from gateways.errors import DawnpatrolError, UsageError
from lanes.core.context import RepoContext
from lanes.replay.commit_files import CommitFiles
from lanes.replay.failed_job import full_name, replay_or_need
from lanes.replay.replay import Replay
from lanes.replay.workflow.job import Job
from lanes.replay.workflow.needs import last_check
from lanes.replay.workflow.read import find_job, read_jobs, step_index
from state.markup import first_few, one_line

_MOST_NAMES_SHOWN = 20


def named_job(context: RepoContext, commit: str, workflow: str, job: str, step: str | None) -> list[Replay]:
    """Return a replay of the named cell, or of each cell of the job with that id."""
    files, file = CommitFiles(context.repository.git, commit), PurePosixPath(workflow).name
    if file not in files.workflows:
        raise _unknown("workflow", file, files.workflows, f"The commit {commit[:12]}")
    jobs = read_jobs(files.read, file, full_name(context), context.default_branch, commit)
    cells = [each for each in jobs if each.id == job] or list(filter(None, [find_job(jobs, job)]))
    # In a reusable workflow, a job that only prepares values for the others does not speak for them.
    cells = [each for each in cells if not each.has_outputs] or cells
    if not cells:
        raise _unknown("job", job, [each.name for each in jobs], file)
    steps = [(cell, last_check(cell) if step is None else step_index(cell, step)) for cell in cells]
    found = [replay_or_need(cell, index, files) for cell, index in steps if index is not None]
    if not found:
        raise _unknown("step", step or "", _step_names(cells[0]), f"The job {one_line(cells[0].name)}")
    if replays := [each for each in found if isinstance(each, Replay)]:
        return replays
    raise DawnpatrolError(str(found[0]), "`dawnpatrol replay --list` shows which jobs can be.")


def _step_names(job: Job) -> list[str]:
    return [step.name for step in job.steps]


def _unknown(kind: str, name: str, known: list[str], holder: str) -> UsageError:
    names = first_few([one_line(each) for each in dict.fromkeys(known)], _MOST_NAMES_SHOWN)
    return UsageError(f"{holder} has no {kind} {one_line(name)!r}", f"It has: {names}." if known else "Commit one.")
