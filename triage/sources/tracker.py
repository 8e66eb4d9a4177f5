"""Read GitHub's issue list from a cursor. It also shows changed pull requests and our inbox."""

import logging
import os
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from state.config.project import Config
from state.markers import LaneMarker, is_inbox_body, is_output_body
from state.markup import count
from state.models.issue import Issue
from state.models.ledger import Ledger, OpenPull, TrackerCursor
from state.models.triage_state import TriageState
from triage.evidence import IssuesRead
from triage.plan.claims import is_active
from triage.sources.payloads import is_bot, issue_from, login, parse_time, timestamp
from triage.sources.people import may_carry_markers

log = logging.getLogger(__name__)

SWEEP_EVERY = timedelta(days=7)
"""Deleted and transferred issues leave no trace in the list of changes."""
_OVERLAP = timedelta(minutes=2)
_MOST_ABSENCES_CHECKED = 20
_WORKS_ON = (
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|address(?:es)?|part of):? +(?:#|{repo}(?:#|/issues/))(\d+)"
)


@dataclass(frozen=True)
class Tracker:
    github: GitHub
    config: Config
    name: str = "issues"

    def read(self, stored: TriageState, now: datetime) -> IssuesRead:
        """Read what changed since the cursor, or sweep all open issues when that is due."""
        cursor = stored.ledger.tracker
        sweep = cursor.since is None or cursor.swept_at is None or now - cursor.swept_at >= SWEEP_EVERY
        try:
            items, is_cut = self._all_open(stored) if sweep else (self._changed(stored), cursor.is_cut)
        except GitHubError as error:
            if error.status != 410:
                raise
            drafts = _draft_numbers(stored.ledger)
            return IssuesRead(self.name, "issues are disabled", issues={}, cursor=cursor, pulls_to_read=drafts)
        read = self._classify_items(stored, items, sweep=sweep)
        pulls = tuple(pull for pull in read.cursor.pulls if is_active(pull.updated_at, now))
        cursor = read.cursor.but(is_cut=is_cut, pulls=pulls)
        if sweep and cursor.since:
            cursor = cursor.but(swept_at=now, writers={})
        detail = count(len(read.issues), "open issue")
        if is_cut:
            notice = "Not all open issues were read, only the most recently updated. Raise max_issues in the config."
            log.warning(notice)
            detail += f". {notice}"
        return replace(read, detail=detail, cursor=cursor)

    def _changed(self, stored: TriageState) -> list[Json]:
        since = stored.ledger.tracker.since
        assert since is not None
        items: list[Json] = []
        # Newest first: an issue that changes while we page moves to where the next run will look.
        query = {"state": "all", "sort": "updated", "direction": "desc", "since": timestamp(since - _OVERLAP)}
        for page in self.github.pages("/issues", None, **query):
            items += page
            pairs = ((stored.issues.get(item["number"]), item) for item in page)
            if all(old and old.updated_at == parse_time(new["updated_at"]) for old, new in pairs):
                break
            if page and (parse_time(page[-1]["updated_at"]) or since) < since:
                break
        return items

    def _all_open(self, stored: TriageState) -> tuple[list[Json], bool]:
        """List the open issues, and say whether `max_issues` cut the list short."""
        newest_first = self.github.items("/issues", state="open", sort="updated", direction="desc")
        items = list(islice(newest_first, self.config.max_issues))
        is_cut = next(newest_first, None) is not None
        listed = {item["number"] for item in items}
        absent = [number for number, issue in stored.issues.items() if number not in listed and not issue.from_file]
        # Pages shift when issues close meanwhile, so an absence is confirmed where it would end a lane or is cheap.
        # A cut list proves no absence, so then every issue with a failure or a decision is confirmed too.
        decided = [f for f in stored.ledger.live if f.problem or f.state != "inbox" or f.work.go is not None]
        at_stake = [*(f for f in stored.ledger.live if f.lane), *(decided if is_cut else ())]
        must_confirm = {number for finding in at_stake for number in finding.issues}
        is_cheap = len(absent) <= _MOST_ABSENCES_CHECKED and not is_cut
        to_confirm = [number for number in absent if is_cheap or number in must_confirm]
        inbox = stored.ledger.inbox
        for number in [*to_confirm, *([inbox.number] if inbox.number and inbox.number not in listed else [])]:
            item = self.github.find(f"/issues/{number}")
            if item and item["number"] == number and self.github.is_here(item):
                items.append(item | {"confirmed": True})
        return items, is_cut

    def _classify_items(self, stored: TriageState, items: list[Json], *, sweep: bool) -> IssuesRead:
        """Classify the listed items as issues, inboxes, our drafts or other people's pull requests."""
        cursor, inbox = stored.ledger.tracker, stored.ledger.inbox
        issues: dict[int, Issue] = {} if sweep else dict(stored.issues)
        pulls = {} if sweep else {pull.number: pull for pull in cursor.pulls}
        inboxes, listed_pulls = [], {}
        pulls_to_read = set(_draft_numbers(stored.ledger) if sweep else ())
        for item in {item["number"]: item for item in reversed(items)}.values():
            number, is_open = item["number"], item["state"] == "open"
            issues.pop(number, None)
            pulls.pop(number, None)
            if "pull_request" in item:
                listed_pulls[number] = item
                if _lane_changed(stored.ledger, item):
                    pulls_to_read.add(number)
                elif is_open and (pull := self._open_pull(item)):
                    pulls[number] = pull
            elif number == inbox.number:
                inbox = inbox.but(closed=not is_open)
            elif is_open and is_inbox_body(item.get("body")) and may_carry_markers(self.github, self.config, item):
                inboxes.append(number)
            elif is_open and not self._is_output(item):
                known = stored.issues.get(number)
                issues[number] = issue_from(item, number).but(duplicate_of=known.duplicate_of if known else None)
                if issues[number].comments != (known.comments if known else 0):
                    cursor = cursor.but(comments_unread=True)
            elif item.get("comments") and (number in stored.issues or _changed_since_cursor(item, cursor)):
                # "Close with comment" can carry a command too, and so can a reply to a routine's output.
                cursor = cursor.but(comments_unread=True)

        our_threads = {inbox.number, *inboxes, *pulls_to_read, *_draft_numbers(stored.ledger)}
        cursor = _with_comment_counts(cursor, items, our_threads)
        # An issue fetched on its own may be newer than changes that the list has yet to show.
        updates = [parse_time(item["updated_at"]) for item in items if "confirmed" not in item]
        cursor = cursor.but(
            since=max(filter(None, [cursor.since, *updates]), default=None),
            pulls=tuple(pulls[number] for number in sorted(pulls)),
        )
        if cursor.backlog_ends is None:
            cursor = cursor.but(backlog_ends=max((item["number"] for item in items), default=0))
        return IssuesRead(
            self.name,
            issues=issues,
            cursor=cursor,
            inbox_closed=inbox.closed,
            inboxes=tuple(inboxes),
            listed_pulls=listed_pulls,
            pulls_to_read=frozenset(pulls_to_read),
        )

    def _is_output(self, item: Json) -> bool:
        """Recognise a routine's output issue. Any bot counts, since a routine may use an App's token of its own."""
        return is_output_body(item.get("body")) and (
            is_bot(item.get("user")) or may_carry_markers(self.github, self.config, item)
        )

    def _open_pull(self, item: Json) -> OpenPull | None:
        author, updated_at = login(item.get("user")), parse_time(item["updated_at"])
        if not author or not updated_at or is_bot(item.get("user")) or LaneMarker.find(item.get("body")):
            return None
        repo = rf"(?:https://[\w.-]+/)?{re.escape(self.github.address.full_name)}"
        found = re.findall(r"(?<![\w/])#(\d+)", item["title"])
        found += re.findall(_WORKS_ON.format(repo=repo), item.get("body") or "")
        numbers = tuple(sorted({int(number) for number in found if len(number) < 12}))
        return OpenPull(number=item["number"], author=author, refers_to=numbers, updated_at=updated_at)


def _changed_since_cursor(item: Json, cursor: TrackerCursor) -> bool:
    updated_at = parse_time(item["updated_at"])
    return bool(updated_at and cursor.since and updated_at > cursor.since)


def _with_comment_counts(cursor: TrackerCursor, items: list[Json], ours: set[int | None]) -> TrackerCursor:
    """Note new comments on the inbox and on our drafts, open or closed, since commands also come there."""
    listed = {item["number"]: item.get("comments") or 0 for item in items if item["number"] in ours}
    grew = any(total != cursor.comment_counts.get(number, 0) for number, total in listed.items())
    counts = {number: total for number, total in (cursor.comment_counts | listed).items() if number in ours and total}
    started_by_comment = os.environ.get("GITHUB_EVENT_NAME") == "issue_comment"
    return cursor.but(comment_counts=counts, comments_unread=cursor.comments_unread or grew or started_by_comment)


def _draft_numbers(ledger: Ledger) -> frozenset[int]:
    return frozenset(finding.lane.pr for finding in ledger.live if finding.lane and finding.lane.pr)


def _lane_changed(ledger: Ledger, item: Json) -> bool:
    """Say whether a listed pull request of ours differs from the ledger, and so is worth a request."""
    lanes = [finding.lane for finding in ledger.findings if finding.lane]
    if lane := next((lane for lane in lanes if lane.pr == item["number"]), None):
        return lane.is_open is not (item["state"] == "open")
    marker = LaneMarker.find(item.get("body"))
    if marker is None or marker.closed_by_us or marker.change:
        return False
    owner = ledger.finding(marker.id)
    return owner is None or marker.episode > owner.episode or (marker.episode == owner.episode and owner.is_live)
