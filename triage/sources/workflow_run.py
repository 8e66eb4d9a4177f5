"""One run of a workflow, and whether it says anything about the default branch."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from gateways.github import Json
from triage.sources.payloads import parse_time

RED_CONCLUSIONS = ("failure", "timed_out", "startup_failure")
_PROPOSED_CODE_EVENTS = ("pull_request", "merge_group")


@dataclass(frozen=True)
class WorkflowRun:
    id: int
    workflow: int
    attempt: int
    commit: str
    url: str | None
    created_at: datetime
    updated_at: datetime
    conclusion: str | None
    result: Literal["red", "green"] | None
    """None for a run that proves nothing: unfinished, cancelled, or not of the default branch's code."""
    pending: bool

    @property
    def order(self) -> tuple[datetime, int, int]:
        return self.created_at, self.id, self.attempt

    @classmethod
    def parse(cls, item: Json, branch: str) -> "WorkflowRun":
        # `branch=main` also matches a fork's pull request from its own `main`.
        home, origin = item.get("repository") or {}, item.get("head_repository", item.get("repository")) or {}
        counts = (
            origin.get("full_name") == home.get("full_name", origin.get("full_name"))
            and item.get("head_branch", branch) == branch
            and not str(item.get("event")).startswith(_PROPOSED_CODE_EVENTS)
        )
        completed, conclusion = item.get("status") == "completed", item.get("conclusion")
        result: Literal["red", "green"] | None = None
        if counts and completed:
            result = "red" if conclusion in RED_CONCLUSIONS else "green" if conclusion == "success" else None
        created_at = parse_time(item.get("created_at")) or datetime.fromtimestamp(0, UTC)
        return cls(
            id=item["id"],
            workflow=item["workflow_id"],
            attempt=item.get("run_attempt") or 1,
            commit=item["head_sha"],
            url=item.get("html_url"),
            created_at=created_at,
            updated_at=parse_time(item.get("updated_at")) or created_at,
            conclusion=conclusion,
            result=result,
            pending=counts and not completed,
        )
