"""A project on a fake GitHub whose own serving time is kept out of the timings."""

import json
import time
from contextlib import contextmanager
from dataclasses import replace

from benchmarks.performance.measuring import require, timed
from tests.support.fake_github import FakeGitHub
from tests.support.fake_github.routing import Reply
from tests.support.hosted import Hosted
from tests.support.launchers import COMMAND
from tests.support.project import Project, clean_environment


class TimedGitHub(FakeGitHub):
    """Answers `latency` seconds after a request came, and counts the time by which it was later than that."""

    latency = 0.0
    overtime = 0.0
    _replies = None

    def stand_still(self):
        """Promise that nothing changes from now on, so that a reply need be rendered only once."""
        self._replies = {}

    def _respond(self, method, target, headers, content):
        due = time.perf_counter() + self.latency
        if self._replies and (method, target) in self._replies:
            request, reply = self._replies[method, target]
            self.requests.append(request)
        else:
            reply = _encoded(super()._respond(method, target, headers, content))
            if self._replies is not None:
                self._replies[method, target] = self.requests[-1], reply
        spare = due - time.perf_counter()
        self.overtime += max(-spare, 0)
        time.sleep(max(spare, 0))
        return reply


def _encoded(reply):
    if reply.body is None or isinstance(reply.body, bytes):
        return reply
    headers = {"Content-Type": "application/json; charset=utf-8"} | reply.headers
    return Reply(reply.status, json.dumps(reply.body).encode(), headers)


@contextmanager
def staged(folder):
    (folder / "home").mkdir(parents=True)
    project = Project.create(folder / "widgets", clean_environment(folder / "home"), {"README.md": "Widgets\n"})
    bare = folder / "origin.git"
    project.git("clone", "--quiet", "--bare", ".", bare)
    project.git("remote", "add", "origin", bare)
    # In the background, it would collide with a benchmark's own `git gc`.
    project.at(bare).git("config", "gc.autoDetach", "false")
    with TimedGitHub(bare) as hub:
        yield Hosted(folder, project, project.at(bare), hub)


def timed_against(hub, command, project):
    hub.requests.clear()
    hub.overtime = 0.0
    timing = timed(command, project)
    return replace(timing, seconds=timing.seconds - hub.overtime)


def timed_triage(hub, clone, status, *args):
    timing = timed_against(hub, [*COMMAND, "triage", "--json", *args], clone)
    found = json.loads(timing.output)["status"]
    require(found == status, f"The morning was {found}, and should be {status}")
    return timing
