"""CI as it stood at a past moment: the workflows, runs, attempts, jobs and artifacts that existed then."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from gateways.github import Json
from routines.backtest.ci_reader import CiReader, created_at
from triage.sources.payloads import parse_time

_ACTIVE_AFTER_LAST_RUN = timedelta(days=1)
"""GitHub does not say when a workflow was deleted or disabled."""


@dataclass(frozen=True)
class PastCi:
    reader: CiReader
    now: datetime

    def workflows(self) -> list[Json]:
        """List those that existed. One that is deleted or disabled today was active while it still ran."""
        today = {item["id"]: item for item in self.reader.items("/actions/workflows", "workflows")}
        then = {number: item for number, item in today.items() if not self._is_later(item.get("created_at"))}
        for run in self.reader.period:
            number = run["workflow_id"]
            item = today.get(number) or {"id": number, "name": run["name"], "path": run.get("path"), "state": "deleted"}
            if created_at(run) <= self.now:
                then.setdefault(number, item)
        running = {run["workflow_id"] for run in self.reader.period if self._keeps_active(run)}
        return [item | {"state": "active"} if number in running else item for number, item in then.items()]

    def runs(self, query: Mapping[str, str], workflow: int | None = None) -> Iterator[Json]:
        """Yield the runs that a list with these filters held, newest first."""
        runs: Iterable[Json] = self.reader.runs(workflow)
        if "head_sha" in query:
            has_queue = self.reader.has_merge_queue()
            runs = self.reader.items("/actions/runs", "workflow_runs", **query) if has_queue else []
        elif unknown := query.keys() - {"branch", "created"}:
            raise NotImplementedError(f"A backtest cannot filter runs by {', '.join(unknown)}")
        if "created" in query:
            oldest = datetime.fromisoformat(query["created"].removeprefix(">="))
            runs = takewhile(lambda run: created_at(run) >= oldest, runs)
        return (self._as_it_stood(run) for run in runs if created_at(run) <= self.now)

    def run(self, number: int) -> Json:
        return self._as_it_stood(self.reader.run(number))

    def jobs(self, number: int, *, of_all_attempts: bool) -> list[Json]:
        today = self.reader.run(number)
        attempt = _attempt_of(self._as_it_stood(today))
        which = "all" if _attempt_of(today) > 1 else "latest"
        jobs = self.reader.items(f"/actions/runs/{number}/jobs", "jobs", filter=which)
        return [job for job in jobs if (1 if of_all_attempts else attempt) <= _attempt_of(job) <= attempt]

    def artifacts(self, number: int) -> list[Json]:
        items = self.reader.items(f"/actions/runs/{number}/artifacts", "artifacts")
        return [item for item in items if not self._is_later(item.get("created_at"))]

    def _as_it_stood(self, run: Json) -> Json:
        """Undo the reruns that came later, and the ending of an attempt that was still under way."""
        while _attempt_of(run) > 1 and self._is_later(run.get("run_started_at")):
            number = _attempt_of(run) - 1
            earlier = self.reader.get(f"/actions/runs/{run['id']}/attempts/{number}")
            run = earlier | {"created_at": run["created_at"], "run_attempt": number}
        return run | {"status": "in_progress", "conclusion": None} if self._is_later(run.get("updated_at")) else run

    def _keeps_active(self, run: Json) -> bool:
        return created_at(run) + _ACTIVE_AFTER_LAST_RUN > self.now

    def _is_later(self, text: str | None) -> bool:
        return (parse_time(text) or self.now) > self.now


def _attempt_of(item: Json) -> int:
    return item.get("run_attempt") or 1
