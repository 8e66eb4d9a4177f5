"""The events that reach the routines' workflow, and what each one asks for."""

import os
from dataclasses import dataclass
from typing import Any

from routines.runner.events import read_event
from routines.runner.inputs import TriggerEvent
from state.config.routine import Routine
from state.markers import is_inbox_body, is_output_body, noticed_keys
from state.models.command import APPROVE
from triage.sources.command_text import commands_in

_CHANGES = ("created", "edited", "deleted")
GITHUB_EVENTS: dict[str, tuple[str, ...]] = {
    "issues": ("opened", "edited", "closed", "reopened", "assigned", "unassigned", "labeled", "unlabeled"),
    "issue_comment": _CHANGES,
    "discussion": (*_CHANGES, "answered", "labeled"),
    "discussion_comment": _CHANGES,
    "label": _CHANGES,
    "milestone": (*_CHANGES, "opened", "closed"),
    "release": (*_CHANGES, "published", "prereleased", "released"),
    "push": (),
    "fork": (),
    "gollum": (),
    "watch": (),
}
"""With the actions that can be named, as in `release.published`. None of them runs a workflow file from a fork."""


def is_from_github(name: str) -> bool:
    event, dot, action = name.partition(".")
    return event in GITHUB_EVENTS and (not dot or action in GITHUB_EVENTS[event])


@dataclass(frozen=True)
class WorkflowEvent:
    is_tick: bool = False
    """It carries nothing, so the workflow run does whatever is due."""
    approves: bool = False
    """The workflow run reads approvals, sends what they release, and continues chains."""
    request: str | None = None
    names: tuple[str, ...] = ()
    payload: Any = None

    def event_for(self, routine: Routine) -> TriggerEvent | None:
        return next(
            (TriggerEvent(name=name, payload=self.payload) for name in self.names if name in routine.events), None
        )


def read_workflow_event() -> WorkflowEvent:
    name = os.environ.get("GITHUB_EVENT_NAME") or "schedule"
    if name == "schedule":
        return WorkflowEvent(is_tick=True)
    payload = read_event(name, None).payload
    if name == "workflow_dispatch":
        request = _text(payload, "inputs", "routine").strip()
        return WorkflowEvent(request=request) if request else WorkflowEvent(is_tick=True)
    action = _text(payload, "action")
    if name == "repository_dispatch":
        return WorkflowEvent(names=(action,), payload=payload.get("client_payload") if action else None)
    comment, issue = _text(payload, "comment", "body"), _text(payload, "issue", "body")
    # With a person's token our own posts are events too, and a routine that answered them would never stop.
    if noticed_keys(comment) or (name == "issues" and (is_output_body(issue) or is_inbox_body(issue))):
        return WorkflowEvent()
    approves = any(verb == APPROVE for verb, *_ in commands_in(comment))
    return WorkflowEvent(approves=approves, names=(f"{name}.{action}", name), payload=payload)


def _text(payload: Any, *path: str) -> str:
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) else ""
