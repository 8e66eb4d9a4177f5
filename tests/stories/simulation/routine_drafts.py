"""The promises about a routine's draft, judged by the commits and pull requests that the world saw."""

import re

from tests.stories.simulation.border import NO_COMMIT
from tests.stories.simulation.world import ROUTINE_BRANCH

_MADE_BY = re.compile(r"in run (\S+)\.")


class RoutineDrafts:
    def __init__(self, promises):
        self._promises, self._expect = promises, promises.expect
        self._changes = {}  # For each commit of the routine's, the version before it and after it.
        self._newest_run = ""

    @property
    def _world(self):
        return self._promises.world

    @property
    def _pulls(self):
        return [pull for pull in self._world.hub.pulls.values() if pull.head.startswith(ROUTINE_BRANCH)]

    def on_push(self, command, commit):
        world, git = self._world, self._world.hub.repo.git
        self._expect(commit != NO_COMMIT, "no commit lost", "deleted the routine's branch")
        change = self._changes[commit] = self._version(f"{commit}^"), self._version(commit)
        run_id = _MADE_BY.search(git("show", "--no-patch", "--format=%b", commit))[1]
        self._expect(run_id >= self._newest_run, "the newest patch stays", f"{run_id} replaced {self._newest_run}")
        self._newest_run = run_id
        self._promises.expect_approved(run_id, f"+{change[1]}\n")
        self._expect_no_veto(command, change)
        world.reached["routine's pushes"] += 1

    def on_new_draft(self, command, pull):
        world = self._world
        self._expect(pull.draft, "a person ships", f"PR {pull.number} is no draft")
        others = [other.number for other in self._pulls if other.state == "open" and other is not pull]
        others = [number for number in others if world.reopened.get(number, 0) < command.number]
        self._expect(not others, "one draft per routine", f"PR {pull.number} was opened beside {others}")
        self._expect_no_veto(command, self._change_in(pull))
        world.reached["routine's drafts"] += 1

    def on_changed_draft(self, command, pull, sent):
        world = self._world
        self._expect("state" not in sent, "no veto forgotten", f"closed or reopened PR {pull.number}")
        words, written_at = world.notes.get(pull.number, ("", 0))
        is_kept = words in pull.body or written_at > command.number
        self._expect(is_kept, "no words lost", f"PR {pull.number} no longer has {words!r}")
        world.reached["routine's drafts updated"] += 1

    def check_settled(self):
        world = self._world
        change = self._version("main"), world.wanted.read_text().strip()
        in_place = [pull for pull in self._pulls if pull.state == "open" and self._change_in(pull) == change]
        is_vetoed = any(self._change_in(pull) == change for pull in self._pulls if pull.number in world.vetoes)
        ended = {pull.head for pull in self._pulls} - {pull.head for pull in self._pulls if pull.state == "open"}
        is_persons = any(name.startswith(ROUTINE_BRANCH) for name in world.commits_of_people.keys() - ended)
        is_full = len(world.pulls("open")) >= world.setting.open_prs
        holds = change[0] == change[1] or in_place or is_vetoed or is_persons or is_full
        self._expect(holds, "it converges", f"no draft changes the version from {change[0]} to {change[1]}")
        world.reached["routine's changes left out for a veto"] += is_vetoed and not in_place

    def _expect_no_veto(self, command, change):
        vetoes = self._world.vetoes
        for pull in (pull for pull in self._pulls if vetoes.get(pull.number, command.number) < command.number):
            self._expect(self._change_in(pull) != change, "no veto forgotten", f"{change} repeats PR {pull.number}")

    def _change_in(self, pull):
        commits = self._world.hub.repo.git("rev-list", "--first-parent", pull.head_sha).split()
        return next(filter(None, map(self._changes.get, commits)), None)

    def _version(self, commit):
        return self._world.hub.repo.git("show", f"{commit}:version").strip()
