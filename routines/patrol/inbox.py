"""The one inbox issue: found by its marker, edited in place, and left closed once a person closes it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from gateways.github import Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from lanes.publish.notices import notify_once
from routines.core.marked_issue import find_or_create
from routines.patrol import inbox_text, news_text
from state.config.project import Config
from state.markers import is_inbox_body
from state.models.base import short_digest
from state.models.ledger import Inbox, Ledger
from triage.plan.notify import earliest_times, notices, unannounced
from triage.sources.payloads import is_bot
from triage.sources.people import may_carry_markers

log = logging.getLogger(__name__)

LABEL = "dawnpatrol"
_SURPLUS = "Another run made this inbox at the same moment as #{number}, which is the one in use."


@dataclass(frozen=True)
class InboxUpdate:
    hosting: Hosting
    config: Config
    ledger: Ledger
    troubles: Sequence[str]
    listed: Sequence[int]
    """Open inboxes, other than the known one, that the issue list showed."""
    may_comment: bool = True
    """False once this run has commented. What is new since then waits for the next run."""

    @property
    def news(self) -> dict[str, str]:
        """The lines of the comment that is due, by their keys."""
        if not (self.may_comment and self.config.inbox) or self.ledger.inbox.closed:
            return {}
        return news_text.news(self.hosting, unannounced(self.ledger, self.config))

    @property
    def is_due(self) -> bool:
        inbox = self.ledger.inbox
        if not self.config.inbox or inbox.closed:
            return False
        if inbox.number is None and not self.listed and not self.ledger.live:
            return False
        return bool(self.listed) or inbox.body_digest != short_digest(self._body()) or bool(inbox.number and self.news)

    def carry_out(self) -> Ledger:
        ledger, body = self.ledger, self._body()
        try:
            item, is_new = self._oldest_inbox(body)
        except GitHubError as error:
            if error.status != 410:
                raise
            log.info("Issues are disabled, so there is no inbox")
            return ledger.but(inbox=Inbox(body_digest=short_digest(body)))
        number = item["number"]
        if item["state"] != "open":
            return ledger.but(inbox=ledger.inbox.but(number=number, closed=True))
        if (item.get("body") or "").strip() != body.strip():
            self.hosting.github.write(self.hosting.guard, "PATCH", f"/issues/{number}", {"body": body})
        # A new issue notifies by itself.
        if (news := self.news) and not (is_new and self.config.handover == "confirmed"):
            earliest = earliest_times(ledger, self.config)
            notify_once(self.hosting, number, news, "New since the last run:", earliest=earliest)
        announced = tuple(n.key for n in notices(ledger, self.config)) if self.may_comment else ledger.inbox.announced
        return ledger.but(inbox=Inbox(number=number, body_digest=short_digest(body), announced=announced))

    def _body(self) -> str:
        return inbox_text.body(self.hosting, self.config, self.ledger, self.troubles)

    def _oldest_inbox(self, body: str) -> tuple[Json, bool]:
        """Return the oldest inbox, and whether there was none until now. Any others are closed."""
        request = {"title": inbox_text.TITLE, "body": body, "labels": [LABEL]}
        known = [self.ledger.inbox.number, *self.listed]
        found, is_new = find_or_create(self.hosting, request, lambda: self._search(body), known)
        if is_new:
            # A racing run may have made one too.
            found += self._search(body, closed_too=False)
        by_age = sorted({item["number"]: item for item in found}.values(), key=lambda item: item["number"])
        for surplus in by_age[1:]:
            if surplus["state"] == "open":
                closing = {"state": "closed", "state_reason": "not_planned", "body": _SURPLUS.format(**by_age[0])}
                self.hosting.github.write(self.hosting.guard, "PATCH", f"/issues/{surplus['number']}", closing)
        return by_age[0], is_new

    def _search(self, body: str, *, closed_too: bool = True) -> list[Json]:
        """Search by label for an inbox of any age, and among the newest issues for one that has no label."""
        github = self.hosting.github
        items = next(github.pages("/issues", state="all", sort="created", direction="desc"))
        if closed_too:
            items += next(github.pages("/issues", state="all", labels=LABEL, sort="created", direction="asc"))
        marked = (item for item in items if "pull_request" not in item and is_inbox_body(item.get("body")))
        # An App's login is unknown to us, but its copy of what we just sent is proof enough.
        return [
            item
            for item in marked
            if (is_bot(item.get("user")) and item["body"].strip() == body.strip())
            or may_carry_markers(github, self.config, item)
        ]
