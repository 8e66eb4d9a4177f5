"""The one table of how a finding's state changes."""

from datetime import datetime
from typing import Literal

from state.models.finding import BLOCKED, ENDED, OPEN, Finding, State

Event = Literal[
    "lane-started",
    "lane-dropped",
    "handed-over",
    "claimed",
    "released",
    "closed-by-person",
    "closed-by-bot",
    "reopened",
    "snooze-over",
    "snoozed",
    "ignored",
    "woken",
    "gave-up",
    "retried",
    "ran-green",
    "vanished",
    "returned",
    "later-episode",
    "split-off",
]
_LIVE: tuple[State, ...] = OPEN + BLOCKED

# An event changes nothing in a state that its row does not list.
TRANSITIONS: dict[Event, tuple[tuple[State, ...], State]] = {
    "lane-started": (("inbox",), "working"),
    "lane-dropped": (("working", "awaiting-review"), "inbox"),
    "handed-over": (("inbox", "working"), "awaiting-review"),
    "claimed": (("inbox", "working", "awaiting-review", "stalled"), "claimed"),
    "released": (("claimed",), "inbox"),
    "closed-by-person": ((*OPEN, "stalled", "snoozed"), "vetoed"),
    "closed-by-bot": ((*OPEN, "stalled"), "snoozed"),
    "reopened": (("vetoed", "snoozed"), "awaiting-review"),
    "snooze-over": (("snoozed",), "inbox"),
    "snoozed": ((*OPEN, "stalled", "snoozed"), "snoozed"),
    "ignored": (_LIVE, "ignored"),
    "woken": (("snoozed", "ignored"), "inbox"),
    "gave-up": (OPEN, "stalled"),
    "retried": (("awaiting-review", "stalled"), "inbox"),
    "ran-green": (_LIVE, "passed"),
    "vanished": (_LIVE, "gone"),
    "returned": (ENDED, "inbox"),
    "later-episode": (("working", "awaiting-review", "claimed", *BLOCKED), "inbox"),
    "split-off": (("working", "awaiting-review", "claimed", "stalled"), "inbox"),
}


def apply(finding: Finding, event: Event, now: datetime, note: str = "") -> Finding:
    """Move a finding to the event's state. No other code sets a finding's state."""
    sources, target = TRANSITIONS[event]
    if finding.state not in sources:
        return finding
    return finding.but(state=target, note=note, changed_at=now, snoozed_until=None)
