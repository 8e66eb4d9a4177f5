"""Read other CI systems, which show only as check runs and statuses on the default branch's head."""

import io
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote

from gateways.github import GitHub, Json
from state.config.project import Config
from state.markup import count
from state.models.ledger import CheckMark
from state.models.reading import Reading
from state.models.triage_state import TriageState
from triage import readers
from triage.evidence import CiJob, CiRead, JobStatus, SuiteRun
from triage.sources.payloads import parse_time
from triage.sources.quality_gates import is_named_like_a_gate, shows_only_a_missed_gate

_RETIRED_AFTER = timedelta(days=14)
"""A check that is absent from the head may only be slow, so it stays red this long."""
_RESULTS: dict[object, JobStatus] = {"failure": "red", "timed_out": "red", "error": "red", "success": "green"}


@dataclass(frozen=True)
class _CheckResult:
    name: str
    result: JobStatus | None
    run: str
    commit: str | None
    url: str | None
    text: str
    item: Json
    app: str = ""


@dataclass(frozen=True)
class CheckRuns:
    github: GitHub
    config: Config
    branch: str
    name: str = "checks"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        items = self.github.items(f"/commits/{quote(self.branch)}/check-runs", "check_runs")
        checks = [
            _CheckResult(
                name=item["name"],
                result=_RESULTS.get(item.get("conclusion")),
                run=f"{item['id']}.{item.get('conclusion')}",
                commit=item.get("head_sha"),
                url=item.get("html_url") or item.get("details_url"),
                text="\n".join((item.get("output") or {}).get(part) or "" for part in ("title", "summary", "text")),
                item=item,
                app=(item.get("app") or {}).get("slug") or "",
            )
            for item in sorted(items, key=lambda item: item["id"])
            if (item.get("app") or {}).get("slug") != "github-actions"
        ]
        return _new_results(self.name, "check:", checks, stored.ledger.checks, self.config, now)


@dataclass(frozen=True)
class Statuses:
    github: GitHub
    config: Config
    branch: str
    name: str = "statuses"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        # The combined state says `pending` when there is no status at all, so only the list counts.
        checks = [
            _CheckResult(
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
        return _new_results(self.name, "status:", checks, stored.ledger.checks, self.config, now)


def _new_results(
    source: str, prefix: str, checks: list[_CheckResult], stored: dict[str, CheckMark], config: Config, now: datetime
) -> CiRead:
    """Make a run of each result that its mark does not have yet, and drop the checks that have stopped reporting."""
    runs = []
    marks: dict[str, CheckMark | None] = {}
    latest = _by_suite(prefix, [check for check in checks if config.watches("jobs", check.name)], stored)
    for suite, check in latest.items():
        mark = (stored.get(suite) or CheckMark(run="")).but(absent_since=None, app=check.app)
        is_gate = is_named_like_a_gate(check.name, check.app)
        if check.result and (check.run, is_gate) != (mark.run, mark.is_quality_gate):
            at = parse_time(check.item.get("completed_at") or check.item.get("updated_at")) or now
            mark = mark.but(run=check.run, is_quality_gate=is_gate)
            if check.result == "green":
                mark = mark.but(last_green=check.commit, last_green_at=at)
            reading = _read_text(check, config) if check.result == "red" and check.text.strip() else None
            # A job called `coverage` may be where the tests run.
            is_gate = is_gate and not (reading and any(failure.test for failure in reading.failures))
            is_gate = is_gate or shows_only_a_missed_gate(reading)
            job = CiJob(check.name, check.name, check.result, check.url, reading, is_quality_gate=is_gate)
            runs.append(SuiteRun.of_one_job(suite, job, check.commit, at, mark))
        marks[suite] = mark
    for suite, mark in stored.items():
        if suite.startswith(prefix) and suite not in latest:
            absent_since = mark.absent_since or now
            name = suite.removeprefix(prefix).removesuffix(f" ({mark.app})")
            is_kept = now - absent_since < _RETIRED_AFTER and config.watches("jobs", name)
            marks[suite] = mark.but(absent_since=absent_since) if is_kept else None
    removed = {suite: "its check no longer reports, or is filtered out" for suite in marks if marks[suite] is None}
    summary = f"{count(len(latest), 'check')}, {sum(check.result == 'red' for check in latest.values())} red"
    return CiRead(source, summary, runs=tuple(runs), removed_suites=removed, checks=marks)


def _by_suite(prefix: str, checks: list[_CheckResult], stored: dict[str, CheckMark]) -> dict[str, _CheckResult]:
    """Key the latest result of each check. Where apps share a check's name, the first keeps the name as its key."""
    first_app = {suite: mark.app for suite, mark in stored.items() if mark.app}
    latest: dict[str, _CheckResult] = {}
    for check in reversed(checks):
        plain, with_app = prefix + check.name, f"{prefix}{check.name} ({check.app})"
        is_first = with_app not in stored and first_app.setdefault(plain, check.app) == check.app
        latest.setdefault(plain if is_first else with_app, check)
    return dict(reversed(latest.items()))


def _read_text(check: _CheckResult, config: Config) -> Reading:
    reading = readers.read(io.BytesIO(check.text.encode(errors="replace")), known_red=True, patterns=config.patterns)
    # A system words all its checks' failures alike, so only the name tells them apart.
    named = (f if f.test or f.runner else f.but(message=f"{check.name}: {f.message}") for f in reading.failures)
    return reading.but(failures=tuple(named))
