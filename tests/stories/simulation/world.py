"""A small project on GitHub: three parts that break and are mended, its CI, and what people have done to it."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from tests.stories.simulation.border import Border
from tests.support.fake_github import BOT, Job
from tests.support.hosted import STATE_BRANCH
from tests.support.logs import pytest_log
from tests.support.project import CHECKOUT, Project, clean_environment

PARTS = {"alpha": "ValueError: bad port", "beta": "KeyError: 'discount'", "gamma": "TypeError: not a slug"}
STATE_REF = f"refs/heads/{STATE_BRANCH}"
LANE_PREFIX = "refs/heads/triage/finding-"
ROUTINE_BRANCH = "triage/routine-bump"
REWRITTEN = "Rewritten, marker and all."
DOLLARS_PER_CALL = 0.25  # As knock.sh reports.
_SKIPPED = Job("success", steps={"Check out": "success", "Run tests": "skipped"})
_SOURCE = """printf '{"items": [%s], "checkpoint": "%s"}' "$(tail -n +$((${CHECKPOINT:-0} + 1)) FEED | paste -sd, -)" \
"$(grep -c . FEED)" """


@dataclass(frozen=True)
class Setting:
    agent: bool = False
    routine: bool = False
    drafting: bool = False  # A second routine, which ends in a draft.
    approval: bool = False  # For both routines.
    open_prs: int = 5
    short_pages: bool = False
    hanging: str | None = None  # The part whose job times out when it is broken.
    attempts_per_day: int = 3
    dollars_per_day: float = 10
    dollars_per_run: float = 0.5


class World:
    def __init__(self, folder, setting, witness):
        self.folder, self.setting = Path(folder), setting
        self.order = count(1)
        self.struck, self.reached = Counter(), Counter()
        self.red, self.episodes = set(), Counter()
        self.tests = {part: f"tests/test_{part}.py::test_{part}_works" for part in PARTS}
        self.is_ci_silent = False  # Its newest run skipped the tests, or is the first of its name and under way.
        self._unfinished_run = None
        self.vetoes = {}  # For a pull request's number, when a person closed it.
        self.asked_again = set()  # Those that a person reopened, or asked a retry of.
        self.commits_of_people = {}  # For a lane branch, the commit and when it was pushed.
        self.reopened = {}  # For a pull request's number, when a person last did that.
        self.notes = {}  # And what a person last wrote in its description, and when.
        self.approved = {}  # For a run's id, the patch that the person read, if it has one.
        self.rejected = set()
        self.untouched_patches = {}  # For each file in the outbox that was altered, what it held.
        self.inbox_closed_at = None
        self.state_lost_at = 0
        self.damage = None  # The file's name, its damaged and its former content, and when.
        self.expired_logs = set()
        self.items = []
        self.feed = self.folder / "feed"
        self.wanted = self.folder / "wanted"
        self.outbox = self.folder / "laptop/widgets/.git/dawnpatrol/outbox"
        self.env = self._furnish()
        self.origin = Project(self.folder / "origin.git", self.env)
        self.origin.path.mkdir()
        self.origin.git("init", "--quiet", "--bare", "--initial-branch=main")
        self.hub = Border(self.origin.path, witness)
        self.hub.short_pages = setting.short_pages
        self.next_morning()
        self.commit("main", self._files())

    def _furnish(self):
        for name in ("home", "hooks"):
            (self.folder / name).mkdir()
        hooks = self.folder / "hooks"
        for name in ("update", "reference-transaction", "upload-pack", "agent"):
            (hooks / name).symlink_to(Path(__file__).with_name("knock.sh"))
        self.feed.touch()
        self.wanted.write_text("1\n")
        # A limit on the runner's files is not the remote's.
        (self.folder / "home/.gitconfig").write_text(
            "[maintenance]\nauto = false\n[receive]\nautogc = false\n[core]\nfsync = none\n"
            f'[remote "origin"]\nuploadpack = {hooks}/upload-pack\n'
            f'receivepack = "ulimit -S -f unlimited; exec git -c core.hooksPath={hooks} receive-pack"\n'
        )
        # With PYTHONPATH, a copy of the checkout tries its own source.
        return clean_environment(self.folder / "home") | {
            "DAWNPATROL_CLOCK_SKIPS_WAITS": "1",
            "PYTHONPATH": str(CHECKOUT),
        }

    def _files(self):
        setting = self.setting
        config = {"labels": ["triage"], "parallel_lanes": 1, "max_open_prs": setting.open_prs}
        # Most faults strike around drafts, which a world with no agent would seldom get by default.
        config["handover"] = "confirmed" if setting.agent else "pr"
        if setting.agent:
            names = ["SIMULATED_COMMAND", "SIMULATION_PORT"]
            config |= {
                "agent": {"command": str(self.folder / "hooks/agent"), "sandbox": False, "env": names},
                "checks": {part: f"grep -qx ok {part}.txt" for part in PARTS},
                "verify_runs": 2,
                "bisect_steps": 0,
                "max_attempts_per_day": setting.attempts_per_day,
                "max_cost_per_day": setting.dollars_per_day,
                "max_cost": setting.dollars_per_run,
            }
        files = {f"{part}.txt": "ok\n" for part in PARTS} | {".github/dawnpatrol.yml": json.dumps(config)}
        hourly = {"schedule": "0 * * * *", "approval": "required" if setting.approval else "none"}
        if setting.drafting:
            run = f'cat {self.wanted} > version; printf "Bump the version\\n\\nIt is now $(cat version).\\n"'
            routine = hourly | {"run": run, "deliver": [{"pull_request": "draft"}]}
            files |= {"version": "0\n", ".github/routines/bump.md": f"---\n{json.dumps(routine)}\n---\n"}
        if setting.routine:
            routine = hourly | {
                "sources": {"feed": {"run": _SOURCE.replace("FEED", str(self.feed)), "required": True}},
                "run": "cat",
                "deliver": [{"webhook": "${HOOK}", "token": "${SIMULATED_COMMAND}"}],
            }
            files[".github/routines/digest.md"] = f"---\n{json.dumps(routine)}\n---\n"
        return files

    def next_morning(self, days=1):
        morning = (self.hub.now + timedelta(days=days)).replace(hour=5, minute=1, second=0)
        self.hub.advance(morning - self.hub.now)

    def commit(self, branch, files):
        """A person's commit on top of the branch. None if someone else moved it first."""
        script = f"commit refs/heads/{branch}\nmark :1\ncommitter maintainer <m@example.com> "
        script += f"{int(self.hub.now.timestamp())} +0000\ndata 6\nChange\n"
        script += f"from {parent}\n" if (parent := self.hub.repo.branches().get(branch)) else ""
        for name, text in files.items():
            script += f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}\n"
        return self.hub.repo.git("fast-import", "--quiet", stdin=script + "\nget-mark :1\n", may_fail=True)

    def start_ci(self):
        self.hub.advance(timedelta(minutes=1))
        self._unfinished_run = self.hub.add_run("CI", dict.fromkeys(PARTS, Job(None)), status="in_progress")
        self.is_ci_silent = True

    def finish_ci(self):
        if run := self._unfinished_run:
            self.hub.finish(run, {part: self._job(part) for part in PARTS})
            self._unfinished_run, self.is_ci_silent = None, False

    def run_ci(self, *, skips_tests=False):
        self.finish_ci()
        listed = self.hub.repo.git("grep", "-l", "broken", "main", "--", "*.txt", may_fail=True) or ""
        red = {part for part in PARTS if part in listed}
        self.episodes.update(red - self.red)
        self.red = red
        self.hub.advance(timedelta(minutes=1))
        self.hub.add_run("CI", {part: _SKIPPED if skips_tests else self._job(part) for part in PARTS})
        self.is_ci_silent = skips_tests
        for issue in self.open_issues:
            if (part := part_in(issue.title)) and part not in red:
                self.hub.close(issue.number)

    def _job(self, part):
        if part not in self.red:
            return Job("success", pytest_log())
        if part == self.setting.hanging:
            self.struck["job timed out"] += 1
            return Job.timed_out(f"Waiting for {part} to answer")
        if self.setting.agent:  # A failure with no test to select, so that the lane needs no pytest.
            return Job("failure", f"{part}.txt:1:1: error: {part} has {PARTS[part]}\n")
        return Job("failure", pytest_log((self.tests[part], f"{PARTS[part]} in {part}"), passed=2))

    def clone(self, name, *, shallow):
        path = self.folder / name / "widgets"
        if not path.exists():
            options = ["--upload-pack=git-upload-pack", *(["--depth=1"] if shallow else [])]
            self.origin.git("clone", "--quiet", *options, f"file://{self.origin.path}", path)
        return path

    def environment_of(self, command):
        token, offset = self.hub.token_for(command), self.hub.now - datetime.now(UTC)
        return (self.env | self.hub.env) | {
            "GITHUB_TOKEN": token,
            "SIMULATED_COMMAND": f"command-{command.number}",
            "SIMULATION_PORT": self.hub.url.rpartition(":")[2],
            "HOOK": f"{self.hub.url}/simulation/webhook",
            "DAWNPATROL_CLOCK_OFFSET": str(offset.total_seconds()),
        }

    def stored(self, name):
        return self.hub.repo.git("cat-file", "blob", f"{STATE_REF}:{name}", may_fail=True)

    @property
    def inboxes(self):
        return [issue for issue in self.hub.issues.values() if issue.author == BOT]

    @property
    def open_issues(self):
        return [issue for issue in self.hub.issues.values() if issue.author != BOT and issue.state == "open"]

    def pulls(self, state):
        return [pull for pull in self.hub.pulls.values() if pull.state == state and not pull.merged]


def part_in(text):
    found = re.search("|".join(PARTS), text)
    return found and found[0]
