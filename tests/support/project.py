"""A scratch repository, and the real command run in it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.launchers import COMMAND, Forked, Spawned, can_fork

CHECKOUT = Path(__file__).resolve().parents[2]
MAY_FORK = "STORY_MAY_FORK"
"""With this variable, `Project.run` spares each command the half second of its imports."""


def clean_environment(home):
    """Nothing of the developer's own: no token, no git config, no `gh` login."""
    kept = {name: os.environ[name] for name in ("LANG", "TMPDIR") if name in os.environ}
    return kept | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "maintainer",
        "GIT_AUTHOR_EMAIL": "maintainer@example.com",
        "GIT_COMMITTER_NAME": "maintainer",
        "GIT_COMMITTER_EMAIL": "maintainer@example.com",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "GIT_TEMPLATE_DIR": "",
    }


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def status(self):
        return self.json["status"]

    @property
    def findings(self):
        return {finding["id"]: finding for finding in self.json["findings"]}

    @property
    def states(self):
        return {name: finding["state"] for name, finding in self.findings.items()}

    @property
    def only(self):
        (finding,) = self.json["findings"]
        return finding

    def about(self, test):
        (finding,) = [finding for finding in self.json["findings"] if any(test in name for name in finding["tests"])]
        return finding


class Project:
    def __init__(self, path, env):
        self.path, self.env = Path(path), dict(env)

    @classmethod
    def create(cls, path, env, files):
        path.mkdir(parents=True)
        project = cls(path, env)
        project.git("init", "--quiet", "--initial-branch=main")
        if files:
            project.commit(files)
        return project

    def at(self, path):
        return Project(path, self.env)

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def start(self, *args, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*COMMAND, *map(str, args)], cwd=self.path, env=self.env | (env or {}), **pipes)

    def run(self, *args, env=None, stdin="", expect=0):
        env = self.env | (env or {})
        launcher = Forked if env.pop(MAY_FORK, None) and can_fork(env) else Spawned
        code, stdout, stderr = launcher([*map(str, args)], self.path, env, stdin).finish()
        assert "Traceback (most recent call last)" not in stderr, stderr
        assert expect is None or code == expect, f"exit {code}\n{stdout}\n{stderr}"
        return Result(code, stdout, stderr)

    def shell(self, command):
        done = subprocess.run(command, shell=True, cwd=self.path, env=self.env, capture_output=True, text=True)
        return Result(done.returncode, done.stdout, done.stderr)

    def triage(self, *args, **options):
        return self.run("triage", "--json", *args, **options)

    def section(self, heading):
        return section((self.path / "LOOP_STATE.md").read_text(), heading)

    def stored_runs(self, ref="refs/dawnpatrol/local"):
        return [json.loads(line) for line in self.git("show", f"{ref}:runs.jsonl").splitlines()]


def section(loop_state, heading):
    return loop_state.partition(f"## {heading}\n")[2].partition("\n## ")[0].strip().splitlines()
