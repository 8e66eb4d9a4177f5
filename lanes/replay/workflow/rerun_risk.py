"""Tell whether starting a workflow's failed jobs again could deploy or publish."""

from collections.abc import Iterable

from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.replay.workflow.contexts import triggers_of
from lanes.replay.workflow.document import items, load_document, table
from lanes.replay.workflow.job import Job, ReadFile
from lanes.replay.workflow.needs import publishing_sign_of
from lanes.replay.workflow.read import FALSE_CONDITION, FOLDER, REMOTE_WORKFLOW, read_jobs
from state.config.project import matches_any


def reason_not_to_rerun(
    read_file: ReadFile, files: Iterable[str], file: str, event: str, repository: str, default_branch: str
) -> str:
    """Say what could deploy, or cannot be seen not to. Any job counts, since any may fail or wait on one that did."""
    try:
        jobs = read_jobs(read_file, file, repository, default_branch)
        may_run = (job for job in jobs if FALSE_CONDITION not in job.needs or event not in job.events)
        if risk := _risk_in(may_run, read_file):
            return risk
        for other in files:
            # A rerun that ends green starts these, as the first attempt would have.
            if _is_started_by(read_file, other, jobs[0].workflow_title) and (
                risk := _risk_in(read_jobs(read_file, other, repository, default_branch), read_file)
            ):
                return f"it starts {other}, where {risk}"
    except OutOfTimeError:
        raise
    except DawnpatrolError as error:
        return f"a workflow could not be read ({error.message})"
    return ""


def _risk_in(jobs: Iterable[Job], read_file: ReadFile) -> str:
    for job in jobs:
        if any(need.startswith(REMOTE_WORKFLOW) for need in job.needs):
            return f"the job {job.id} calls a workflow of another repository, which could deploy"
        if sign := publishing_sign_of(job, read_file):
            return f"the job {job.id} could deploy or publish ({sign})"
    return ""


def _is_started_by(read_file: ReadFile, file: str, title: str) -> bool:
    path = f"{FOLDER}/{file}"
    text = read_file(path) or ""
    if file.startswith("dawnpatrol") or "workflow_run" not in text:
        return False
    triggers = triggers_of(load_document(text, path))
    names = tuple(map(str, items(table(triggers.get("workflow_run")).get("workflows"))))
    return "workflow_run" in triggers and (not names or matches_any(names, title))
