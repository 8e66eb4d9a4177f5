"""Read the test reports among a run's artifacts, and match each to its job."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from state.config.project import Config, matches_any
from state.models.reading import Reading
from triage import readers
from triage.evidence import CiJob
from triage.findings.fingerprint import key_of_test
from triage.sources.listed_job import ListedJob
from triage.sources.payloads import parse_time
from triage.sources.request_reserve import keep_reserve
from triage.sources.workflow_run import WorkflowRun

MAX_ARTIFACT_BYTES = 100 << 20
_MOST_ARTIFACTS = 12
_SMALL_ENOUGH_TO_TRY = 1 << 20
_RUNS_TESTS = re.compile(r"(?i)test|spec|unit|e2e|integration")
_LIKE_A_REPORT = re.compile(r"(?i)test|unit|report|result|surefire|trx|tap\b|spec|xml")
_CLOCKS_DIFFER_BY = timedelta(seconds=30)


@dataclass(frozen=True)
class Report:
    name: str
    """Of its artifact."""
    uploaded_at: datetime | None
    reading: Reading


def read_reports(github: GitHub, config: Config, run_id: int) -> tuple[list[Report], list[str]]:
    """Return the reports, and notices. Names decide what is downloaded, content what is a report."""
    from triage.readers.archive import read_artifact  # slow to import, and a quiet run has no use for it

    keep_reserve(github)
    try:
        listed = next(github.pages(f"/actions/runs/{run_id}/artifacts", "artifacts"))
    except GitHubError as error:
        if error.is_missing:
            return [], []
        raise
    # A rerun uploads under the same name again.
    newest = {item["name"]: item for item in sorted(listed, key=lambda item: item["id"])}
    wanted = [item for item in newest.values() if _is_wanted(item, config)]
    fitting = [item for item in wanted if (item.get("size_in_bytes") or 0) <= MAX_ARTIFACT_BYTES]
    too_large = f"It is over {MAX_ARTIFACT_BYTES >> 20} MB, and was not read. Upload the reports on their own."
    unread = [f"Artifact {item['name']}: {too_large}" for item in wanted if item not in fitting]
    if len(fitting) > _MOST_ARTIFACTS:
        unread.append(f"Only {_MOST_ARTIFACTS} of {len(fitting)} artifacts were read. Choose them with `artifacts`.")
    reports = {}
    for item in sorted(fitting, key=lambda item: not _LIKE_A_REPORT.search(item["name"]))[:_MOST_ARTIFACTS]:
        with tempfile.TemporaryFile() as file:
            try:
                github.download(f"/actions/artifacts/{item['id']}/zip", file, MAX_ARTIFACT_BYTES)
            except GitHubError as error:
                if error.is_missing:
                    continue
                raise
            file.seek(0)
            if found := [reading for _, reading in read_artifact(file)]:
                reports[item["name"]] = readers.combine(found)
    if unread:  # That may hold the test that seems to be missing.
        reports = {name: reading.but(names_every_test=False) for name, reading in reports.items()}
    notices = [*unread, *(f"Artifact {name}: {text}" for name in reports for text in reports[name].notices)]
    return [Report(name, parse_time(newest[name].get("created_at")), reports[name]) for name in reports], notices


def with_reports(
    jobs: tuple[CiJob, ...], reports: Sequence[Report], listed: Sequence[ListedJob], run: WorkflowRun
) -> tuple[CiJob, ...]:
    """Add each report to the job that uploaded it. `listed` also has the jobs that are ignored or allowed to fail."""
    own: dict[str, list[Reading]] = {job.name: [] for job in jobs}
    lacking_tests = {job.name for job in jobs if lacks_tests(job)}
    for report in reports:
        for uploader in _uploaders(report, listed, run, lacking_tests):
            if uploader.key in own and (uploader.is_red or not report.reading.failures):
                own[uploader.key].append(report.reading)
    red = {job.key for job in listed if job.is_red}
    return tuple(_with_report(job, own[job.name], is_red=job.name in red) for job in jobs)


def _uploaders(
    report: Report, listed: Sequence[ListedJob], run: WorkflowRun, lacking_tests: set[str]
) -> list[ListedJob]:
    """Find the jobs that best fit a report's time and name, since GitHub does not say which one uploaded it.

    There are none if it fits a job that was rerun since: then it is an earlier attempt's.
    """
    at = report.uploaded_at

    def was_rerun_since(job: ListedJob) -> bool:
        return bool(at and job.started_at and run.attempt > 1 and at < run.started_at <= job.started_at)

    def was_running(job: ListedJob) -> bool:
        return bool(at and job.started_at and job.ended_at and job.started_at <= at <= job.ended_at + _CLOCKS_DIFFER_BY)

    def fit(job: ListedJob) -> tuple[int, ...]:
        return (
            was_running(job) or was_rerun_since(job),
            len(_words(report.name) & _words(job.name)),
            job.is_red or was_rerun_since(job) or not report.reading.failures,
            bool(_RUNS_TESTS.search(job.name)),
            job.key in lacking_tests or was_rerun_since(job),
        )

    candidates = [job for job in listed if job.conclusion != "skipped"]
    best = max(map(fit, candidates), default=None)
    fitting = [job for job in candidates if fit(job) == best]
    return [] if any(map(was_rerun_since, fitting)) else fitting


def _with_report(job: CiJob, reports: list[Reading], *, is_red: bool) -> CiJob:
    if not reports:
        return job
    report = readers.combine(reports)
    if job.result != "inconclusive":
        return replace(job, reading=_merged(job, report))
    # A red job whose log was not in the sample is known by its report.
    return replace(job, result="red", reading=report) if is_red and not job.reading and report.failures else job


def _merged(job: CiJob, report: Reading) -> Reading | None:
    log = job.reading
    if report.outcome == "unreadable":
        return log
    report = report.but(skipped=tuple(set(report.skipped) - set(report.passed)))
    if (report.failures and lacks_tests(job)) or (log is None and job.result == "green"):
        return report
    if log is None:
        return None
    # A runner spells a test one way in its log and another in its report, so the two are added only where they agree.
    named = {key_of_test(failure.test) for failure in report.failures if failure.test}
    agrees = all(key_of_test(failure.test) in named for failure in log.failures if failure.test)
    in_log = {key_of_test(failure.test) for failure in log.failures if failure.test}
    more = [f for f in report.failures if in_log and agrees and f.test and key_of_test(f.test) not in in_log]
    return log.but(
        failures=(*log.failures, *more),
        passed=(*log.passed, *report.passed),
        skipped=(*log.skipped, *report.skipped),
        flaky=log.flaky or report.flaky,
        names_every_test=report.names_every_test and agrees,
    )


def lacks_tests(job: CiJob) -> bool:
    """Say whether a job is red, and its log neither names a test nor blames a known tool."""
    failures = job.reading.failures if job.reading else ()
    return job.result == "red" and not any(f.test or (f.runner and f.failure_class != "test") for f in failures)


def _is_wanted(item: Json, config: Config) -> bool:
    size = item.get("size_in_bytes") or 0
    if item.get("expired"):
        return False
    if config.artifacts is not None:
        return matches_any(config.artifacts, item["name"])
    return size <= _SMALL_ENOUGH_TO_TRY or bool(_LIKE_A_REPORT.search(item["name"]))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+|\d+", name.lower().replace(".", "")))
