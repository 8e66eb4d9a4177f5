"""Runs the `dawnpatrol` steps of a frozen workflow as Actions would, each job in a fresh shallow clone.

Command lines, variables, outputs and artifact paths all come from the workflow's text. The steps that install programs
are left out.
"""

import json
import re
import shutil
import subprocess

import yaml

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!(?!=)|[A-Za-z_][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}
_FUNCTIONS = {
    "cancelled": lambda: False,
    "contains": lambda whole, part: part in whole,
    "fromJSON": json.loads,
    "hashFiles": lambda pattern: "",
    "startsWith": str.startswith,
    "toJSON": json.dumps,
}


def evaluate(expression, context):
    """The part of Actions' expressions that the frozen workflows and action.yml use."""

    def look_up(path):
        value = context
        for key in path.split("."):
            value = value.get(key, "") if value else ""
        return value

    def as_python(found):
        word = found[0]
        return word if word[-1] in "'(" else _OPERATORS.get(word) or f"look_up({word!r})"

    bare = expression.strip().removeprefix("${{").removesuffix("}}")
    return eval(f"({_TOKEN.sub(as_python, bare)})", _FUNCTIONS | {"look_up": look_up})


def filled(text, context):
    return re.sub(r"\$\{\{.*?\}\}", lambda found: str(evaluate(found[0], context)), str(text))


def run_step(step, project, context, temp, env):
    """Returns the step's outputs."""
    outputs = temp / "outputs"
    outputs.write_text("")
    env = project.env | env | {name: filled(value, context) for name, value in step.get("env", {}).items()}
    env |= {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    done = subprocess.run(["bash", "-ec", step["run"]], cwd=project.path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{step['run']}\n{done.stdout}\n{done.stderr}"
    found = re.findall(r"(?ms)^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", outputs.read_text())
    return {name: line or block for name, line, _, block in found}


class WorkflowRun:
    """`jobs` has the outputs of each job that ran, and `summaries` what it wrote for the run's page."""

    def __init__(self, hosted, text, event="schedule", payload=None, secrets=None):
        self.hosted, self.workflow = hosted, yaml.safe_load(text)
        self.jobs, self.summaries, self.artifacts = {}, {}, {}
        payload = {"repository": {"default_branch": "main", "private": hosted.hub.is_private}} | (payload or {})
        self._github = {"event_name": event, "event": payload, "token": hosted.hub.token}
        self._secrets = secrets or {}
        self._run = hosted.hub.add_run(
            self.workflow["name"],
            event=event,
            status="in_progress",
            path=f".github/workflows/{self.workflow['name'].replace(' ', '-')}.yml",
        )
        for name, job in self.workflow["jobs"].items():
            self._start(name, job)
        hosted.hub.finish(self._run)

    def _start(self, name, job):
        needs = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
        context = {"github": self._github, "secrets": self._secrets}
        context["needs"] = {
            other: {"result": "success" if other in self.jobs else "skipped", "outputs": self.jobs.get(other, {})}
            for other in needs
        }
        if evaluate(job["if"], context):
            for lane in evaluate(job["strategy"]["matrix"]["lane"], context) if "strategy" in job else [""]:
                self._job(name, job, context | {"matrix": {"lane": lane}, "steps": {}})

    def _job(self, name, job, context):
        clone = self.hosted.clone()
        del clone.env["GITHUB_TOKEN"]
        temp = clone.path.with_name("temp")
        temp.mkdir()
        (temp / "summary").touch()
        (temp / "event.json").write_text(json.dumps(self._github["event"]))
        context["runner"] = {"temp": temp}
        env = self.workflow.get("env", {}) | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_RUN_ID": str(self._run.id),
            "GITHUB_EVENT_NAME": self._github["event_name"],
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
        }
        for step in job["steps"]:
            if "if" in step and not evaluate(step["if"], context):
                continue
            given = {key: filled(value, context) for key, value in step.get("with", {}).items()}
            outputs = {}
            if step.get("run", "").startswith("dawnpatrol "):
                outputs = run_step(step, clone, context, temp, env)
            elif "/upload-artifact@" in step.get("uses", ""):
                outputs = self._upload(given["name"], temp / given["path"])
            elif "/download-artifact@" in step.get("uses", ""):
                self._download(given.get("name"), temp / given["path"])
            context["steps"][step.get("id")] = {"outputs": outputs}
        self.jobs[name] = {key: filled(value, context) for key, value in job.get("outputs", {}).items()}
        self.summaries[name] = (temp / "summary").read_text()

    def _upload(self, name, folder):
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        assert files, f"The artifact {name} would be empty"
        self.artifacts[name] = folder
        return {"artifact-id": str(self.hosted.hub.upload(self._run, name, files).id)}

    def _download(self, name, folder):
        for each in [name] if name else self.artifacts:
            shutil.copytree(self.artifacts[each], folder if name else folder / each)
