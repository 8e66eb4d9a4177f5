"""Puts the world behind HTTP: authentication, the record of requests, faults and the contract."""

import json
import os
import re
import secrets
import traceback
from email.utils import format_datetime
from http import HTTPStatus
from urllib.parse import parse_qsl

from . import (  # noqa: F401  (the routes register)
    push_rules,
    routes_ci,
    routes_git,
    routes_issues,
    routes_pulls,
    routes_repository,
    routes_settings,
)
from .contract import load_contract
from .errors import ApiError, not_found
from .faults import Faults
from .payloads import WEB, id_of
from .rate_limit import RateLimit
from .routing import Reply, Request, find_route
from .server import Server
from .storage import Storage
from .world_ci import WorldWithCI


class FakeGitHub(WorldWithCI):
    """Serves inside a `with` block. Leaving it raises if anything is in `problems` or `violations`."""

    def __init__(self, bare_repo_path, full_name="acme/widgets", default_branch="main", prefix=""):
        super().__init__(bare_repo_path, full_name, default_branch)
        self.prefix = prefix
        # The long form of workflow tokens, with dots and dashes.
        self.token = f"ghs_15368_{secrets.token_urlsafe(60)}.{secrets.token_urlsafe(240)}.{secrets.token_hex(54)}"
        self.accounts = {}  # Further tokens, and the login that each opens issues and comments as.
        self.former_names = set()
        self.push_rulesets = []
        self.rate_limit = RateLimit()
        self.requests = []
        self.violations = []  # Departures from the OpenAPI description.
        self.problems = []  # Crashes and unknown routes.
        self._failures, self._lost_replies, self._callbacks = Faults(), Faults(), Faults()
        description = os.environ.get("DAWNPATROL_OPENAPI")
        self._contract = load_contract(description) if description else None

    def __enter__(self):
        self.storage = Storage(lambda: self.now, self.problems.append)
        self._server = Server(self._respond, self.problems.append)
        self.url = self._server.url + self.prefix
        return self

    def __exit__(self, *exception):
        self._server.stop()
        self.storage.server.stop()
        if complaints := list(dict.fromkeys(self.problems + self.violations)):
            raise AssertionError("The fake GitHub objects:\n" + "\n".join(f"- {text}" for text in complaints))

    @property
    def env(self):
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_SERVER_URL": WEB,
            "GITHUB_REPOSITORY": self.full_name,
            "GITHUB_TOKEN": self.token,
        }

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def add_fine_grained_token(self, login="maintainer"):
        """A person's token, which no permission lets read a private repository's checks."""
        token = f"github_pat_{secrets.token_hex(41)}"
        self.accounts[token] = login
        return token

    def move_to(self, full_name):
        """Renames or transfers the repository. The old name redirects."""
        self.former_names.add(self.full_name.lower())
        self.full_name, self.owner = full_name, full_name.split("/")[0]

    def restrict_pushes(self, *rules, include="*", exclude=(), bypass="never"):
        """Adds a ruleset that is reported and enforced. A rule is its type, or GitHub's JSON for it."""
        rules = [{"type": rule} if isinstance(rule, str) else rule for rule in rules]
        self.push_rulesets.append({"rules": rules, "include": include, "exclude": exclude, "bypass": bypass})
        push_rules.install(self.repo.path, self.push_rulesets)

    def lift_push_restrictions(self):
        self.push_rulesets = []
        push_rules.install(self.repo.path, [])

    def fail(self, method, path_regex, status=500, *, times=None, message=None, headers=None):
        """Refuses without doing the work."""
        body = ApiError(status, message or HTTPStatus(status).phrase).body
        self._failures.add(method, path_regex, times, Reply(status, body, dict(headers or {})))

    def lose_reply(self, method, path_regex, times=1):
        """Does the work, then drops the connection."""
        self._lost_replies.add(method, path_regex, times, True)

    def before(self, method, path_regex, callback, times=1):
        """Calls `callback()` before the work, holding no lock."""
        self._callbacks.add(method, path_regex, times, callback)

    def heal(self):
        for faults in (self._failures, self._lost_replies, self._callbacks):
            faults.clear()

    def _respond(self, method, target, headers, content):
        full_path, _, query = target.partition("?")
        path = full_path.removeprefix(self.prefix)
        request = Request(method, path, dict(parse_qsl(query, keep_blank_values=True)), _parsed(content), headers)
        self.requests.append(request)
        by_id = f"/repositories/{id_of(self.full_name)}"
        named_path = re.sub(rf"^{by_id}\b", f"/repos/{self.full_name}", path)
        if (named := re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", path)) and named[1].lower() in self.former_names:
            request.status = 301 if method == "GET" else 307
            url = f"{self.url}{by_id}{named[2]}{query and '?'}{query}"
            return Reply(request.status, {"message": "Moved Permanently", "url": url}, {"Location": url})
        route, values = find_route(method, named_path) if full_path.startswith(self.prefix) else (None, {})
        if route is None:
            self.problems.append(f"{method} {full_path}: unknown route")
        elif self._contract:
            self._note(request, self._contract.check_request(route.template, values, request))
        try:
            if callback := self._callbacks.take(method, path, named_path):
                callback()
            injected = self._failures.take(method, path, named_path)
            reply = injected or self._answer(request, route, values)
        except BaseException:  # noqa: BLE001  (pytest.fail in a callback is no Exception)
            self.problems.append(f"{method} {path} crashed:\n{traceback.format_exc()}")
            injected, reply = None, Reply(500, ApiError(500, "The fake GitHub crashed").body)
        request.status = reply.status
        if not injected and self._lost_replies.take(method, path, named_path):
            return None
        standard = {"Date": format_datetime(self.now, usegmt=True), **self.rate_limit.headers()}
        overridden = {name.lower() for name in reply.headers}
        standard = {name: value for name, value in standard.items() if name.lower() not in overridden}
        return Reply(reply.status, reply.body, standard | reply.headers)

    def _answer(self, request, route, values):
        try:
            self._admit(request, route)
        except ApiError as refusal:  # Made before any operation, so no operation describes it.
            return Reply(refusal.status, refusal.body)
        try:
            reply = self._dispatch(request, route, dict(values))
        except ApiError as refusal:
            reply = Reply(refusal.status, refusal.body)
        if self._contract:
            self._note(request, self._contract.check_reply(route.template, request, reply))
        return reply

    def _admit(self, request, route):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token") or token not in (self.token, *self.accounts):
            raise ApiError(401, "Bad credentials" if scheme else "Requires authentication")
        request.author = self.accounts.get(token, request.author)
        with self.lock:
            if not self.rate_limit.spend(self.now):
                raise ApiError(403, "API rate limit exceeded for installation.")
        if route is None:
            raise not_found()
        if token.startswith("github_pat_") and self.is_private and "/check-runs" in route.template:
            raise ApiError(403, "Resource not accessible by personal access token")
        if isinstance(request.body, bytes):
            raise ApiError(400, "Problems parsing JSON")

    def _dispatch(self, request, route, values):
        if "repo" in values and f"{values.pop('owner')}/{values.pop('repo')}".lower() != self.full_name.lower():
            raise not_found()
        with self.lock:
            self.notice_pushes()
            return route.handler(self, request, *values.values())

    def _note(self, request, violations):
        self.violations += [f"{request.method} {request.path}: {violation}" for violation in violations]


def _parsed(content):
    """The JSON value, or the bytes if they are not JSON."""
    try:
        return json.loads(content) if content else None
    except ValueError:
        return content
