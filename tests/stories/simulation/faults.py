"""The weather decides, for one command, what goes wrong. A fault is counted only where it strikes."""

import random
import re
from dataclasses import dataclass, field
from datetime import timedelta

from tests.stories.simulation import people
from tests.support.fake_github.routing import Reply

_REMOTE_KINDS = {"read": "API read", "write": "API write", "fetch": "git read", "push": "push", "webhook": "webhook"}
_CI_LIST = re.compile(r"GET /actions/(?:.*/)?(workflows|runs|jobs)(?:\?|$)")
OUTAGES = ("/actions/", "/issues", "/pulls", "/comments", "/commits/", "/logs", "/jobs", "POST ", "PATCH ", " /")


@dataclass
class Weather:
    world: object
    rng: random.Random
    rate: float = 0  # Of a fault at each crossing.
    passing: bool = False  # Faults are frequent, but spare a request's third try, and git.
    outage: str | None = None  # Every request that has this in it fails.
    kill_at: tuple[int, str] | None = None  # Which effect, from 0, and `before` or `after` it.
    meddling: float = 0  # The chance that a person acts just before an effect.
    empty_lists: float = 0  # The chance that a list of workflows, runs or jobs comes back empty.
    skill: float = 1
    deeds: list[str] = field(default_factory=list)

    def before(self, command, crossing):
        """The refusal, if there is one."""
        if self._kills(command, crossing, "before"):
            return Reply(503)
        if self.meddling and crossing.is_effect and self.rng.random() < self.meddling:
            ownership = people.meddle(self.world, self.rng, people.MEDDLING)
            self.deeds += [f"{ownership} before {crossing.target}"] if ownership else []
        if self.rate and re.search(r"[?&]page=", crossing.target) and self.rng.random() < 0.5:
            with self.world.hub.lock:
                if self.rng.choice([people.change_an_issue, people.file_an_issue])(self.world, self.rng):
                    self._strike("shifting page")
        is_out = self.outage is not None and crossing.kind in ("read", "write") and self.outage in crossing.target
        if is_out or self._is_unlucky(command, crossing):
            return self._refusal(crossing)
        if self.empty_lists and (listed := _CI_LIST.match(crossing.target)) and self.rng.random() < self.empty_lists:
            self._strike(f"empty list of {listed[1]}")
            self.deeds.append(f"an empty list for {crossing.target}")
            command.was_told_nothing = True
            return Reply(200, {"total_count": 0, "workflow_runs" if listed[1] == "runs" else listed[1]: []})
        if self.rate and crossing.target.endswith("/logs") and self.rng.random() < 0.1:
            self.world.expired_logs.add(crossing.target)
        if crossing.target in self.world.expired_logs:
            self._strike("expired log")
            return Reply(410, {"message": "Gone"})
        return None

    def loses_reply(self, command, crossing):
        if self._kills(command, crossing, "after"):
            return True
        if crossing.kind != "fetch" and self._is_unlucky(command, crossing):
            self._strike(f"lost reply: {_REMOTE_KINDS[crossing.kind]}")
            return True
        return False

    def agent_succeeds(self):
        return self.rng.random() < self.skill

    def _is_unlucky(self, command, crossing):
        if self.passing:
            tries = [earlier for earlier in command.crossings[-3:] if earlier.target == crossing.target]
            return crossing.kind in ("read", "write") and len(tries) < 3 and self.rng.random() < self.rate
        # Git is not retried, so at the full rate few runs would get past their first call.
        share = {"read": 0.5, "write": 1, "webhook": 1, "push": 0.3, "fetch": 0.1, "agent": 0}[crossing.kind]
        return self.rng.random() < self.rate * share

    def _kills(self, command, crossing, moment):
        place = sum(earlier.is_effect for earlier in command.crossings) - 1
        if crossing.is_effect and self.kill_at == (place, moment):
            command.kill()
            self._strike(f"kill {moment}: {_REMOTE_KINDS.get(crossing.kind, 'agent call')}")
        return command.killed

    def _refusal(self, crossing):
        kind = self.rng.choice(["5xx", "5xx", "primary", "secondary"]) if crossing.kind in ("read", "write") else "5xx"
        if kind == "5xx":
            self._strike(f"5xx or refusal: {_REMOTE_KINDS[crossing.kind]}")
            return Reply(self.rng.choice([500, 502, 503, 504]), b"<html>Unicorn!</html>")
        self._strike(f"{kind} rate limit")
        status, hub = self.rng.choice([403, 429]), self.world.hub
        if kind == "primary":
            reset = hub.now + timedelta(seconds=5 if self.passing else self.rng.choice([5, 5, 1800]))
            headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(reset.timestamp()))}
            return Reply(status, {"message": "API rate limit exceeded for installation."}, headers)
        headers = self.rng.choice([{"retry-after": "3"}, {}])
        return Reply(status, {"message": "You have exceeded a secondary rate limit."}, headers)

    def _strike(self, kind):
        with self.world.hub.lock:
            self.world.struck[kind] += 1


def some_weather(world, rng):
    """Half of all commands can get through, so that stories get somewhere."""
    weather = Weather(world, random.Random(rng.random()), skill=0.5)
    weather.rate, weather.passing = rng.choice(
        [(0, False), (0.1, False), (0.3, False), (0.45, False), *[(0.5, True)] * 3]
    )
    if weather.rate:
        weather.meddling = rng.choice([0, 0, 0.3])
        if rng.random() < 0.2:
            weather.outage = rng.choice(OUTAGES)
        if rng.random() < 0.35:
            weather.kill_at = rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 6]), rng.choice(["before", "after"])
    weather.empty_lists = rng.choice([0, 0, 0, 0.4])
    return weather
