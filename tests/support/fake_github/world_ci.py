"""Adds workflow runs, and other systems' checks, to the world."""

import io
import re
import zipfile
from datetime import timedelta

from .faults import Faults
from .records import Artifact, Attempt, CheckRun, Job, JobRun, Run, Status, Workflow
from .world import World, atomic

WORST_FIRST = ("failure", "timed_out", "cancelled", "action_required", "success", "neutral", "skipped")
RUN_ONLY_CONCLUSIONS = ("startup_failure", "stale")


class WorldWithCI(World):
    def __init__(self, *args):
        super().__init__(*args)
        self.workflows = {}
        self.runs = {}
        self.check_runs = []
        self.statuses = []
        self.empty_lists = Faults()

    def list_nothing(self, path_regex, times=1):
        """Answers a request for a list of workflows, runs, jobs, artifacts or checks with 200 and an empty list."""
        self.empty_lists.add("GET", path_regex, times, True)

    @atomic
    def rename_workflow(self, workflow, path, *, name=None, old="deleted"):
        """Moves a workflow's file, which gives it a new id. The old one is listed as `deleted`, or is `gone`."""
        before = self.workflows.pop(workflow)
        if old != "gone":
            before.state = old
            self.workflows[f"{workflow} ({before.id})"] = before
        after = self.workflows[name or workflow] = Workflow(next(self.ids), name or workflow, path, self.stamp())
        return after

    def _head(self, branch=None):
        branches = self.repo.branches()
        return branches.get(branch) or branches[self.default_branch]

    @atomic
    def add_run(
        self,
        workflow="CI",
        jobs=None,
        *,
        sha=None,
        branch=None,
        event="push",
        fork=False,
        status="completed",
        conclusion=None,
        created_at=None,
        artifacts=None,
        path=None,
    ):
        """`sha` defaults to the head of `branch` if that exists here, else of the default branch."""
        created_at = self.stamp(created_at)
        if workflow not in self.workflows:
            path = path or f".github/workflows/{re.sub(r'[^a-z0-9]+', '-', workflow.lower())}.yml"
            self.workflows[workflow] = Workflow(next(self.ids), workflow, path, created_at)
        if jobs is None and conclusion not in RUN_ONLY_CONCLUSIONS:
            jobs = {"test": Job((conclusion or "success") if status == "completed" else None)}
        run = Run(
            id=next(self.ids),
            number=1 + sum(run.workflow is self.workflows[workflow] for run in self.runs.values()),
            workflow=self.workflows[workflow],
            sha=sha or self._head(None if fork else branch),
            branch=branch or self.default_branch,
            event=event,
            fork=fork,
            created_at=created_at,
            artifacts=[
                Artifact(next(self.ids), name, _packed(files), created_at) for name, files in (artifacts or {}).items()
            ],
            attempts=[Attempt(1, created_at, created_at)],
        )
        self._report(run.latest, jobs or {}, status, conclusion, created_at)
        self.runs[run.id] = run
        return run

    @atomic
    def upload(self, run, name, files, number=None):
        """Replaces any artifact of that name, under a new id. It is dated to the start of the latest attempt."""
        artifact = Artifact(number or next(self.ids), name, _packed(files), run.latest.started_at)
        run.artifacts = [*(old for old in run.artifacts if old.name != name), artifact]
        return artifact

    @atomic
    def rerun(self, run, jobs, *, status="completed", conclusion=None, artifacts=None):
        """Jobs that carry over get new ids, and keep their times and logs. Earlier attempts' artifacts stay listed."""
        now = max(self.stamp(), run.latest.started_at + timedelta(seconds=1))
        carried = {key: JobRun(next(self.ids), j.name, j.outcome, j.started_at) for key, j in run.latest.jobs.items()}
        run.attempts.append(Attempt(run.latest.number + 1, now, now, jobs=carried))
        for name in jobs.keys() & carried.keys():
            carried[name].started_at = now
        self._report(run.latest, jobs, status, conclusion, now)
        for name, files in (artifacts or {}).items():
            self.upload(run, name, files)
        return run

    @atomic
    def finish(self, run, jobs=None, *, conclusion=None):
        """Running jobs that are not named succeed."""
        running = {name: Job() for name, job in run.latest.jobs.items() if job.outcome.conclusion is None}
        self._report(run.latest, running | (jobs or {}), "completed", conclusion, self.stamp())
        return run

    def _report(self, attempt, jobs, status, conclusion, when):
        for key, outcome in jobs.items():
            attempt.jobs.setdefault(key, JobRun(next(self.ids), outcome.name or key, outcome, when)).outcome = outcome
        attempt.status, attempt.updated_at = status, when
        if status == "completed":
            seen = {job.outcome.conclusion for job in attempt.jobs.values()}
            attempt.conclusion = conclusion or next((c for c in WORST_FIRST if c in seen), "startup_failure")

    @atomic
    def add_check_run(
        self, name, conclusion, *, sha=None, app="circleci-checks", status="completed", title="", summary="", text=""
    ):
        sha, check_id = sha or self._head(), next(self.ids)
        suite = next((check.suite for check in self.check_runs if (check.app, check.sha) == (app, sha)), check_id)
        conclusion = conclusion if status == "completed" else None
        url = f"https://ci.example/checks/{check_id}"
        check = CheckRun(check_id, name, sha, app, suite, status, conclusion, self.stamp(), url, title, summary, text)
        self.check_runs.append(check)
        return check

    @atomic
    def add_status(self, context, state, *, sha=None, description=""):
        self.statuses.append(Status(next(self.ids), context, state, sha or self._head(), description, self.stamp()))
        return self.statuses[-1]


def _packed(files):
    if isinstance(files, bytes):
        return files
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
