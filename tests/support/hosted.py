"""A project on the fake GitHub, triaged from fresh shallow clones as on Actions."""

from datetime import UTC, datetime
from itertools import count

from tests.support.fake_github import Job
from tests.support.logs import pytest_log
from tests.support.project import Project, section

STATE_BRANCH = "dawnpatrol/state"


class Hosted:
    def __init__(self, folder, maintainer, origin, hub):
        self.maintainer, self.origin, self.hub = maintainer, origin, hub
        self._folder, self._clones = folder, count(1)
        self._standing_config = ""

    def push(self, files=None, message="Change"):
        if any(pull.merged for pull in self.hub.pulls.values()):
            self.maintainer.git("pull", "--quiet", "--ff-only", "origin", "main")
        commit = self.maintainer.commit(files or {}, message)
        self.maintainer.git("push", "--quiet", "origin", "main")
        return commit

    def force_push_to(self, commit):
        """Drop every later commit from main."""
        self.maintainer.git("reset", "--quiet", "--hard", commit)
        self.maintainer.git("push", "--quiet", "--force", "origin", "main")
        return commit

    def configure(self, text):
        self.push({".github/dawnpatrol.yml": ("" if "handover:" in text else self._standing_config) + text})

    def draft_at_once(self):
        """Give a first red run its draft, with whatever else is configured later."""
        self._standing_config = "handover: pr\n"
        self.configure("")

    def ci(self, *failing, passed=None, workflow="CI", **options):
        """A new commit, and a run in which these tests fail."""
        self.push()
        job = Job("failure" if failing else "success", pytest_log(*failing, passed=passed))
        return self.hub.add_run(workflow, {"test": job}, **options)

    def clone(self):
        path = self._folder / f"runner-{next(self._clones)}" / "widgets"
        self.maintainer.git("clone", "--quiet", "--depth=1", f"file://{self.origin.path}", path)
        offset = (self.hub.now - datetime.now(UTC)).total_seconds()
        return Project(path, self.maintainer.env | self.hub.env | {"DAWNPATROL_CLOCK_OFFSET": str(offset)})

    def morning(self, *args, **options):
        self.hub.requests.clear()
        return self.clone().triage(*args, **options)

    def commit_to(self, branch, files):
        self.maintainer.git("fetch", "--quiet", "origin", branch)
        self.maintainer.git("switch", "--quiet", "--detach", "FETCH_HEAD")
        commit = self.maintainer.commit(files)
        self.maintainer.git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
        self.maintainer.git("switch", "--quiet", "main")
        return commit

    def lose_state(self):
        self.origin.git("update-ref", "-d", f"refs/heads/{STATE_BRANCH}")

    @property
    def branches(self):
        lines = self.origin.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        return dict(line.split() for line in lines.splitlines())

    @property
    def inboxes(self):
        return [issue for issue in self.hub.issues.values() if issue.title == "dawnpatrol inbox"]

    @property
    def inbox(self):
        (inbox,) = self.inboxes
        return inbox

    @property
    def pull(self):
        (pull,) = self.hub.pulls.values()
        return pull

    def section(self, heading):
        return section(self.origin.git("show", f"{STATE_BRANCH}:LOOP_STATE.md") + "\n", heading)

    def stored_runs(self):
        return self.origin.stored_runs(STATE_BRANCH)
