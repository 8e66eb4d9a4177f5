"""Find, in the workflow files at a commit, the job and the step in which a problem showed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.git import Repository
from gateways.github_address import locate
from gateways.message import quoting
from lanes.core.context import RepoContext
from lanes.replay.commit_files import CommitFiles
from lanes.replay.replay import Replay
from lanes.replay.workflow.job import Job
from lanes.replay.workflow.needs import last_check, needs_of
from lanes.replay.workflow.read import UNKNOWN_OWNER, find_job, read_jobs, step_index
from state.markup import first_few, one_line
from state.models.finding import JobResult, Problem
from triage.evidence import WORKFLOW_SUITE

_MOST_CELLS_LOOKED_AT = 64
_OTHER_SYSTEMS = ("Windows", "macOS")


@dataclass(frozen=True)
class FailedJob:
    replays: tuple[Replay, ...] = ()
    """One for each red cell that a hosted Linux runner could repeat."""
    why_not: str = ""
    """Why there is none. Empty where no workflow file has the job."""


def failed_job(context: RepoContext, problem: Problem, base: str) -> FailedJob:
    red = [each for each in problem.red or problem.job_results if each.suite.startswith(WORKFLOW_SUITE)]
    if not red:
        return FailedJob()
    files = CommitFiles(context.repository.git, base)
    workflows, errors = read_workflows(context, files)
    found = [_replay_of(each, _its_workflows(each, workflows, errors), files) for each in red[:_MOST_CELLS_LOOKED_AT]]
    if replays := tuple(each for each in found if isinstance(each, Replay)):
        return FailedJob(replays)
    return FailedJob(why_not=next((each for each in (*found, *errors) if each and isinstance(each, str)), ""))


def read_workflows(context: RepoContext, files: CommitFiles) -> tuple[dict[str, list[Job]], list[str]]:
    """Return each workflow's jobs by its file's name, and why any could not be read."""
    name = full_name(context)
    workflows: dict[str, list[Job]] = {}
    errors: list[str] = []
    for file in files.workflows:
        try:
            workflows[file] = read_jobs(files.read, file, name, context.default_branch, files.commit)
        except OutOfTimeError:
            raise
        except DawnpatrolError as error:
            errors.append(quoting("A workflow could not be read for a replay", str(error)))
    return workflows, errors


def replay_or_need(job: Job, step: int, files: CommitFiles) -> Replay | str:
    """Return a replay up to this step, or say what it would need."""
    needs = needs_of(job, step, files.read)
    if system := next((need for need in needs if need in _OTHER_SYSTEMS), None):
        return f"CI ran on {system}, and this lane is Linux."
    if needs:
        return quoting("The job cannot be replayed, since it needs", f"{first_few(list(map(one_line, needs)))}.")
    if step < 0:
        return "The job has no step that runs a check."
    replay = Replay(job, step, files.read)
    return replay if replay.command else quoting("The step that failed runs no check", f"{one_line(replay.step_name)}.")


def _its_workflows(red: JobResult, workflows: Mapping[str, list[Job]], errors: Sequence[str]) -> list[list[Job]]:
    """Return the workflows with the red one's name. If none has it and all were read, any may be it, renamed."""
    named = [jobs for jobs in workflows.values() if red.label.startswith(f"{jobs[0].workflow_title} / ")]
    return named if named or errors else list(workflows.values())


def _replay_of(red: JobResult, workflows: Sequence[Sequence[Job]], files: CommitFiles) -> Replay | str:
    matches = [job for jobs in workflows if (job := find_job(jobs, red.job))]
    if not matches:
        return ""
    if not red.failed_steps and red.outcome == "passed" and len(matches) == 1:
        # A test failed and then passed on a retry, so no step did.
        return replay_or_need(matches[0], last_check(matches[0]), files)
    if not red.failed_steps:
        return "GitHub does not say which step of the job failed, so it was not replayed."
    steps = [(job, step) for job in matches if (step := step_index(job, red.failed_steps[0])) is not None]
    if len(steps) > 1:
        return quoting("Several workflows have the job that failed", f"{first_few([j.workflow for j, _ in steps])}.")
    if not steps:
        return quoting("The workflow file does not have the step that failed", f"{one_line(red.failed_steps[0])}.")
    return replay_or_need(*steps[0], files)


def full_name(context: RepoContext) -> str:
    """Return `owner/name`, which jobs often test so as not to run in forks."""
    if context.hosting:
        return context.hosting.github.address.full_name
    return origin_name(context.repository)


def origin_name(repository: Repository) -> str:
    address = locate(None, repository.git.ask("config", "--get", "remote.origin.url"))
    return address.full_name if address else f"{UNKNOWN_OWNER}/{repository.main_root.name}"
