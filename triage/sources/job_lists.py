"""List the jobs of runs, each run once, with time-outs told from cancellations."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gateways.github import GitHub
from triage.sources.listed_job import ListedJob, jobs_by_attempt
from triage.sources.request_reserve import keep_reserve
from triage.sources.timeouts import Timeouts
from triage.sources.workflow_run import WorkflowRun


@dataclass(frozen=True)
class JobLists:
    github: GitHub
    other_runs: Mapping[int, WorkflowRun]
    """Runs that may have cancelled an earlier one."""
    _listed: dict[str, dict[int, list[ListedJob]]] = field(default_factory=dict)
    _judged: dict[tuple[int, int], list[ListedJob]] = field(default_factory=dict)

    def latest(self, run: WorkflowRun) -> list[ListedJob]:
        """List each job as it last ran."""
        attempts = self._attempts(run)
        earlier = {job.key: job for number in sorted(attempts) if number < run.attempt for job in attempts[number]}
        last = self.of_attempt(run, run.attempt)
        # An attempt lists the jobs that it carried over, so an empty list is a bad reply and not "nothing was rerun".
        return list((earlier | {job.key: job for job in last}).values()) if last else []

    def of_attempt(self, run: WorkflowRun, number: int) -> list[ListedJob]:
        """List one attempt's jobs. One that exceeded its time limit has the conclusion `timed_out`."""
        if (run.id, number) not in self._judged:
            jobs = self._attempts(run).get(number, [])
            others = (other for other in self.other_runs.values() if other.workflow == run.workflow)
            timeouts = Timeouts(self.github, [other.created_at for other in others if other.order > run.order])
            late = set() if number == run.attempt and run.result == "green" else timeouts.among(jobs)
            jobs = [replace(job, conclusion="timed_out") if job.id in late else job for job in jobs]
            self._judged[run.id, number] = _without_late_failures(jobs) if run.conclusion == "cancelled" else jobs
        return self._judged[run.id, number]

    def started_jobs(self, run: WorkflowRun) -> bool:
        """Tell by the commit's check runs, of which each job is one, whether an empty list of jobs left some out."""
        checks = self.github.items(f"/commits/{run.commit}/check-runs", "check_runs")
        return any((check.get("check_suite") or {}).get("id") == run.check_suite for check in checks)

    def _attempts(self, run: WorkflowRun) -> dict[int, list[ListedJob]]:
        if run.key not in self._listed:
            keep_reserve(self.github)
            route, which = f"/actions/runs/{run.id}/jobs", "all" if run.attempt > 1 else "latest"
            items = list(self.github.items(route, "jobs", filter=which))
            if not items and not run.file_is_invalid:
                items = list(self.github.items(route, "jobs", filter=which))
            self._listed[run.key] = jobs_by_attempt(items, run.attempt)
        return self._listed[run.key]


def _without_late_failures(jobs: list[ListedJob]) -> list[ListedJob]:
    """Count as cancelled the jobs that failed only because others were, as those with `if: always()` do."""
    stops = [job.ended_at for job in jobs if job.conclusion == "cancelled" and job.ended_at]

    def is_late(job: ListedJob) -> bool:
        return job.is_named_like_a_summary or (job.started_at is not None and job.started_at >= min(stops))

    late = {job.id for job in jobs if stops and job.conclusion == "failure" and is_late(job)}
    return [replace(job, conclusion="cancelled") if job.id in late else job for job in jobs]
