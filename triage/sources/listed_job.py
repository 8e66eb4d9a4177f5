"""A job as GitHub lists it, with a key that tells it from another job of its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from gateways.github import Json
from state.models.base import short_digest
from triage.sources.payloads import parse_time
from triage.sources.workflow_run import RED_CONCLUSIONS

StepResult = Literal["passed", "failed", "skipped"]
_STEP_RESULTS: dict[object, StepResult] = {
    "success": "passed",
    "failure": "failed",
    "timed_out": "failed",
    "cancelled": "failed",
}
_STOPPED = ("failure", "cancelled")
# The runner adds these, and which of them it lists depends on how far the job got.
_ADDED_STEPS = ("Set up job", "Complete job", "Post ", "Stop containers")
_SUMMARY_NAME = re.compile(
    r"(?i)\b(all[-_ ]?(green|checks|jobs|tests|good|done|pass\w*|ok)|required|gate|conclusion|summary|results?"
    r"|(ci|checks?|tests?|build)[-_ ](ok|pass(ed)?|success|status|complete|done)|status[-_ ]checks?)\b"
)


@dataclass(frozen=True)
class ListedJob:
    id: int
    key: str
    """Its name, unless another job of the run has that too."""
    name: str
    conclusion: str | None
    url: str | None
    started_at: datetime | None
    ended_at: datetime | None
    steps: Mapping[str, StepResult]
    runner_labels: tuple[str, ...]

    @property
    def is_red(self) -> bool:
        return self.conclusion in RED_CONCLUSIONS

    @property
    def is_named_like_a_summary(self) -> bool:
        return bool(_SUMMARY_NAME.search(self.name))

    @property
    def lasted(self) -> timedelta:
        return self.ended_at - self.started_at if self.started_at and self.ended_at else timedelta()

    @property
    def failed_step(self) -> str | None:
        return next((name for name, result in self.steps.items() if result == "failed"), None)

    @property
    def definition(self) -> str:
        """A hash of its runner and its own steps, without the versions of their actions."""
        steps = [name.partition("@")[0] for name in self.steps if not name.startswith(_ADDED_STEPS)]
        return short_digest("\n".join([*self.runner_labels, *steps]))[:6]


def jobs_by_attempt(items: Sequence[Json], latest: int) -> dict[int, list[ListedJob]]:
    """Parse a run's jobs. Those that share a name are keyed by their definition, and then by a number."""
    attempts: dict[int, list[ListedJob]] = defaultdict(list)
    for item in {item["id"]: item for item in items}.values():
        attempts[item.get("run_attempt") or latest].append(_parse(item))
    # Of twins that take turns to be skipped, the one that runs keeps the name.
    counts = (Counter(job.name for job in jobs if job.conclusion != "skipped") for jobs in attempts.values())
    shared = {name for count in counts for name in count if count[name] > 1}
    return {number: _keyed(jobs, shared) for number, jobs in attempts.items()}


def _keyed(jobs: list[ListedJob], shared: set[str]) -> list[ListedJob]:
    keys: dict[int, str] = {}
    seen: Counter[tuple[str, str]] = Counter()
    names = Counter(job.name for job in jobs)
    # GitHub's order changes from run to run. With the worst first, a green twin cannot pass for a red one.
    for job in sorted(jobs, key=lambda job: (not job.is_red, job.conclusion == "success", job.id)):
        if job.name in shared or (job.conclusion == "skipped" and names[job.name] > 1):
            seen[job.name, job.definition] += 1
            keys[job.id] = f"{job.name} ({job.definition}-{seen[job.name, job.definition]})"
    return [replace(job, key=keys.get(job.id, job.name)) for job in jobs]


def _parse(item: Json) -> ListedJob:
    steps: dict[str, StepResult] = {}
    seen: Counter[str] = Counter()
    for step in item.get("steps") or []:
        name = step.get("name") or ""
        seen[name] += 1
        result = _STEP_RESULTS.get(step.get("conclusion"), "skipped")
        steps[name if seen[name] == 1 else f"{name} ({seen[name]})"] = result
    # A job that is cancelled after one of its steps failed, as when it cancels its own run, has failed.
    stopped = (step["conclusion"] for step in item.get("steps") or [] if step.get("conclusion") in _STOPPED)
    has_failed = item.get("conclusion") == "cancelled" and next(stopped, None) == "failure"
    return ListedJob(
        id=item["id"],
        key=item["name"],
        name=item["name"],
        conclusion="failure" if has_failed else item.get("conclusion"),
        url=item.get("html_url"),
        started_at=parse_time(item.get("started_at")),
        ended_at=parse_time(item.get("completed_at")),
        steps=steps,
        runner_labels=tuple(item.get("labels") or ()),
    )
