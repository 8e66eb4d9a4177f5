"""The JSON of runs, jobs, checks and statuses, and the text of logs."""

import codecs
import re
from datetime import UTC, datetime, timedelta

from .payloads import WEB, api_url, id_of, ids, iso, minimal_repository, user, web_url
from .records import FORK_OWNER, CheckRun

LOG_BLOCK = 2 * 1024 * 1024
TIMESTAMPED = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+Z ")


def workflow(hub, workflow):
    return {
        **ids("W", workflow.id),
        "name": workflow.name,
        "path": workflow.path,
        "state": workflow.state,
        "created_at": iso(workflow.created_at),
        "updated_at": iso(workflow.created_at),
        "url": api_url(hub, f"/actions/workflows/{workflow.id}"),
        "html_url": web_url(hub, f"/blob/{hub.default_branch}/{workflow.path}"),
        "badge_url": web_url(hub, f"/workflows/{workflow.name}/badge.svg"),
    }


def _head_commit(hub, sha):
    commit = hub.repo.describe(sha)
    if commit is None:
        return None
    person = {"name": commit["name"], "email": commit["email"]}
    return {
        "id": sha,
        "tree_id": commit["tree"],
        "message": commit["message"],
        "timestamp": iso(datetime.fromtimestamp(int(commit["time"]), UTC)),
        "author": person,
        "committer": person,
    }


def run(hub, run, attempt):
    url, commit = api_url(hub, f"/actions/runs/{run.id}"), _head_commit(hub, run.sha)
    return {
        **ids("WFR", run.id),
        **{f"{name}_url": f"{url}/{name}" for name in ("jobs", "logs", "artifacts", "cancel", "rerun")},
        "name": run.workflow.name,
        "path": run.workflow.path,
        "workflow_id": run.workflow.id,
        "display_title": commit["message"].partition("\n")[0] if commit else run.workflow.name,
        "run_number": run.number,
        "run_attempt": attempt.number,
        "event": run.event,
        "status": attempt.status,
        "conclusion": attempt.conclusion,
        "head_branch": run.branch,
        "head_sha": run.sha,
        "head_commit": commit,
        "actor": user(hub, FORK_OWNER if run.fork else hub.pusher),
        "repository": minimal_repository(hub),
        "head_repository": minimal_repository(hub, FORK_OWNER if run.fork else None),
        "pull_requests": [],
        "created_at": iso(run.created_at),
        "run_started_at": iso(attempt.started_at),
        "updated_at": iso(attempt.updated_at),
        "url": url,
        "html_url": web_url(hub, f"/actions/runs/{run.id}"),
        "workflow_url": api_url(hub, f"/actions/workflows/{run.workflow.id}"),
        "check_suite_id": suite_of(run),
        "check_suite_url": api_url(hub, f"/check-suites/{suite_of(run)}"),
        "previous_attempt_url": f"{url}/attempts/{attempt.number - 1}" if attempt.number > 1 else None,
    }


def suite_of(run):
    return run.id * 2


def job_as_check(hub, run, job):
    status = "completed" if job.outcome.conclusion else "in_progress"
    page = web_url(hub, f"/actions/runs/{run.id}/job/{job.id}")
    return CheckRun(
        job.id, job.name, run.sha, "github-actions", suite_of(run), status, job.outcome.conclusion, job.started_at, page
    )


def _progress(status, conclusion, started_at, minutes=0):
    return {
        "status": status,
        "conclusion": conclusion,
        "started_at": iso(started_at),
        "completed_at": iso(started_at + timedelta(seconds=round(minutes * 60))) if status == "completed" else None,
    }


def _steps(job):
    conclusion = job.outcome.conclusion
    if conclusion == "skipped" or job.outcome.steps == {}:
        return []
    steps = [("Set up job", "completed", "success")]
    if conclusion is None:
        steps += [(job.outcome.step, "in_progress", None)]
    else:
        chosen = job.outcome.steps or {job.outcome.step: conclusion}
        steps += [(name, "completed", result) for name, result in (chosen | {"Complete job": "success"}).items()]
    return [
        {"number": number, "name": name, **_progress(status, result, job.started_at)}
        for number, (name, status, result) in enumerate(steps, 1)
    ]


def job(hub, run, attempt, job):
    check = job_as_check(hub, run, job)
    return {
        **ids("CR", job.id),
        **_progress(check.status, check.conclusion, job.started_at, job.outcome.minutes),
        **dict.fromkeys(["runner_id", "runner_name", "runner_group_id", "runner_group_name"]),
        "name": job.name,
        "run_id": run.id,
        "run_attempt": attempt.number,
        "workflow_name": run.workflow.name,
        "head_branch": run.branch,
        "head_sha": run.sha,
        "created_at": iso(attempt.started_at),
        "steps": _steps(job),
        "labels": ["ubuntu-latest"],
        "url": api_url(hub, f"/actions/jobs/{job.id}"),
        "html_url": check.details_url,
        "run_url": api_url(hub, f"/actions/runs/{run.id}"),
        "check_run_url": api_url(hub, f"/check-runs/{job.id}"),
    }


def annotation(hub, run, message):
    return {
        **dict.fromkeys(["start_column", "end_column"]),
        "path": ".github",
        "start_line": 1,
        "end_line": 1,
        "annotation_level": "failure",
        "title": "",
        "message": message,
        "raw_details": "",
        "blob_href": web_url(hub, f"/blob/{run.sha}/.github"),
    }


def log(job):
    """Lines that already have a timestamp, as in a saved log, keep it."""
    text = job.outcome.log
    served, block_start = bytearray(codecs.BOM_UTF8), 0
    second = job.started_at.strftime("%Y-%m-%dT%H:%M:%S").encode()
    for index, line in enumerate((text.encode() if isinstance(text, str) else text).splitlines()):
        if len(served) - block_start >= LOG_BLOCK:
            block_start = len(served)
            served += codecs.BOM_UTF8
        line = line.removeprefix(codecs.BOM_UTF8)
        served += line + b"\n" if TIMESTAMPED.match(line) else b"%s.%07dZ %s\n" % (second, index, line)
    return bytes(served)


def artifact(hub, run, artifact):
    url = api_url(hub, f"/actions/artifacts/{artifact.id}")
    created_at = artifact.created_at or run.created_at
    return {
        **ids("A", artifact.id),
        "name": artifact.name,
        "size_in_bytes": len(artifact.content),
        "url": url,
        "archive_download_url": f"{url}/zip",
        "expired": False,
        "created_at": iso(created_at),
        "updated_at": iso(created_at),
        "expires_at": iso(created_at + timedelta(days=90)),
        "workflow_run": {"id": run.id, "head_branch": run.branch, "head_sha": run.sha},
    }


def _app(hub, slug):
    return {
        **ids("APP", id_of(slug)),
        **dict.fromkeys(["created_at", "updated_at"], "2020-01-01T00:00:00Z"),
        **dict.fromkeys(["external_url", "html_url"], f"{WEB}/apps/{slug}"),
        "slug": slug,
        "name": "GitHub Actions" if slug == "github-actions" else slug,
        "owner": user(hub, slug),
        "description": None,
        "permissions": {},
        "events": [],
    }


def check_run(hub, check):
    url = api_url(hub, f"/check-runs/{check.id}")
    texts = {"title": check.title or None, "summary": check.summary or None, "text": check.text or None}
    return {
        **ids("CR", check.id),
        **_progress(check.status, check.conclusion, check.started_at),
        "name": check.name,
        "head_sha": check.sha,
        "external_id": "",
        "url": url,
        "html_url": web_url(hub, f"/runs/{check.id}"),
        "details_url": check.details_url,
        "output": {**texts, "annotations_count": 0, "annotations_url": f"{url}/annotations"},
        "check_suite": {"id": check.suite},
        "app": _app(hub, check.app),
        "pull_requests": [],
    }


def status(hub, status):
    return {
        **ids("SC", status.id),
        "context": status.context,
        "state": status.state,
        "description": status.description or None,
        "url": api_url(hub, f"/statuses/{status.sha}"),
        "target_url": f"https://ci.example/statuses/{status.id}",
        "avatar_url": None,
        "created_at": iso(status.created_at),
        "updated_at": iso(status.created_at),
    }
