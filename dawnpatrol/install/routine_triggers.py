"""The `on` of the routines' workflow. A trigger only starts it: the stored state says which routines are due."""

import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from cronsim import CronSim

from dawnpatrol.install.choices import checked_cron
from gateways.errors import UsageError
from routines.actions.events import GITHUB_EVENTS, is_from_github
from state.config.cron import Cron
from state.config.routine import Routine
from state.config.routine_files import path_of

_SHORTEST_MINUTES = 5
_UNTRUSTED_EVENTS = ("pull_request", "workflow_run")


@dataclass
class WorkflowTriggers:
    schedules: dict[Cron, list[str]] = field(default_factory=dict)
    """Each schedule, with the routines that use it."""
    events: dict[str, list[str]] = field(default_factory=dict)
    """GitHub's events, each with its actions. An empty list means all."""
    dispatched: list[str] = field(default_factory=list)
    on_approvals: bool = False
    on_every_comment: bool = False
    warnings: list[str] = field(default_factory=list)


def triggers_for(routines: Collection[Routine]) -> WorkflowTriggers:
    triggers = WorkflowTriggers(on_approvals=any(routine.needs_approval for routine in routines))
    for routine in routines:
        if routine.cron:
            expression, dropped_minutes = _cron_for_github(routine.cron.expression)
            triggers.schedules.setdefault(Cron(expression, routine.timezone), []).append(routine.name)
            if dropped_minutes:
                triggers.warnings.append(
                    f"{path_of(routine.name)} is due more often than every 5 minutes, which is GitHub's limit. "
                    "On Actions those runs are merged into one."
                )
        triggers.warnings += [
            f"{path_of(routine.name)} listens for `{name}`, which the workflow does not take from GitHub. "
            "It runs only when a repository_dispatch of that name is sent."
            for name in routine.events
            if not is_from_github(name) and name.startswith((*_UNTRUSTED_EVENTS, *(f"{e}." for e in GITHUB_EVENTS)))
        ]
    names = {name for routine in routines for name in routine.events}
    triggers.dispatched = sorted(name for name in names if not is_from_github(name))
    names -= set(triggers.dispatched)
    triggers.on_every_comment = any(name.startswith("issue_comment") for name in names)
    for name in sorted(names | ({"issue_comment.created"} if triggers.on_approvals else set())):
        event, _, action = name.partition(".")
        triggers.events.setdefault(event, []).extend([] if event in names else [action])
    return triggers


def retry_cron(project: str) -> str:
    """Choose a schedule of every six hours, off the minutes at which GitHub is busiest."""
    return f"{6 + 5 * (zlib.crc32(project.encode(errors='replace')) % 10)} 2,8,14,20 * * *"


def _cron_for_github(expression: str) -> tuple[str, bool]:
    """Fit a schedule to GitHub, and say whether minutes were dropped. Days that it cannot express become every day."""
    with suppress(UsageError):
        return checked_cron(expression), False
    minute, hour, day, month, weekday = expression.split()
    parsed = CronSim(expression, datetime.now(UTC))
    kept: list[int] = []
    # From the last, so that a workflow run follows every due time.
    for value in sorted(parsed.minutes, reverse=True):
        if not kept or min(kept[-1] - value, value + 60 - kept[0]) >= _SHORTEST_MINUTES:
            kept.append(value)
    if dropped_minutes := len(kept) < len(parsed.minutes):
        minute = ",".join(map(str, reversed(kept)))
    plain = [value % 7 for value in parsed.weekdays if isinstance(value, int)]
    if "L" in day.upper() or len(plain) < len(parsed.weekdays):
        day = weekday = "*"
    elif "7" in weekday:
        weekday = ",".join(map(str, sorted(set(plain))))
    return f"{minute} {hour} {day} {month} {weekday}", dropped_minutes
