"""Routines in a scratch project, with a trace of what their commands did."""

import json
from datetime import UTC, datetime
from pathlib import Path

import yaml


class Routines:
    def __init__(self, project, receiver):
        self.project, self.receiver = project, receiver
        self._trace = project.path.parent / "trace"
        self._written = {}
        project.env["HOOK"] = receiver.url

    def write(self, name, prompt="", **keys):
        """Each command notes its role in the trace. Keys are added to those given before; None removes one."""
        keys = self._written[name] = self._written.get(name, {}) | keys
        front = {key: value for key, value in keys.items() if value is not None}
        front |= {
            role: self.traced(f"{name}.{role}", front[role]) for role in ("when", "run", "check") if role in front
        }
        self.project.write({f".github/routines/{name}.md": f"---\n{yaml.safe_dump(front)}---\n{prompt}"})

    def traced(self, role, command):
        return f"echo {role} >> {self._trace}; {command}"

    def source(self, name, *items, checkpoint=None, **keys):
        """A source that prints these items, until this is called again. It notes the checkpoint that it was given."""
        reply = {"items": [{"id": item} if isinstance(item, int | str) else item for item in items]}
        self.project.write({f"{name}.json": json.dumps(reply | {"checkpoint": checkpoint})})
        return {"run": self.traced(f'{name}@"$CHECKPOINT"', f"cat {name}.json"), **keys}

    def break_source(self, name):
        self.project.write({f"{name}.json": None})

    def trace(self):
        """The commands that ran since the last call."""
        lines = self._trace.read_text().split() if self._trace.exists() else []
        self._trace.unlink(missing_ok=True)
        return lines

    def clock(self, moment):
        # One second on, so that the command never starts just before the minute.
        return {"DAWNPATROL_CLOCK_OFFSET": str((moment - datetime.now(UTC)).total_seconds() + 1)}

    def do(self, *args, at=None, **options):
        if at:
            options["env"] = options.get("env", {}) | self.clock(at)
        return self.project.run(*args, "--json", **options).json

    def run(self, name, **options):
        return self.do("run", name, **options)

    def record(self, run):
        (found,) = [other for other in self.do("runs")["runs"] if other["run_id"] == run["run_id"]]
        return found

    @property
    def sent(self):
        return [request.json for request in self.receiver.requests if request.status == 200]

    @property
    def texts(self):
        return [message["text"] for message in self.sent]


def output_of(run):
    return Path(run["output"]).read_text()


def everything_in(repository):
    """Every object that git holds there, as text."""
    return repository.shell("git cat-file --batch-all-objects --batch | tr -cd '[:print:]\\n'").stdout
