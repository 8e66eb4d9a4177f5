"""The `on` of the routines' workflow. An entry only wakes a beat: the logbook says what is due."""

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
_RUN_OTHERS_CODE = ("pull_request", "workflow_run")


@dataclass
class Triggers:
    schedules: dict[Cron, list[str]] = field(default_factory=dict)
    """With the routines that each is for."""
    events: dict[str, list[str]] = field(default_factory=dict)
    """GitHub's, with their actions; none means all."""
    dispatched: list[str] = field(default_factory=list)
    hears_approvals: bool = False
    hears_every_comment: bool = False
    warnings: list[str] = field(default_factory=list)


def triggers_for(routines: Collection[Routine]) -> Triggers:
    triggers = Triggers(hears_approvals=any(routine.needs_approval for routine in routines))
    for routine in routines:
        if routine.cron:
            expression, is_thinned = _as_github_takes_it(routine.cron.expression)
            triggers.schedules.setdefault(Cron(expression, routine.timezone), []).append(routine.name)
            if is_thinned:
                triggers.warnings.append(
                    f"{path_of(routine.name)} fires more often than every 5 minutes, which is GitHub's limit. "
                    "On Actions those fires collapse to one."
                )
        triggers.warnings += [
            f"{path_of(routine.name)} listens for `{name}`, which the workflow does not take from GitHub. "
            "It runs only when a repository_dispatch of that name is sent."
            for name in routine.events
            if not is_from_github(name) and name.startswith((*_RUN_OTHERS_CODE, *(f"{e}." for e in GITHUB_EVENTS)))
        ]
    names = {name for routine in routines for name in routine.events}
    triggers.dispatched = sorted(name for name in names if not is_from_github(name))
    names -= set(triggers.dispatched)
    triggers.hears_every_comment = any(name.startswith("issue_comment") for name in names)
    for name in sorted(names | ({"issue_comment.created"} if triggers.hears_approvals else set())):
        event, _, action = name.partition(".")
        triggers.events.setdefault(event, []).extend([] if event in names else [action])
    return triggers


def retry_cron(project: str) -> str:
    """Every six hours, off the minutes at which GitHub is busiest."""
    return f"{6 + 5 * (zlib.crc32(project.encode(errors='replace')) % 10)} 2,8,14,20 * * *"


def _as_github_takes_it(expression: str) -> tuple[str, bool]:
    """Also whether minutes had to be left out. Days that GitHub cannot express become every day."""
    with suppress(UsageError):
        return checked_cron(expression), False
    minute, hour, day, month, weekday = expression.split()
    parsed = CronSim(expression, datetime.now(UTC))
    kept: list[int] = []
    # From the last, so that a beat follows every fire.
    for value in sorted(parsed.minutes, reverse=True):
        if not kept or min(kept[-1] - value, value + 60 - kept[0]) >= _SHORTEST_MINUTES:
            kept.append(value)
    if is_thinned := len(kept) < len(parsed.minutes):
        minute = ",".join(map(str, reversed(kept)))
    plain = [value % 7 for value in parsed.weekdays if isinstance(value, int)]
    if "L" in day.upper() or len(plain) < len(parsed.weekdays):
        day = weekday = "*"
    elif "7" in weekday:
        weekday = ",".join(map(str, sorted(set(plain))))
    return f"{minute} {hour} {day} {month} {weekday}", is_thinned
