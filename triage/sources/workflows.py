"""List the watched workflows, and follow one whose file was renamed, which gives it a new id."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from gateways.github import GitHub, Json
from state.config.project import Config
from state.models.finding import JobResult
from state.models.ledger import ActionsCursor
from triage.evidence import WORKFLOW_SUITE
from triage.sources.payloads import parse_time


@dataclass(frozen=True)
class Workflow:
    id: int
    name: str
    created_at: datetime | None


@dataclass(frozen=True)
class WorkflowList:
    watched: Mapping[int, Workflow]
    """By the id that each had first, under which its mark and its findings are kept."""
    deleted: Mapping[int, str]
    """Known workflows whose file is gone, by first id, each with its name if GitHub still gives it."""
    was_empty: bool
    """GitHub listed no workflow at all, so a deleted one's successor may have been left out."""


def suite_of(first_id: int) -> str:
    return f"{WORKFLOW_SUITE}{first_id}"


def list_workflows(github: GitHub, config: Config, cursor: ActionsCursor) -> WorkflowList:
    """Read the list. A known workflow that is missing from it is asked for, since a list can come back short."""
    items: dict[int, Json] = {item["id"]: item for item in github.items("/actions/workflows", "workflows")}
    was_empty = not items
    for number in sorted(set(cursor.listed) - items.keys()):
        items[number] = github.find(f"/actions/workflows/{number}") or {"state": "deleted"}
    watched: dict[int, Workflow] = {}
    deleted: dict[int, str] = {}
    for number, item in sorted(items.items()):
        name, path, state = item.get("name") or "", item.get("path") or "", item.get("state", "active")
        file, first = PurePosixPath(path).name, cursor.first_ids.get(number, number)
        ours = path in cursor.own_paths or file.startswith("dawnpatrol") or name.lower().startswith("dawnpatrol")
        never_ci = ours or (path.startswith("dynamic/") and "dynamic" not in config.events)
        if state == "deleted" and number in cursor.listed:
            deleted[first] = name
        elif state == "active" and not never_ci and config.watches("workflows", name, file, path):
            workflow = Workflow(number, name or file, parse_time(item.get("created_at")))
            watched[number if first in watched else first] = workflow
    return WorkflowList(watched, {first: name for first, name in deleted.items() if first not in watched}, was_empty)


def successors(
    workflows: WorkflowList,
    cursor: ActionsCursor,
    red_jobs: Sequence[JobResult],
    failing_jobs: Callable[[Workflow], set[str]],
) -> dict[int, int]:
    """Map each new workflow to the deleted one that it continues: it has that name, or else fails in the same job."""
    first_ids: dict[int, int] = {}
    for by_name in (True, False):
        for first, name in workflows.deleted.items():
            red = [job for job in red_jobs if job.suite == suite_of(first)]
            mark = cursor.marks.get(first)
            for key, new in workflows.watched.items():
                if key != new.id or key in first_ids or first in first_ids.values():
                    continue
                if by_name:
                    is_newer = bool(mark and new.created_at and new.created_at > mark.created_at)
                    same_name = new.name == name or any(f"{job.label} / ".startswith(f"{new.name} / ") for job in red)
                    continues = same_name and (is_newer or new.id not in cursor.listed)
                else:
                    is_new = bool(red) and new.id not in cursor.listed
                    continues = is_new and not failing_jobs(new).isdisjoint(job.job for job in red)
                if continues:
                    first_ids[new.id] = first
    return first_ids
