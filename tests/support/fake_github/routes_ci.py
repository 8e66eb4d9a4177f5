"""Workflows, runs, jobs, logs, artifacts, and a commit's checks and statuses."""

import operator
import re
from datetime import timedelta

from . import payloads_ci as payloads
from .errors import ApiError, not_found
from .paging import numbered_page
from .payloads import api_url, minimal_repository
from .records import Job
from .routing import Reply, parse_time, route

FILTERED_RUNS_LIMIT = 1000
COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def _page(hub, request, items, render, **options):
    if hub.empty_lists.take("GET", request.path):
        items, options = [], options | {"total": 0}
    return numbered_page(hub, request, items, render, **options)


def _created_matches(created_at, query):
    low, is_range, high = query.partition("..")
    if is_range:
        bounds = [sign + bound for sign, bound in ((">=", low), ("<=", high)) if bound != "*"]
        return all(_created_matches(created_at, bound) for bound in bounds)
    sign, text = re.fullmatch(r"([<>]=?|)(.*)", query).groups()
    try:
        first = parse_time(text)
    except ValueError:
        return False
    last = first if "T" in text else first + timedelta(days=1, seconds=-1)  # A bare date is the whole day.
    if not sign:
        return first <= created_at <= last
    return COMPARISONS[sign](created_at, first if sign in (">=", "<") else last)


RUN_FILTERS = {
    "branch": lambda run, value: run.branch == value,  # Whichever repository the branch is in.
    "check_suite_id": lambda run, value: str(payloads.suite_of(run)) == value,
    "created": lambda run, value: _created_matches(run.created_at, value),
    "event": lambda run, value: run.event == value,
    "head_sha": lambda run, value: run.sha == value,
    "status": lambda run, value: value in (run.latest.status, run.latest.conclusion),
}


def _runs_page(hub, request, runs):
    request.unsupported("actor")
    filters = [(RUN_FILTERS[name], value) for name, value in request.query.items() if name in RUN_FILTERS]
    runs = [run for run in runs if all(matches(run, value) for matches, value in filters)]
    runs.sort(key=lambda run: (run.created_at, run.id), reverse=True)
    reachable = runs[:FILTERED_RUNS_LIMIT] if filters else runs
    return _page(
        hub, request, reachable, lambda run: payloads.run(hub, run, run.latest), key="workflow_runs", total=len(runs)
    )


def _run(hub, run_id):
    if run_id not in hub.runs:
        raise not_found()
    return hub.runs[run_id]


def _attempt(run, number):
    if not 1 <= number <= len(run.attempts):
        raise not_found()
    return run.attempts[number - 1]


def _jobs(attempts):
    return [(attempt, job) for attempt in attempts for job in attempt.jobs.values()]


def _jobs_page(hub, request, run, attempts):
    return _page(hub, request, _jobs(attempts), lambda pair: payloads.job(hub, run, *pair), key="jobs")


@route("POST", "/actions/runs/{run_id}/rerun-failed-jobs")
def rerun_failed_jobs(hub, request, run_id):
    run = _run(hub, run_id)
    if run.latest.status != "completed":
        raise ApiError(403, "This workflow is already running")
    failed = [key for key, job in run.latest.jobs.items() if job.outcome.conclusion not in ("success", "skipped")]
    hub.rerun(run, dict.fromkeys(failed, Job(None)), status="in_progress")
    return Reply(201, {})


@route("GET", "/actions/workflows")
def list_workflows(hub, request):
    workflows = list(hub.workflows.values())
    return _page(hub, request, workflows, lambda workflow: payloads.workflow(hub, workflow), key="workflows")


@route("GET", "/actions/workflows/{workflow_id}")
def get_workflow(hub, request, workflow_id):
    workflow = next((workflow for workflow in hub.workflows.values() if str(workflow.id) == workflow_id), None)
    if workflow is None:
        raise not_found()
    return Reply(200, payloads.workflow(hub, workflow))


@route("GET", "/actions/runs")
def list_runs(hub, request):
    return _runs_page(hub, request, hub.runs.values())


@route("GET", "/actions/workflows/{workflow_id}/runs")
def list_workflow_runs(hub, request, id_or_file):
    def is_named(workflow):
        return id_or_file in (str(workflow.id), workflow.path.rpartition("/")[2])

    runs = [run for run in hub.runs.values() if is_named(run.workflow)]
    if not runs and not any(map(is_named, hub.workflows.values())):
        raise not_found()
    return _runs_page(hub, request, runs)


@route("GET", "/actions/runs/{run_id}")
def get_run(hub, request, run_id):
    run = _run(hub, run_id)
    return Reply(200, payloads.run(hub, run, run.latest))


@route("GET", "/actions/runs/{run_id}/jobs")
def list_jobs(hub, request, run_id):
    run = _run(hub, run_id)
    return _jobs_page(hub, request, run, run.attempts if request.query.get("filter") == "all" else [run.latest])


@route("GET", "/actions/runs/{run_id}/attempts/{attempt_number}")
def get_attempt(hub, request, run_id, number):
    run = _run(hub, run_id)
    return Reply(200, payloads.run(hub, run, _attempt(run, number)))


@route("GET", "/actions/runs/{run_id}/attempts/{attempt_number}/jobs")
def list_attempt_jobs(hub, request, run_id, number):
    run = _run(hub, run_id)
    return _jobs_page(hub, request, run, [_attempt(run, number)])


@route("GET", "/actions/jobs/{job_id}/logs")
def download_log(hub, request, job_id):
    job = next((job for run in hub.runs.values() for _, job in _jobs(run.attempts) if job.id == job_id), None)
    if job is None or job.outcome.conclusion in (None, "skipped") or job.outcome.log_status == 404:
        raise not_found()
    if job.outcome.log_status != 200:
        raise ApiError(job.outcome.log_status, "Server Error")
    return hub.storage.redirect_to(payloads.log(job), "text/plain")


@route("GET", "/check-runs/{check_run_id}/annotations")
def list_annotations(hub, request, check_id):
    jobs = {str(job.id): (run, job) for run in hub.runs.values() for _, job in _jobs(run.attempts)}
    if check_id not in jobs:
        raise not_found()
    run, job = jobs[check_id]
    return _page(hub, request, job.outcome.annotations, lambda text: payloads.annotation(hub, run, text))


@route("GET", "/actions/runs/{run_id}/artifacts")
def list_artifacts(hub, request, run_id):
    run = _run(hub, run_id)
    artifacts = [artifact for artifact in run.artifacts if request.query.get("name") in (None, artifact.name)]
    return _page(hub, request, artifacts, lambda item: payloads.artifact(hub, run, item), key="artifacts")


@route("GET", "/actions/artifacts/{artifact_id}/{archive_format}")
def download_artifact(hub, request, artifact_id, archive_format):
    artifact = next((item for run in hub.runs.values() for item in run.artifacts if item.id == artifact_id), None)
    if artifact is None or archive_format != "zip":
        raise not_found()
    return hub.storage.redirect_to(artifact.content, "application/octet-stream")


@route("GET", "/commits/{ref}/check-runs")
def list_check_runs(hub, request, ref):
    request.unsupported("app_id")
    sha = hub.repo.resolve(ref)
    if sha is None:
        raise ApiError(422, f"No commit found for SHA: {ref}")
    runs = [run for run in hub.runs.values() if run.sha == sha]
    checks = [payloads.job_as_check(hub, run, job) for run in runs for _, job in _jobs(run.attempts)]
    checks += [check for check in hub.check_runs if check.sha == sha]
    if request.query.get("filter") != "all":
        checks = {(check.suite, check.name): check for check in checks}.values()
    checks = [
        check
        for check in sorted(checks, key=lambda check: -check.id)
        if request.query.get("check_name") in (None, check.name) and request.query.get("status") in (None, check.status)
    ]
    return _page(hub, request, checks, lambda check: payloads.check_run(hub, check), key="check_runs")


@route("GET", "/commits/{ref}/status")
def get_combined_status(hub, request, ref):
    sha = hub.repo.resolve(ref)
    if sha is None:
        raise ApiError(404, "Ref not found")
    statuses = list({status.context.lower(): status for status in hub.statuses if status.sha == sha}.values())
    states = {status.state for status in statuses}
    reply = _page(hub, request, statuses, lambda status: payloads.status(hub, status), key="statuses")
    reply.body |= {
        "state": "failure" if states & {"error", "failure"} else "success" if states == {"success"} else "pending",
        "sha": sha,
        "repository": minimal_repository(hub),
        "commit_url": api_url(hub, f"/commits/{sha}"),
        "url": api_url(hub, f"/commits/{sha}/status"),
    }
    return reply
