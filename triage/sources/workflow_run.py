"""One run of a workflow, and whether it says anything about the default branch."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from gateways.github import Json
from triage.sources.payloads import parse_time

RED_CONCLUSIONS = ("failure", "timed_out", "startup_failure")
RECENT = timedelta(days=14)
QUEUE_EVENT = "merge_group"


@dataclass(frozen=True)
class WorkflowRun:
    id: int
    workflow: int
    name: str
    check_suite: int | None
    attempt: int
    event: str
    commit: str
    url: str | None
    created_at: datetime
    started_at: datetime
    """When its latest attempt started."""
    updated_at: datetime
    conclusion: str | None
    """None until it has finished."""
    file_is_invalid: bool
    result: Literal["red", "green"] | None
    """None for a run that is unfinished, skipped or cancelled. A cancelled one may yet prove to be red."""

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.created_at, self.id, self.attempt

    @property
    def key(self) -> str:
        return f"{self.id}.{self.attempt}"

    @classmethod
    def parse(cls, item: Json) -> "WorkflowRun":
        conclusion = (item.get("conclusion") or "neutral") if item.get("status") == "completed" else None
        created_at = parse_time(item.get("created_at")) or datetime.fromtimestamp(0, UTC)
        # GitHub names a run after its file if it could not read the name in it.
        named_by_path = bool(item.get("path")) and item.get("name") == item.get("path")
        return cls(
            id=item["id"],
            workflow=item["workflow_id"],
            name=item.get("name") or "",
            check_suite=item.get("check_suite_id"),
            attempt=item.get("run_attempt") or 1,
            event=item.get("event") or "push",
            commit=item["head_sha"],
            url=item.get("html_url"),
            created_at=created_at,
            started_at=parse_time(item.get("run_started_at")) or created_at,
            updated_at=parse_time(item.get("updated_at")) or created_at,
            conclusion=conclusion,
            file_is_invalid=conclusion == "startup_failure" or (conclusion == "failure" and named_by_path),
            result="red" if conclusion in RED_CONCLUSIONS else "green" if conclusion == "success" else None,
        )


@dataclass(frozen=True)
class CiRule:
    """Decides which runs tested the default branch's own code."""

    branch: str
    more_events: tuple[str, ...]
    now: datetime

    def counts(self, item: Json) -> bool:
        # `branch=main` also matches a fork's pull request from its own `main`.
        home, origin = item.get("repository") or {}, item.get("head_repository", item.get("repository")) or {}
        is_ours = origin.get("full_name") == home.get("full_name", origin.get("full_name"))
        run = WorkflowRun.parse(item)
        on_branch = item.get("head_branch", self.branch) == self.branch and run.event != QUEUE_EVENT
        return is_ours and on_branch and self.allows(run.event, run.started_at, green=run.result == "green")

    def allows(self, event: str, started_at: datetime, *, green: bool) -> bool:
        """Judge a run of the default branch by its event. An old manual run may end a failure, but shows none."""
        if event in ("push", "schedule", QUEUE_EVENT, *self.more_events):
            return True
        return event == "workflow_dispatch" and (green or self.now - started_at < RECENT)
