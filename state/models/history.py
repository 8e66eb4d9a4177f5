"""What became of findings and drafts. It is only ever shown: no decision reads it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from gateways.message import edit_keeping_positions
from state.models.base import Model, Moment
from state.models.finding import Finding, State
from state.models.ledger import LaneToClean, Ledger
from state.models.message_field import MessageText
from state.models.receipt import Verdict

MOST_STEPS, MOST_STEPS_EACH, MOST_DRAFTS = 3000, 30, 500
_LONGEST_NOTE = 200


class HistoryStep(Model):
    """A finding went red, or was first stored in a state."""

    finding: str
    episode: int = 1
    at: Moment
    what: State | Literal["red"]
    note: MessageText = ""
    """For `red`, the first red commit."""


class Draft(Model):
    pr: int
    finding: str
    episode: int = 1
    red_at: Moment | None = None
    """None for a bug with no failing check."""
    opened_at: Moment | None = None
    verdict: Verdict | None = None
    """None for a hand-over."""
    fate: Literal["open", "merged", "closed", "reaped"] = "open"
    """As last seen. `reaped` is our own closing."""
    closed_at: Moment | None = None


class History(Model):
    steps: tuple[HistoryStep, ...] = ()
    drafts: tuple[Draft, ...] = ()

    def extended(self, steps: Sequence[HistoryStep], drafts: Sequence[Draft], ledger: Ledger) -> "History":
        """Steps go when the ledger forgets their finding. Drafts stay, since the figures count them."""
        names = {name for finding in ledger.findings for name in (finding.id, *finding.aliases)}
        with_steps = {step.finding for step in self.steps}
        kept: list[HistoryStep] = []
        each: Counter[str] = Counter()
        # An issue that is listed again needs a step only where there are older ones to follow.
        eventful = with_steps | {step.finding for step in steps if step.what != "inbox"}
        for step in reversed(dict.fromkeys((*self.steps, *steps))):
            each[step.finding] += 1
            if step.finding in names and step.finding in eventful and each[step.finding] <= MOST_STEPS_EACH:
                kept.append(step)
        by_number = {draft.pr: draft for draft in self.drafts}
        for draft in drafts:
            known = by_number.get(draft.pr, draft)
            by_number[draft.pr] = known.but(verdict=draft.verdict, fate=draft.fate, closed_at=draft.closed_at)
        return History(steps=tuple(reversed(kept[:MOST_STEPS])), drafts=tuple(by_number.values())[-MOST_DRAFTS:])


def new_steps(before: Ledger, after: Ledger) -> list[HistoryStep]:
    """Comparing two stored ledgers catches every change, whatever made it."""
    if before.findings is after.findings:
        return []
    known = {finding.id: finding for finding in before.findings}
    return [step for new in after.findings if new.episode for step in _steps(known.get(new.id), new)]


def changed_drafts(before: Ledger, after: Ledger, reaped: Iterable[LaneToClean]) -> list[Draft]:
    known = set(_drafts(before, ()))
    return [draft for draft in _drafts(after, reaped) if draft not in known]


def _steps(old: Finding | None, new: Finding) -> Iterator[HistoryStep]:
    moved = old is None or (old.episode, old.state) != (new.episode, new.state)
    if old and moved and old.state == "inbox" and not old.problem:
        yield _arrival(old)
    if new.problem and not (old and old.problem and old.problem.since == new.problem.since):
        commit = new.problem.first_red or ""
        yield HistoryStep(finding=new.id, episode=new.episode, at=new.problem.since, what="red", note=commit)
    # A backlog would crowd out all else, so an issue's arrival is noted only once more happens to it.
    if moved and (old or new.problem or new.state != "inbox"):
        yield _arrival(new)


def _arrival(finding: Finding) -> HistoryStep:
    note = edit_keeping_positions(finding.note, lambda text: text[:_LONGEST_NOTE])
    return HistoryStep(
        finding=finding.id, episode=finding.episode, at=finding.changed_at, what=finding.state, note=note
    )


def _drafts(ledger: Ledger, reaped: Iterable[LaneToClean]) -> Iterator[Draft]:
    lanes = [(f.id, f.episode, f.problem and f.problem.since, f.lane) for f in ledger.findings if f.lane]
    lanes += [(over.finding, over.episode, over.red_at, over.lane) for over in (*ledger.lanes_to_clean, *reaped)]
    for name, episode, red_at, lane in lanes:
        if lane.pr:
            yield Draft(
                pr=lane.pr,
                finding=name,
                episode=episode,
                red_at=red_at,
                opened_at=lane.pr_opened_at,
                verdict=lane.verdict,
                fate="reaped" if lane.closed_by_us else lane.pr_state or "open",
                closed_at=lane.pr_closed_at,
            )
