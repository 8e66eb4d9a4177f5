"""The routines' workflow, a job at a time: each is the real command, in a fresh shallow clone."""

import json
import re
from dataclasses import dataclass, field

import yaml

from tests.support.hosted import STATE_BRANCH

ROUTINES_WORKFLOW = ".github/workflows/dawnpatrol-routines.yml"


def routine_files(**routines):
    return {f".github/routines/{name}.md": f"---\n{yaml.safe_dump(keys)}---\n" for name, keys in routines.items()}


def logbook(hosted):
    return json.loads(hosted.origin.git("show", f"{STATE_BRANCH}:logbook.json"))


def endings(hosted):
    return [(run["routine"], run.get("status", "running")) for run in logbook(hosted).get("runs", [])]


@dataclass
class Step:
    code: int
    log: str
    summary: str
    outputs: dict
    folder: object


@dataclass
class WorkflowRun:
    """A job gets the secrets that the generated workflow names for it, and no others."""

    hosted: object
    secrets: dict
    event: str = "schedule"
    payload: dict = field(default_factory=dict)
    jobs: dict = field(default_factory=dict)

    def __post_init__(self):
        self.workflow = yaml.safe_load((self.hosted.maintainer.path / ROUTINES_WORKFLOW).read_text())
        self.run = self.hosted.hub.add_run("dawnpatrol routines", event=self.event, status="in_progress")

    def through(self):
        """Every job that the workflow would start."""
        for name, job in self.workflow["jobs"].items():
            opener = self.jobs.get(job.get("needs", [None])[0])
            if name == "open" or (name.startswith("deliver") and opener and opener.outputs.get("more") == "true"):
                self.writer(name)
            elif opener and f'"{name}"' in opener.outputs.get("tickets", ""):
                self.body(name)
            elif name.startswith("verify-") and job["needs"][1] in self.jobs:
                self.verify(name)
        self.hosted.hub.finish(self.run)
        return self

    def writer(self, name, **variables):
        needs = self.workflow["jobs"][name].get("needs", [])
        context = {job: {"outputs": self.jobs[job].outputs if job in self.jobs else {}} for job in needs}
        args = ("open",) if name == "open" else ("deliver", "--round", name.partition("-")[2])
        token = {"GITHUB_TOKEN": self.hosted.hub.token}
        return self._job(name, args, token | {"DAWNPATROL_NEEDS": json.dumps(context)} | variables)

    def body(self, name, **variables):
        opener = self.jobs[self.workflow["jobs"][name]["needs"][0]]
        args = ("body", name.partition("-")[2], "--from", opener.folder)
        step = self._job(name, args, {"DAWNPATROL_TICKETS": opener.outputs["tickets"]} | variables)
        if step.outputs:
            self.upload(name, {path.name: path.read_bytes() for path in step.folder.iterdir()})
        return step

    def verify(self, name):
        body = self.jobs[self.workflow["jobs"][name]["needs"][1]]
        if body.outputs.get("patch") == "true":
            args = ("verify-patch", name.removeprefix("verify-"), "--from", body.folder)
            if self._job(name, args, {}).outputs:
                self.upload(name, {path.name: path.read_bytes() for path in body.folder.iterdir()})

    def upload(self, name, files):
        self.jobs[name].outputs["artifact"] = str(self.hosted.hub.upload(self.run, name, files).id)

    def _job(self, name, args, variables):
        clone = self.hosted.clone()
        del clone.env["GITHUB_TOKEN"]
        temp = clone.path.parent
        files = {key: temp / key for key in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH")}
        for key, path in files.items():
            path.write_text(json.dumps(self.payload) if key == "GITHUB_EVENT_PATH" else "")
        named = set(re.findall(r"secrets\.(\w+)", str(self.workflow["jobs"][name]))) - {"DAWNPATROL_TOKEN"}
        env = {"GITHUB_ACTIONS": "true", "GITHUB_RUN_ID": str(self.run.id), "GITHUB_EVENT_NAME": self.event}
        env |= self.workflow["env"] | {key: str(path) for key, path in files.items()}
        env |= {key: self.secrets.get(key, "") for key in named} | variables
        out = () if name.startswith("verify-") else ("--out", temp / "out")
        done = clone.run("job", *args, *out, env=env, expect=None)
        found = re.findall(r"(?s)(\w+)<<(\w+)\n(.*?)\n\2\n", files["GITHUB_OUTPUT"].read_text())
        outputs, summary = {key: value for key, _, value in found}, files["GITHUB_STEP_SUMMARY"].read_text()
        self.jobs[name] = Step(done.code, done.stdout + done.stderr, summary, outputs, temp / "out")
        return self.jobs[name]

    @property
    def codes(self):
        return {name: step.code for name, step in self.jobs.items()}

    @property
    def log(self):
        return "".join(step.log for step in self.jobs.values())
