"""Workflows to replay."""

import json

import pytest

from gateways import sandbox

needs_sandbox = pytest.mark.skipif(sandbox.why_unavailable() is not None, reason="needs bubblewrap")
WORKFLOW = ".github/workflows/ci.yml"


def workflow(*steps, **job):
    """One job, `test`. A step that is text is a script. JSON is YAML too."""
    steps = [{"uses": "actions/checkout@v4"}, *({"run": step} if isinstance(step, str) else step for step in steps)]
    jobs = {"test": {"runs-on": "ubuntu-latest", **job, "steps": steps}}
    return {WORKFLOW: json.dumps({"name": "CI", "on": "push", "jobs": jobs})}


def report(receiver, word):
    """A command that only works with the network, and by which its runs are counted."""
    host, port = receiver.url.split("/")[2].split(":")
    return f"(exec 3<>/dev/tcp/{host}/{port}; printf 'GET /{word} HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3 >/dev/null)"


def reported(receiver):
    return [request.path[1:] for request in receiver.requests]
