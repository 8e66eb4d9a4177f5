"""The jobs of one workflow run, with their logs."""

import tempfile
from datetime import timedelta

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from state.config import Config
from state.reading import Failure, Reading
from triage import readers
from triage.snapshot import Job, JobResult, Snapshot
from triage.sources.payloads import Json
from triage.sources.workflow_run import RED_CONCLUSIONS, WorkflowRun

MAX_LOG_BYTES = 1 << 30
_LOG_MAY_STILL_COME = timedelta(hours=1)


def read_jobs(
    github: GitHub, config: Config, workflow: str, run: WorkflowRun, snapshot: Snapshot, suite: str
) -> tuple[tuple[Job, ...], bool]:
    """The jobs, and whether a log is yet to be written."""
    items = list(github.items(f"/actions/runs/{run.id}/jobs", "jobs", filter="latest"))
    if run.result == "red" and not any(item.get("conclusion") in RED_CONCLUSIONS for item in items):
        return (_whole_run(workflow, run), *(Job(item["name"], workflow, "inconclusive") for item in items)), False

    sightings = [seen for finding in snapshot.ledger.live if finding.problem for seen in finding.problem.red]
    had_failing_tests = {seen.job for seen in sightings if seen.suite == suite and seen.tests}
    jobs, log_pending = [], False
    for item in items:
        name, conclusion = item["name"], item.get("conclusion")
        red = conclusion in RED_CONCLUSIONS
        # A red job in a green run is one that the project allows to fail.
        if not config.watches("jobs", name) or (red and run.result == "green"):
            continue
        reading = None
        # A green job's log may show that the failing test was only skipped.
        if red or (conclusion == "success" and name in had_failing_tests):
            try:
                reading = _read_log(github, item, red=red)
            except GitHubError as error:
                if not error.is_missing:
                    raise
                log_pending |= red and error.status == 404 and snapshot.now - run.updated_at < _LOG_MAY_STILL_COME
        result: JobResult = "red" if red else "green" if conclusion == "success" else "inconclusive"
        jobs.append(Job(name, f"{workflow} / {name}", result, item.get("html_url") or run.url, reading))
    return tuple(jobs), log_pending


def _read_log(github: GitHub, item: Json, *, red: bool) -> Reading:
    with tempfile.TemporaryFile() as log:
        whole = github.download(f"/actions/jobs/{item['id']}/logs", log, MAX_LOG_BYTES)
        log.seek(0)
        reading = readers.read(log, known_red=red)
    return reading if whole else reading.but(notices=(*reading.notices, "only the log's first gigabyte was read"))


def _whole_run(workflow: str, run: WorkflowRun) -> Job:
    """A run can fail with no job to blame, above all when its file is invalid."""
    message = f"The workflow {workflow} " + ("timed out" if run.conclusion == "timed_out" else "could not start a job")
    failure = Failure(message=message, failure_class="infra" if run.conclusion == "timed_out" else "build")
    reading = Reading(outcome="failed", failure_class=failure.failure_class, failures=(failure,))
    return Job("", workflow, "red", run.url, reading)
