"""Everything that a command asks of the world passes here, where it is noted and the weather may strike it."""

import json
from urllib.parse import parse_qsl

from tests.stories.simulation.commands import Crossing
from tests.support.fake_github import BOT, FakeGitHub
from tests.support.fake_github.routing import Reply

NO_COMMIT = "0" * 40
SHORT_PAGE = 5


class Border(FakeGitHub):
    """GitHub, the remote's hooks, the agent and the webhook, on one port. A command is known by its token."""

    def __init__(self, bare_repo_path, witness):
        super().__init__(bare_repo_path)
        self.short_pages = False
        self._witness, self._commands = witness, {}

    def token_for(self, command):
        token = f"ghs_{command.number:040}"
        self.accounts[token] = BOT
        self._commands[token] = self._commands[f"command-{command.number}"] = command  # No token reaches an agent.
        return token

    def _respond(self, method, target, headers, content):
        command = self._commands[headers["Authorization"].split()[1]]
        path, _, query = target.partition("?")
        if path.startswith("/simulation/"):
            name, details = path.removeprefix("/simulation/"), dict(parse_qsl(query))
            return getattr(self, f"_on_{name}")(command, details | {"headers": headers, "content": content})
        if self.short_pages and path.endswith(("/issues", "/comments", "/pulls")):
            target = target.replace("per_page=100", f"per_page={SHORT_PAGE}")
        route = "/" + "/".join(target.split("/")[3 if path.startswith("/repositories/") else 4 :])
        details = {"sent": json.loads(content or "{}")}
        crossing = Crossing("read" if method == "GET" else "write", f"{method} {route}", details)
        respond = super()._respond
        return self._cross(command, crossing, lambda: respond(method, target, headers, content))

    def _on_fetch(self, command, details):
        return self._cross(command, Crossing("fetch", "origin"), lambda: Reply(200))

    def _on_webhook(self, command, details):
        details = {"key": details["headers"]["Idempotency-Key"], "body": details["content"]}
        return self._cross(command, Crossing("webhook", details["key"], details), lambda: Reply(200))

    def _on_agent(self, command, details):
        crossing = Crossing("agent", details.get("part", "an issue"))
        return self._cross(command, crossing, lambda: Reply(200 if command.weather.agent_succeeds() else 204))

    def _on_push(self, command, details):
        crossing = Crossing("push", details["ref"], {"old": details["old"], "new": details["new"]})
        return self._refusal(command, crossing) or Reply(200)

    def _on_pushed(self, command, details):
        crossing = next(crossing for crossing in reversed(command.crossings) if crossing.kind == "push")
        # For a deletion, git calls the hook once more, before the ref is gone.
        is_early = crossing.details["new"] == NO_COMMIT and self.repo.resolve(crossing.target)
        if crossing.happened or is_early:
            return Reply(200)
        return self._passed(command, crossing, lambda: Reply(200))

    def _cross(self, command, crossing, act):
        refusal = self._refusal(command, crossing)
        return None if command.killed else refusal or self._passed(command, crossing, act)

    def _refusal(self, command, crossing):
        command.crossings.append(crossing)
        refusal = command.weather.before(command, crossing)
        crossing.failed = refusal is not None and refusal.status not in (200, 410)
        return refusal

    def _passed(self, command, crossing, act):
        with self.lock:
            reply = act()
            crossing.happened, crossing.details["reply"] = reply.status < 400, reply.body
            if crossing.is_effect and crossing.happened:
                self._witness(command, crossing)
        crossing.failed = command.weather.loses_reply(command, crossing)
        return None if crossing.failed else reply
