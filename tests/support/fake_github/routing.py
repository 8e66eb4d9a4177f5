"""Requests, replies and the table of routes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import unquote

from .errors import ApiError, invalid
from .records import BOT

REPOSITORY = "/repos/{owner}/{repo}"
NUMERIC = {"issue_number", "pull_number", "run_id", "job_id", "artifact_id", "attempt_number", "ruleset_id"}


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    body: object
    headers: Mapping[str, str] = field(repr=False)  # Case-insensitive.
    status: int | None = None  # None until it is answered.
    author: str = BOT

    def require(self, *names):
        for name in names:
            if not isinstance(self.body, dict) or name not in self.body:
                raise ApiError(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')

    def choice(self, name, *allowed):
        """A query value, which defaults to the first allowed one."""
        value = self.query.get(name, allowed[0])
        if value not in allowed:
            raise invalid("Query", code="invalid", field=name, value=value)
        return value

    def unsupported(self, *names):
        """Filters that GitHub has and the fake lacks. Ignoring one would give a wrong answer quietly."""
        if asked := sorted(self.query.keys() & names):
            raise NotImplementedError(f"The fake GitHub cannot filter by {asked}. Add that to its route.")

    def since(self):
        try:
            return parse_time(self.query.get("since", "1970-01-01"))
        except ValueError:
            raise invalid("Query", code="invalid", field="since") from None


@dataclass
class Reply:
    status: int
    body: object = None  # Bytes go out as they are, anything else as JSON.
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Route:
    method: str
    template: str  # As the OpenAPI description spells it.
    pattern: re.Pattern
    handler: Callable


ROUTES = []


def route(method, path, *, under=REPOSITORY):
    """Registers `handler(hub, request, *values in the path after the repository)`."""

    def group(placeholder):
        name = placeholder[1]
        return f"(?P<{name}>{'[0-9]+' if name in NUMERIC else '.+' if name in ('ref', 'path') else '[^/]+'})"

    def register(handler):
        template = under + path
        ROUTES.append(Route(method, template, re.compile(re.sub(r"\{(\w+)\}", group, template)), handler))
        return handler

    return register


def find_route(method, path):
    """The route and the values in its path, or (None, {})."""
    for candidate in ROUTES:
        if candidate.method == method and (match := candidate.pattern.fullmatch(path)):
            values = match.groupdict().items()
            return candidate, {name: int(value) if name in NUMERIC else unquote(value) for name, value in values}
    return None, {}


def parse_time(text):
    when = datetime.fromisoformat(text)
    return when if when.tzinfo else when.replace(tzinfo=UTC)
