"""`/dawnpatrol approve`, said in a comment. It approves only what its author could have had before them."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial

from gateways.errors import DawnpatrolError
from gateways.github import Json
from gateways.hosting import Hosting
from lanes.publish.notices import notify_once
from routines.actions.artifact import ArtifactError
from routines.approval import approvals
from routines.runner.context import RoutineContext
from state.markers import noticed_keys
from state.markup import code, inline
from state.models.command import APPROVE
from state.models.routine_state import RoutineRun, RoutineState
from triage.sources.command_text import commands_in
from triage.sources.payloads import is_bot, login, moment, timestamp
from triage.sources.people import can_write

log = logging.getLogger(__name__)

_SECONDS = 120


@dataclass(frozen=True)
class _Said:
    key: str
    words: list[str]
    by: str
    at: datetime
    thread: int
    is_edited: bool


@dataclass
class Heard:
    approved: list[RoutineRun] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def hear_approvals(desk: RoutineContext, hosting: Hosting) -> Heard:
    """No request is made unless something awaits approval."""
    heard, earlier = Heard(), [run for run in desk.book.runs if run.awaits_approval]
    waiting = approvals.review_holds(desk)
    # A comment on an offer that was replaced just now still gets its answer.
    offers = [run.hold.offered_at for run in (*earlier, *waiting) if run.hold]
    if not waiting:
        return heard
    desk.deadline.reset(_SECONDS)
    try:
        for said in _unanswered(hosting, min(offers)):
            reply = _obey(desk, said, heard)
            notify_once(hosting, said.thread, {said.key: reply}, "", optional=True)
    except DawnpatrolError as error:
        heard.errors.append(f"Comments that approve may have been missed: {error}")
    return heard


def _unanswered(hosting: Hosting, since: datetime) -> Iterator[_Said]:
    is_writer = cache(partial(can_write, hosting.github))
    items: list[Json] = list(hosting.github.items("/issues/comments", since=timestamp(since - timedelta(seconds=1))))
    answered = {
        key
        for item in items
        for key in noticed_keys(item.get("body"))
        if key.startswith(APPROVE) and (is_bot(item.get("user")) or is_writer(login(item.get("user")) or "-"))
    }
    for item in sorted(items, key=lambda item: item["id"]):
        body, by, at = item.get("body") or "", login(item.get("user")), moment(item["created_at"])
        # With a person's token, our own notices are a writer's comments too.
        if not by or not at or at < since or is_bot(item["user"]) or noticed_keys(body):
            continue
        thread, is_edited = int(item["issue_url"].rpartition("/")[2]), item["updated_at"] != item["created_at"]
        for place, (verb, *words) in enumerate(commands_in(body)):
            if verb == APPROVE and (key := f"{APPROVE}:{item['id']}:{place}") not in answered and is_writer(by):
                yield _Said(key, words, by, at, thread, is_edited)


def _obey(desk: RoutineContext, said: _Said, heard: Heard) -> str:
    """Returns the reply."""
    run = _meant(desk.book, said)
    if refusal := _why_not(desk, run, said):
        return f"Nothing was approved by {code(' '.join([APPROVE, *said.words]))}. {refusal}"
    assert run is not None and run.hold is not None
    if run.hold.approval is None:
        try:
            run = approvals.approve(desk, run.run_id, run.hold.offer, said.by, said.at)
        except (ArtifactError, approvals.ChangedError) as error:
            return f"Run {code(run.run_id)} was not approved. {inline(str(error))}"
        log.info("Run %s of %s was approved by %s", run.run_id, run.routine, said.by)
        heard.approved.append(run)
    assert run.hold is not None and run.hold.approval is not None
    return (
        f"Run {code(run.run_id)} of {code(run.routine)} is approved by {code(run.hold.approval.by)}, "
        f"with the digest {code(run.hold.offer.digest[:12])}."
    )


def _meant(book: RoutineState, said: _Said) -> RoutineRun | None:
    """A name means the newest offer at the time, waiting or not, so that reading a comment again finds no other."""
    named = [run for run in book.runs if run.hold and said.words[:1] in ([run.run_id], [run.routine])]
    known = [run for run in named if run.ended_at and run.ended_at <= said.at]
    return (known or named)[-1] if named else None


def _why_not(desk: RoutineContext, run: RoutineRun | None, said: _Said) -> str | None:
    if said.is_edited:
        return "The comment was edited, and someone else may have done that. Write a new one."
    if len(said.words) != 1:
        return "Give one run's id, or one routine's name, and nothing more."
    if run is None or run.hold is None:
        return "No run of that id or routine awaits approval."
    if run.withdrawn:
        return f"Run {code(run.run_id)} was withdrawn: {inline(run.withdrawn)}"
    # Times are in whole seconds. Within one, only the id of a run that was offered once shows which came first.
    is_unmistakable = said.words == [run.run_id] and run.hold.offered_at == run.ended_at and not run.hold.voided
    if said.at < run.hold.offered_at or (said.at == run.hold.offered_at and not is_unmistakable):
        return f"Run {code(run.run_id)} was offered, or changed, after this comment. Read it, then write a new one."
    if run.routine not in desk.catalog.routines:
        return f"The file of {code(run.routine)} is missing or wrong. Mend it, then write a new comment."
    return None
