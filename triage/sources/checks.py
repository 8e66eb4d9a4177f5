"""Other CI systems, which show only as check runs and statuses on the default branch's head."""

import io
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal
from urllib.parse import quote

from gateways.github import GitHub
from state.config.project import Config
from state.markup import count
from state.models.ledger import CheckMark
from state.models.reading import Reading
from triage import readers
from triage.evidence import CiJob, Snapshot, SuiteRun
from triage.sources.payloads import Json, moment

_RETIRED_AFTER = timedelta(days=14)
"""A check that is absent from the head may only be slow, so it stays red this long."""
_RESULTS: dict[object, Literal["red", "green"]] = {
    "failure": "red",
    "timed_out": "red",
    "error": "red",
    "success": "green",
}


@dataclass(frozen=True)
class _Report:
    name: str
    result: Literal["red", "green"] | None
    run: str
    commit: str | None
    url: str | None
    text: str
    item: Json


@dataclass(frozen=True)
class CheckRuns:
    github: GitHub
    config: Config
    branch: str
    name: str = "checks"

    def read(self, snapshot: Snapshot) -> str:
        items = self.github.items(f"/commits/{quote(self.branch)}/check-runs", "check_runs")
        reports = [
            _Report(
                name=item["name"],
                result=_RESULTS.get(item.get("conclusion")),
                run=f"{item['id']}.{item.get('conclusion')}",
                commit=item.get("head_sha"),
                url=item.get("html_url") or item.get("details_url"),
                text="\n".join((item.get("output") or {}).get(part) or "" for part in ("title", "summary", "text")),
                item=item,
            )
            for item in sorted(items, key=lambda item: item["id"])
            if (item.get("app") or {}).get("slug") != "github-actions"
        ]
        return _absorb(snapshot, self.config, "check:", reports)


@dataclass(frozen=True)
class Statuses:
    github: GitHub
    config: Config
    branch: str
    name: str = "statuses"

    def read(self, snapshot: Snapshot) -> str:
        # The combined state says `pending` when there is no status at all, so only the list counts.
        reports = [
            _Report(
                name=item["context"],
                result=_RESULTS.get(item.get("state")),
                run=f"{item.get('id')}.{item.get('state')}",
                commit=reply.get("sha"),
                url=item.get("target_url"),
                text=item.get("description") or "",
                item=item,
            )
            for reply in self.github.replies(f"/commits/{quote(self.branch)}/status")
            for item in sorted(reply.get("statuses") or [], key=lambda item: item.get("id") or 0)
        ]
        return _absorb(snapshot, self.config, "status:", reports)


def _absorb(snapshot: Snapshot, config: Config, prefix: str, reports: list[_Report]) -> str:
    marks = dict(snapshot.ledger.checks)
    latest = {prefix + report.name: report for report in reports if config.watches("jobs", report.name)}
    for suite, report in latest.items():
        old = marks.get(suite)
        mark = (old or CheckMark(run="")).but(absent_since=None)
        if report.result and report.run != mark.run:
            at = moment(report.item.get("completed_at") or report.item.get("updated_at")) or snapshot.now
            mark = mark.but(run=report.run)
            if report.result == "green":
                mark = mark.but(last_green=report.commit, last_green_at=at)
            reading = _read(report, config) if report.result == "red" and report.text.strip() else None
            job = CiJob(report.name, report.name, report.result, report.url, reading)
            snapshot.runs.append(
                SuiteRun(
                    suite=suite,
                    run=report.run,
                    commit=report.commit,
                    at=at,
                    jobs=(job,),
                    green=report.result == "green",
                    red_since=at,
                    first_red=report.commit,
                    last_green=mark.last_green,
                    last_green_at=mark.last_green_at,
                )
            )
        marks[suite] = mark
    for suite in [suite for suite in marks if suite.startswith(prefix) and suite not in latest]:
        absent_since = marks[suite].absent_since or snapshot.now
        marks[suite] = marks[suite].but(absent_since=absent_since)
        if snapshot.now - absent_since >= _RETIRED_AFTER or not config.watches("jobs", suite.removeprefix(prefix)):
            del marks[suite]
            snapshot.removed_suites[suite] = "its check no longer reports, or is filtered out"
    snapshot.ledger = snapshot.ledger.but(checks=marks)
    return f"{count(len(latest), 'check')}, {sum(report.result == 'red' for report in latest.values())} red"


def _read(report: _Report, config: Config) -> Reading:
    reading = readers.read(io.BytesIO(report.text.encode(errors="replace")), known_red=True, patterns=config.patterns)
    # A system words all its checks' failures alike, so only the name tells them apart.
    named = (f if f.test or f.runner else f.but(message=f"{report.name}: {f.message}") for f in reading.failures)
    return reading.but(failures=tuple(named))
