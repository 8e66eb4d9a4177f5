"""Read a repository's CI history from GitHub: lazily, each list once, and within the rate limit."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import chain, count, islice, takewhile
from typing import IO, Any, TypeVar

from gateways.errors import DawnpatrolError
from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from triage.sources.payloads import parse_time, timestamp
from triage.sources.request_reserve import keep_reserve
from triage.sources.workflow_run import QUEUE_EVENT

MOST_RUNS = 5000
_ALL_RUNS = "/actions/runs"
_PAGES_TO_A_QUERY = 10
"""GitHub lists only 1,000 runs for a filtered query."""
_T = TypeVar("_T")


class StoppedError(Exception):
    """The history cannot be read further. It is no `DawnpatrolError`, which a source would take for its own outage."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


def created_at(item: Json) -> datetime:
    """Return when a run was created."""
    return datetime.fromisoformat(item["created_at"])


class CiReader:
    """What GitHub says today of the default branch's runs. Only this class sends requests, and all are reads."""

    def __init__(self, github: GitHub, branch: str, now: datetime) -> None:
        self.github, self.branch, self.since = github, branch, now
        self.period: list[Json] = []
        """The runs from `since` on, newest first."""
        self.missing_logs: set[str] = set()
        self._all_runs = _Remembered(self._list_runs(_ALL_RUNS, now))
        self._earlier_runs: dict[int, _Remembered] = {}
        self._replies: dict[object, Any] = {}

    def read_period(self, since: datetime) -> None:
        """List the runs back to `since`. If they are too many, `self.since` is later than that."""
        runs = list(islice(takewhile(lambda run: created_at(run) > since, self._all_runs), MOST_RUNS + 1))
        self.since = created_at(runs[-1]) if len(runs) > MOST_RUNS else since
        self.period = [run for run in runs if created_at(run) > self.since]

    def runs(self, workflow: int | None = None) -> Iterator[Json]:
        """Yield the runs of all workflows or of one, newest first. Those before the period are read on demand."""
        if workflow is None:
            return iter(self._all_runs)
        earlier = _Remembered(self._list_runs(f"/actions/workflows/{workflow}/runs", self.since))
        own = (run for run in self.period if run["workflow_id"] == workflow)
        return chain(own, self._earlier_runs.setdefault(workflow, earlier))

    def run(self, number: int) -> Json:
        known = chain(self._all_runs.so_far, *(runs.so_far for runs in self._earlier_runs.values()))
        return next((run for run in known if run["id"] == number), None) or self.get(f"/actions/runs/{number}")

    def head_at(self, when: datetime) -> str | None:
        """Find the default branch's commit at that time. Only a merge queue makes that worth a request."""
        if self.has_merge_queue():
            commits = self.get("/commits", sha=self.branch, until=timestamp(when), per_page=1)
            return commits[0]["sha"] if commits else None
        pushes = (run for run in self._all_runs.so_far if run.get("event") == "push" and created_at(run) <= when)
        return next((run["head_sha"] for run in pushes), None)

    def has_merge_queue(self) -> bool:
        return bool(self.get(_ALL_RUNS, event=QUEUE_EVENT, per_page=1)["workflow_runs"])

    def get(self, route: str, **query: str | int) -> Any:
        return self._once((route, *query.items()), lambda: self.github.get(route, **query))

    def items(self, route: str, key: str | None, **query: str | int) -> list[Json]:
        return self._once((route, key, *query.items()), lambda: list(self.github.items(route, key, **query)))

    def download(self, route: str, into: IO[bytes], limit: int) -> bool:
        try:
            return self._ask(lambda: self.github.download(route, into, limit))
        except GitHubError:
            if route.endswith("/logs"):
                self.missing_logs.add(route)
            raise

    def _list_runs(self, route: str, until: datetime) -> Iterator[Json]:
        seen: set[int] = set()
        while True:
            pages = self.github.pages(route, "workflow_runs", branch=self.branch, created=f"<={timestamp(until)}")
            known = len(seen)
            for _ in range(_PAGES_TO_A_QUERY):
                if not (page := self._next_page(pages, may_be_deleted=route != _ALL_RUNS)):
                    return
                new = [run for run in page if run["id"] not in seen and parse_time(run.get("created_at"))]
                seen.update(run["id"] for run in new)
                until = min([until, *map(created_at, new)])
                yield from map(_without_bulk, new)
            if len(seen) == known:
                return

    def _next_page(self, pages: Iterator[list[Json]], *, may_be_deleted: bool) -> list[Json]:
        try:
            return self._ask(lambda: next(pages, []))
        except GitHubError:
            if may_be_deleted:
                return []
            raise

    def _once(self, key: object, request: Callable[[], _T]) -> _T:
        if key not in self._replies:
            self._replies[key] = self._ask(request)
        reply: _T = self._replies[key]
        return reply

    def _ask(self, request: Callable[[], _T]) -> _T:
        """Send a request. Only a refusal that a real morning would have met too is raised as a `GitHubError`."""
        try:
            keep_reserve(self.github)
        except DawnpatrolError:
            raise StoppedError(
                f"The token's rate limit has only {self.github.requests_left} requests left, which are kept for "
                "your other tools. Run again in an hour, or with fewer --days."
            ) from None
        try:
            return request()
        except DawnpatrolError as error:
            # No fine-grained token can read checks, and triage does without them.
            if isinstance(error, GitHubError) and (
                error.is_missing or (error.is_final and "/check-runs" in str(error))
            ):
                raise
            raise StoppedError(error.message) from error


class _Remembered:
    """An iterator that can be gone through again, and that is only advanced when a reader needs more."""

    def __init__(self, items: Iterator[Json]) -> None:
        self._items = items
        self.so_far: list[Json] = []

    def __iter__(self) -> Iterator[Json]:
        for index in count():
            if index == len(self.so_far):
                self.so_far += islice(self._items, 1)
            if index == len(self.so_far):
                return
            yield self.so_far[index]


def _without_bulk(run: Json) -> Json:
    """Drop what describes people and repositories, which is most of a run's 12 kB."""
    homes = {key: run[key] for key in ("repository", "head_repository") if run.get(key)}
    plain = {key: value for key, value in run.items() if not isinstance(value, dict | list)}
    return plain | {key: {"full_name": home.get("full_name")} for key, home in homes.items()}
