"""Read the jobs of one workflow run, with their logs."""

import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from state.config.project import Config
from state.models.reading import Failure, Reading
from triage import readers
from triage.evidence import CiJob, JobStatus
from triage.sources.workflow_run import RED_CONCLUSIONS, WorkflowRun

MAX_LOG_BYTES = 1 << 30
_LOG_MAY_STILL_COME = timedelta(hours=1)
_MOST_EARLIER_ATTEMPTS = 4
_OWN_ERROR = re.compile(r"(?i)^(?!.*(\bjobs?\b|needs|required|exit code)).*(error|fatal|exception|denied|cannot)")
_GATE_NAME = re.compile(
    r"(?i)\b(all[-_ ]?(green|checks|jobs|tests|good|done|pass\w*|ok)|required|gate|conclusion|summary|results?"
    r"|(ci|checks?|tests?|build)[-_ ](ok|pass(ed)?|success|status|complete|done)|status[-_ ]checks?)\b"
)


@dataclass
class JobReader:
    github: GitHub
    config: Config
    workflow: str
    now: datetime
    had_failing_tests: set[str] = field(default_factory=set)
    """Jobs whose log is read even when green, because it may show that the test was only skipped."""
    log_pending: bool = False

    def attempts(self, run: WorkflowRun, after: int) -> dict[int, tuple[CiJob, ...]]:
        """Read the run's jobs, and those that failed in earlier attempts after `after`."""
        which = "all" if run.attempt - 1 > after else "latest"
        tries: dict[int, list[Json]] = defaultdict(list)
        for item in self.github.items(f"/actions/runs/{run.id}/jobs", "jobs", filter=which):
            tries[item.get("run_attempt") or run.attempt].append(item)
        latest = {item["name"]: item for number in sorted(tries) if number <= run.attempt for item in tries[number]}
        found = {}
        for number in range(max(after + 1, run.attempt - _MOST_EARLIER_ATTEMPTS), run.attempt):
            if rerun := [item for item in tries[number] if _is_red(item) and latest[item["name"]] is not item]:
                found[number] = self._jobs(run, rerun, run_is_red=True)
        return found | {run.attempt: self._jobs(run, list(latest.values()), run_is_red=run.result == "red")}

    def _jobs(self, run: WorkflowRun, items: list[Json], *, run_is_red: bool) -> tuple[CiJob, ...]:
        if run_is_red and not any(map(_is_red, items)):
            inconclusive = (CiJob(item["name"], self.workflow, "inconclusive") for item in items)
            return _job_for_whole_run(self.workflow, run), *inconclusive
        jobs = []
        for item in items:
            name, red = item["name"], _is_red(item)
            # A red job in a green run is one that the project allows to fail.
            if not self.config.watches("jobs", name) or (red and not run_is_red):
                continue
            result: JobStatus = "red" if red else "green" if item.get("conclusion") == "success" else "inconclusive"
            wants_log = red or (result == "green" and name in self.had_failing_tests)
            reading = self._log(run, item, red=red) if wants_log else None
            if red and _is_summary_job(item, reading, items):
                result = "inconclusive"
            jobs.append(CiJob(name, f"{self.workflow} / {name}", result, item.get("html_url") or run.url, reading))
        return tuple(jobs)

    def _log(self, run: WorkflowRun, item: Json, *, red: bool) -> Reading | None:
        with tempfile.TemporaryFile() as log:
            try:
                whole = self.github.download(f"/actions/jobs/{item['id']}/logs", log, MAX_LOG_BYTES)
            except GitHubError as error:
                if not error.is_missing:
                    raise
                self.log_pending |= red and error.status == 404 and self.now - run.updated_at < _LOG_MAY_STILL_COME
                return None
            log.seek(0)
            reading = readers.read(log, known_red=red, patterns=self.config.patterns)
        return reading if whole else reading.but(notices=(*reading.notices, "Only the log's first gigabyte was read."))


def _is_red(item: Json) -> bool:
    return item.get("conclusion") in RED_CONCLUSIONS


def _is_summary_job(item: Json, reading: Reading | None, items: list[Json]) -> bool:
    """Guess whether a job is red only because it sums up others. The API does not give `needs`."""
    tools = {failure.runner for failure in reading.failures} if reading else set()
    if tools - {None, "gate"}:
        return False
    others = [other for other in items if other is not item and not _GATE_NAME.search(other["name"])]
    if "gate" in tools:
        return any(_is_red(other) or other.get("conclusion") == "cancelled" for other in others)
    has_own_error = reading is not None and any(_OWN_ERROR.search(failure.message) for failure in reading.failures)
    return bool(_GATE_NAME.search(item["name"])) and not has_own_error and any(map(_is_red, others))


def _job_for_whole_run(workflow: str, run: WorkflowRun) -> CiJob:
    """Make a job for a run that failed with no red job, as when its file is invalid."""
    message = f"The workflow {workflow} " + ("timed out" if run.conclusion == "timed_out" else "could not start a job")
    failure = Failure(message=message, failure_class="infra" if run.conclusion == "timed_out" else "build")
    reading = Reading(outcome="failed", failure_class=failure.failure_class, failures=(failure,))
    return CiJob("", workflow, "red", run.url, reading)
