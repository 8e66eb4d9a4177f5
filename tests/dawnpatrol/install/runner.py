"""Run a workflow with act, on this machine, with a stand-in for every action."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from tests.dawnpatrol.install.support import WORKFLOW, program, tool

REPOSITORY = {"full_name": "acme/widgets", "default_branch": "main"}
_STAND_INS = Path(__file__).with_name("stand_ins")
# A new environment starts with our packages in view. pip still checks the hashed list, but has nothing to fetch.
_QUICK_PYTHON = f"""\
[ "$2 $3" = "-m venv" ] || exec '{sys.executable}' "$@"
'{sys.executable}' -m venv --without-pip "$4"
echo '{sysconfig.get_path("purelib")}' >"$(echo "$4"/lib/*/site-packages)/packages.pth"\
"""


@dataclass
class Run:
    code: int
    lines: list
    stderr: str

    @property
    def results(self):
        """How each job that ran ended. A matrix job has several."""
        results = {}
        for line in self.lines:
            if line.get("jobResult") in ("success", "failure"):
                results.setdefault(line["jobID"], []).append(line["jobResult"])
        return {job: sorted(ends) for job, ends in results.items()}

    @property
    def log(self):
        said = [line for line in self.lines if line.get("raw_output") or line["level"] != "info" or "❌" in line["msg"]]
        return "\n".join(f"[{line.get('job', '')}] {line['msg'].rstrip()}" for line in said) + self.stderr

    def summary(self, job):
        return "".join(x["content"] for x in self.lines if x.get("command") == "summary" and x["jobID"] == job)

    def printed(self, label):
        return [
            x["msg"].strip()[len(label) :] for x in self.lines if x.get("raw_output") and x["msg"].startswith(label)
        ]


class Runner:
    def __init__(self, folder, project, hosted=None):
        self._folder, self._project, self._hosted, self._runs = folder, project, hosted, count(1)
        self.programs = folder / "programs"
        program(self.programs, "python3", _QUICK_PYTHON)
        program(self.programs, "bwrap", "exit 0")
        for name in ("sudo", "apt-get", "sysctl", "npm"):
            program(self.programs, name, f"echo 'A test must not run {name}.' >&2; exit 1")

    def run(self, event, payload=None, *, workflow=WORKFLOW, after_upload="", actions=None, flags=()):
        home = self._folder / f"run-{next(self._runs)}"
        self.artifacts = home / "artifacts"
        self.artifacts.mkdir(parents=True)
        (home / "event.json").write_text(json.dumps({"repository": REPOSITORY} | (payload or {})))
        used = set(re.findall(r"uses: (actions/([\w-]+)@\w+)", (self._project.path / workflow).read_text()))
        actions = {action: _STAND_INS / re.sub("^setup-.*", "setup", name) for action, name in used} | (actions or {})
        variables = self._variables() | {"STAND_IN_ARTIFACTS": self.artifacts, "STAND_IN_AFTER_UPLOAD": after_upload}
        argv = [tool("act"), event, "--json", "-W", workflow, "-e", home / "event.json", *flags]
        argv += ["-P", "ubuntu-latest=-self-hosted", "--no-cache-server", "--no-skip-checkout", "--action-offline-mode"]
        argv += ["--container-daemon-socket", "-", "--artifact-server-addr", "127.0.0.1"]
        argv += ["--secret", f"GITHUB_TOKEN={self._hosted.hub.token if self._hosted else 'dummy'}"]
        argv += [word for pair in actions.items() for word in ("--local-repository", "{}={}".format(*pair))]
        argv += [word for pair in variables.items() for word in ("--env", "{}={}".format(*pair))]
        env = self._project.env | {
            "PATH": f"{self.programs}{os.pathsep}{self._project.env['PATH']}",
            "XDG_CACHE_HOME": str(home / "cache"),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{home}/no-docker",
            "PIP_NO_INDEX": "1",
        }
        done = subprocess.run(
            [*map(str, argv)], cwd=self._project.path, env=env, capture_output=True, text=True, timeout=600
        )
        return Run(done.returncode, [json.loads(x) for x in done.stdout.splitlines() if x[:1] == "{"], done.stderr)

    def _variables(self):
        url = self._hosted.hub.url if self._hosted else "http://127.0.0.1:9"
        variables = dict.fromkeys(("GITHUB_API_URL", "GITHUB_GRAPHQL_URL", "GITHUB_SERVER_URL"), url)
        if self._hosted:
            self._hosted.hub.requests.clear()
            variables["STAND_IN_ORIGIN"] = f"file://{self._hosted.origin.path}"
            variables["DAWNPATROL_CLOCK_OFFSET"] = (self._hosted.hub.now - datetime.now(UTC)).total_seconds()
        return variables | {"GITHUB_REPOSITORY": REPOSITORY["full_name"]}
