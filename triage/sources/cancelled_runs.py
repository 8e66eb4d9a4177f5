"""Find the cancelled runs that are red all the same: a job timed out, or failed before the run was cancelled."""

from collections.abc import Sequence

from triage.sources.job_lists import JobLists
from triage.sources.workflow_run import WorkflowRun


def red_among(lists: JobLists, cancelled: Sequence[WorkflowRun], last_green: WorkflowRun | None) -> list[WorkflowRun]:
    """Pick the red ones from a workflow's cancelled runs, which come oldest first."""
    red = []
    passed_later: set[str] = set()
    for run in reversed(cancelled):
        jobs = lists.latest(run)
        failed = {job.key for job in jobs if job.is_red} - passed_later
        if failed and last_green:
            # A job that was red in a green run is allowed to fail. A cancelled run cannot show that.
            failed -= {job.key for job in lists.latest(last_green) if job.is_red}
        if failed:
            red.append(run)
        passed_later |= {job.key for job in jobs if job.conclusion == "success"}
    return red
