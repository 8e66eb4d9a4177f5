"""The design's promises, judged by what the world saw happen and not by what the command says that it did."""

import json
import re
from collections import defaultdict

from tests.stories.simulation.border import NO_COMMIT
from tests.stories.simulation.routine_drafts import RoutineDrafts
from tests.stories.simulation.world import DOLLARS_PER_CALL, LANE_PREFIX, REWRITTEN, ROUTINE_BRANCH, STATE_REF, part_in

QUIET = ("empty", "unchanged")
SIGHTED = (*QUIET, "worked")
_HARMLESS_WRITE = re.compile(r"POST /(pulls|issues|issues/\d+/(comments|labels))|PATCH /(pulls|issues)/\d+")
_RUN_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{6}")


class Promises:
    def __init__(self):
        self.world = None
        self.broken = []
        self.drafts = {}  # For a pull request's number, what it is about and in which episode.
        self.delivered = defaultdict(dict)  # For an item, each key that carried it and the command that first did.
        self._seen = {}  # For a part and its episode, the last command that showed it failing.
        self._calls = []
        self._bodies, self._keys = {}, {}
        self._runs = {}
        self.routine_drafts = RoutineDrafts(self)

    def expect(self, holds, promise, detail):
        if not holds:
            self.broken.append((promise, detail))

    def expect_approved(self, run_id, last_line=""):
        """`last_line` is that of the patch that was pushed."""
        world = self.world
        if world.setting.approval:
            is_approved = run_id in world.approved and (world.approved[run_id] or "").endswith(last_line)
            self.expect(is_approved and run_id not in world.rejected, "nothing unapproved is sent", run_id)
            world.reached["sent after an approval"] += 1

    def witness(self, command, crossing):
        """At the moment of each effect."""
        getattr(self, f"_on_{crossing.kind}")(command, crossing.target, crossing.details)

    def _on_push(self, command, ref, details):
        world, branch = self.world, ref.removeprefix("refs/heads/")
        self.expect(branch not in world.commits_of_people, "no commit lost", f"moved {branch}, which is a person's")
        if branch.startswith(ROUTINE_BRANCH):
            self.routine_drafts.on_push(command, details["new"])
            return
        self.expect(ref == STATE_REF or ref.startswith(LANE_PREFIX), "a person ships", f"pushed to {ref}")
        is_vetoed = any(world.hub.pulls[number].head == branch for number in self._vetoes_before(command))
        self.expect(not is_vetoed or details["new"] == NO_COMMIT, "no veto forgotten", f"pushed to {branch}")

    def _on_write(self, command, target, details):
        sent, item = details["sent"], details["reply"]
        self.expect(_HARMLESS_WRITE.fullmatch(target), "a person ships", target)
        if target.endswith(("/issues", "/comments")):
            copies = [write for write in command.effects if (write.target, write.details.get("sent")) == (target, sent)]
            self.expect(len(copies) == 1, "nothing is posted twice", f"{target} was sent again without a look")
        if target == "POST /pulls":
            self._on_new_draft(command, self.world.hub.pulls[item["number"]])
        elif target == "POST /issues":
            closed_at = self.world.inbox_closed_at or command.number
            self.expect(closed_at >= command.number, "one inbox", "made another after a person closed it")
        elif target.startswith("PATCH /pulls/"):
            self._on_changed_draft(command, self.world.hub.pulls[item["number"]], sent)

    def _on_new_draft(self, command, pull):
        world = self.world
        if pull.head.startswith(ROUTINE_BRANCH):
            self.routine_drafts.on_new_draft(command, pull)
            return
        subject = part_in(pull.title) or "issue " + pull.head.split("-")[1]
        about = subject, world.episodes[subject]
        self.expect(pull.draft, "a person ships", f"PR {pull.number} is no draft")
        for number, other in self.drafts.items():
            if world.hub.pulls[number].head == pull.head or (other == about and not self._is_untraceable(number)):
                promise = "no veto forgotten" if number in world.vetoes else "one PR per episode"
                self.expect(False, promise, f"PR {pull.number} on {pull.head} repeats PR {number}, for {about}")
        self.drafts[pull.number] = about
        world.reached["drafts"] += 1
        world.reached["drafts of a later episode"] += pull.head.count("-") > 1

    def _on_changed_draft(self, command, pull, sent):
        world, state = self.world, sent.get("state")
        _, taken_at = world.commits_of_people.get(pull.head, (None, command.number))
        self.expect(taken_at >= command.number, "no commit lost", f"changed PR {pull.number}, which is a person's")
        if pull.head.startswith(ROUTINE_BRANCH):
            self.expect(command.verb != "triage", "triage keeps to its own drafts", f"changed PR {pull.number}")
            self.routine_drafts.on_changed_draft(command, pull, sent)
        elif state == "open":
            is_allowed = pull.number not in self._vetoes_before(command)
            self.expect(is_allowed, "no veto forgotten", f"reopened PR {pull.number}")
            world.vetoes.pop(pull.number, None)
            world.reached["drafts reopened on request"] += 1
        elif state == "closed":
            subject, episode = self.drafts[pull.number]
            still_fails = subject in world.red and world.episodes[subject] == episode
            is_fine = not still_fails or self._is_untraceable(pull.number)
            self.expect(is_fine, "no outage called quiet", f"closed PR {pull.number}, but {subject} is red")
            world.reached["drafts reaped"] += 1

    def _is_untraceable(self, number):
        """The known limit: with its marker, the ledger and a log all gone, nothing ties a draft to its failure."""
        world = self.world
        is_so = REWRITTEN in world.hub.pulls[number].body and bool(world.state_lost_at and world.expired_logs)
        world.reached["drafts that nothing tied to their failure"] += is_so
        return is_so

    def _vetoes_before(self, command):
        vetoes = self.world.vetoes.items()
        return [number for number, at in vetoes if at < command.number and number not in self.world.asked_again]

    def _on_agent(self, command, part, details):
        world, setting = self.world, self.world.setting
        today = world.hub.now.date()
        # What was spent is known only to the state, so its deletion starts the day's count again.
        paid = [caller for caller, day in self._calls if day == today and caller.number > world.state_lost_at]
        own = [caller for caller, _ in self._calls if caller is command]
        for cap, used, limit in (
            ("max_attempts_per_day", len(paid), setting.attempts_per_day),
            ("max_cost_per_day", len(paid) * DOLLARS_PER_CALL, setting.dollars_per_day),
            ("max_cost", len(own) * DOLLARS_PER_CALL, setting.dollars_per_run),
        ):
            holds = used < limit or command.number < world.state_lost_at
            self.expect(holds, "no budget exceeded", f"an attempt began at {used} of {cap} {limit}")
        self._calls.append((command, today))
        world.reached["agent calls"] += 1

    def _on_webhook(self, command, key, details):
        body, world = details["body"], self.world
        world.reached["deliveries sent again" if key in self._bodies else "deliveries"] += 1
        run_id = json.loads(body)["run_id"]
        self.expect_approved(run_id)
        self.expect(self._bodies.setdefault(key, body) == body, "one key per delivery", f"{key} has two bodies")
        self.expect(self._keys.setdefault(run_id, key) == key, "one key per delivery", f"{run_id} has two keys")
        for item in set(re.findall(r"item-\d+", body.decode())):
            self.delivered[item].setdefault(key, command.number)
            since_loss = [at for at in self.delivered[item].values() if at > world.state_lost_at]
            self.expect(len(since_loss) < 2, "one key per delivery", f"{item} came under two keys")

    def after(self, commands):
        """When a command, or all that raced, have ended."""
        world = self.world
        for branch, (commit, _) in world.commits_of_people.items():
            head = world.hub.repo.branches().get(branch)
            is_kept = head == commit or (head and world.hub.repo.contains(head, commit))
            self.expect(is_kept, "no commit lost", f"{branch} no longer has {commit}")
        if world.damage:
            name, damaged, _, _ = world.damage
            self.expect(world.stored(name) == damaged.strip(), "damage is never overwritten", f"{name} was replaced")
        for command in commands:
            self._check_ending(command)
            self._note_runs(command)
            if command.verb == "triage" and command.status in SIGHTED:
                self._check_sight(command)

    def _check_ending(self, command):
        said = command.stdout + command.stderr
        self.expect("Traceback (most" not in said and "a bug in" not in said, "no traceback", command.stderr[-2500:])
        is_orderly = command.killed or (command.code in (0, 1, 2) and command.report)
        self.expect(is_orderly, "every run ended", f"{command.verb} left with {command.code}: {command.stderr[-500:]}")

    def _note_runs(self, command):
        pushed = [push.details["new"] for push in command.effects if push.target == STATE_REF]
        if pushed:
            subjects = self.world.hub.repo.git("show", "--no-patch", "--format=%s", *pushed)
            self._runs = dict.fromkeys(_RUN_ID.findall(subjects), command.number) | self._runs
        if command.verb == "triage" and command.effects:
            self.expect(command.effects[0].target == STATE_REF, "every run ended", "it acted with no record stored")

    def _check_sight(self, command):
        last_tries = {read.target: read for read in command.crossings if read.kind == "read"}
        # Git also knows the default branch, which is all that the repository's own page is read for.
        unread = [target for target, read in last_tries.items() if read.failed and target != "GET /"]
        self.expect(not unread, "no outage called quiet", f"{command.status}, though {unread} failed")
        self._check_red_parts(command)
        for finding in command.report["findings"]:
            is_real = "jobs" not in finding or part_in(str(finding))
            self.expect(is_real, "no false finding", f"{finding['id']} is about no part: {finding['title']}")
            self.world.reached[f"findings shown as {finding['state']}"] += 1
            self.world.reached["findings shown with a patch"] += bool((finding["lane"] or {}).get("verdict"))

    def _check_red_parts(self, command):
        """Where CI says nothing, a failure need not be found, but one that was known must stay."""
        world, shown = self.world, str([finding.get("jobs") for finding in command.report["findings"]])
        for part in sorted(world.red):
            episode, detail = (part, world.episodes[part]), f"{command.status}, with nothing on {part}"
            if not (world.is_ci_silent or command.was_told_nothing):
                self.expect(part in shown, "no outage called quiet", detail)
                self._seen[episode] = command.number
            elif world.state_lost_at < self._seen.get(episode, 0) < command.number:
                self.expect(part in shown, "absence resolves nothing", detail)
                world.reached["failures kept while CI said nothing"] += 1

    def check_records(self):
        """Once calm commands have had the chance to record the abandoned ones."""
        world = self.world
        runs = [json.loads(line) for line in (world.stored("runs.jsonl") or "").splitlines()]
        runs += json.loads(world.stored("logbook.json") or "{}").get("runs", [])
        endings = {run["run_id"]: run.get("status", "running") for run in runs}
        owed = {run_id for run_id, at in self._runs.items() if at > world.state_lost_at}
        for run_id in owed | endings.keys():
            self.expect(endings.get(run_id, "running") != "running", "every run ended", f"{run_id} has no ending")
        world.reached["runs recorded as interrupted"] += list(endings.values()).count("interrupted")
