"""Read our own pull requests: what people did with them, and their markers, which can rebuild a lost ledger."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from gateways import clock
from gateways.github import GitHub, Json
from gateways.guard import Guard
from state.markers import LaneMarker
from state.markup import count
from state.models.finding import Finding
from state.models.ledger import Ledger
from triage.evidence import IssuesRead, LanePull, PullsRead
from triage.sources import until_failure
from triage.sources.payloads import is_bot, login, parse_time

_RECOVERY_PAGES = 3
"""Older vetoes are found by branch, before a lane is opened."""
_SECONDS_BEFORE_ASKING_AGAIN = (1, 2, 3)
"""GitHub starts to work out `mergeable` only when it is first asked after a push."""


@dataclass(frozen=True)
class OverlongPull(LanePull):
    """Proposes more than one commit. If its head is still ours, the default branch has lost the lane's base."""


@dataclass(frozen=True)
class LanePulls:
    github: GitHub
    guard: Guard
    lane_heads: Mapping[str, str]
    default_head: str | None
    name: str = "pulls"

    def read(self, ledger: Ledger, listed: IssuesRead | None) -> PullsRead:
        """Read the drafts that were open, and those that the issue list showed as changed."""
        finished, error = until_failure(self._open_or_changed(ledger, listed))
        pulls = {number: pull for number, pull in finished if pull}
        missing = frozenset(number for number, pull in finished if pull is None)
        detail = error or count(sum(pull.state == "open" for pull in pulls.values()), "open draft")
        return PullsRead(
            self.name, detail, "failed" if error else "ok", pulls=pulls, missing=missing, recovered=not error
        )

    def read_branches(self, ledger: Ledger, branches: Iterable[str], known: Collection[int]) -> PullsRead:
        """Look for drafts from these branches before a lane opens, so that no lost ledger or crash leads to two."""
        items = (item for branch in branches for item in pulls_from(self.github, branch) if item["number"] not in known)
        owners = _findings_by_pull(ledger)
        finished, error = until_failure(self._parse(item, owners) for item in items)
        pulls = {pull.number: pull for pull in finished if pull}
        drafts, other_error = until_failure(self._routine_drafts())
        error = error or other_error
        detail = error or "looked for earlier drafts"
        return PullsRead(self.name, detail, "failed" if error else "ok", pulls=pulls, routine_drafts=len(drafts))

    def _routine_drafts(self) -> Iterator[str]:
        if any(map(self.guard.is_routine_branch, self.lane_heads)):
            yield from filter(self.guard.is_routine_branch, open_drafts(self.github, self.guard))

    def _open_or_changed(self, ledger: Ledger, listed: IssuesRead | None) -> Iterator[tuple[int, LanePull | None]]:
        """Yield our pull requests by number, with None for one that was deleted."""
        owners = _findings_by_pull(ledger)
        lanes = [finding.lane for finding in owners.values() if finding.lane]
        lanes += [finding.unresolved.lane for finding in ledger.findings if finding.unresolved]
        unread = {lane.pr for lane in lanes if lane.pr and lane.pr_state == "open"}
        unread.update(listed.pulls_to_read if listed else ())
        if not ledger.pulls_recovered:
            recent = self.github.pages("/pulls", state="all", sort="updated", direction="desc")
            for page in islice(recent, _RECOVERY_PAGES):
                for pull in filter(None, (self._parse(item, owners) for item in page)):
                    unread.discard(pull.number)
                    yield pull.number, pull
        undecided = []
        for number in sorted(unread):
            as_listed = self._as_listed(listed.listed_pulls.get(number), owners.get(number)) if listed else None
            if not (item := as_listed or self.github.find(f"/pulls/{number}")):
                yield number, None
            elif found := self._parse(item, owners):
                yield found.number, found
                if self._may_hide_conflict(item, owners.get(number)):
                    undecided.append(number)
        yield from self._asked_again(undecided, owners)

    def _may_hide_conflict(self, item: Json, finding: Finding | None) -> bool:
        """Tell whether `mergeable` is still unknown for a patch of ours that the default branch has moved past."""
        if item.get("mergeable", True) is not None or item["state"] != "open" or not finding or not finding.lane:
            return False
        lane, work = finding.lane, finding.work
        has_moved = work.result is None or work.result.base != (self.default_head or item["base"]["sha"])
        return lane.has_patch and lane.head == item["head"]["sha"] and has_moved and work.revision is None

    def _asked_again(self, numbers: list[int], owners: Mapping[int, Finding]) -> Iterator[tuple[int, LanePull]]:
        """Yield the drafts whose `mergeable` comes in time. They share each wait."""
        for seconds in _SECONDS_BEFORE_ASKING_AGAIN:
            if not numbers:
                return
            clock.pause(seconds)
            items = [item for number in numbers if (item := self.github.find(f"/pulls/{number}"))]
            numbers = [item["number"] for item in items if self._may_hide_conflict(item, owners.get(item["number"]))]
            yield from ((pull.number, pull) for item in items if (pull := self._parse(item, owners)))

    def _parse(self, item: Json, owners: Mapping[int, Finding]) -> LanePull | None:
        """Return None for a pull request that is not ours."""
        if not self.guard.is_lane_branch(item["head"]["ref"]) or not _is_same_repository(self.github, item):
            return None
        marker = LaneMarker.find(item.get("body")) or self._rebuild_marker(item, owners.get(item["number"]))
        if marker is None:
            return None
        merged = bool(item.get("merged_at") or item.get("merged"))
        closer = None
        if item["state"] == "closed" and not merged and not marker.closed_by_us:
            # Only the issue view of a pull request says who closed it.
            closer = (self.github.find(f"/issues/{item['number']}") or {}).get("closed_by")
        is_overlong = (
            item.get("commits", 1) > 1 and item.get("draft", True) and item["base"]["ref"] == self.guard.default_branch
        )
        return (OverlongPull if is_overlong else LanePull)(
            number=item["number"],
            branch=item["head"]["ref"],
            head=item["head"]["sha"],
            marker=marker,
            state="merged" if merged else item["state"],
            opened_at=parse_time(item.get("created_at")),
            closed_at=parse_time(item.get("closed_at")),
            updated_at=parse_time(item.get("updated_at")),
            conflicts=item.get("mergeable") is False or item.get("mergeable_state") == "dirty",
            merged_as=item.get("merge_commit_sha") if merged else None,
            closed_by=login(closer),
            closed_by_bot=is_bot(closer),
        )

    def _rebuild_marker(self, item: Json, finding: Finding | None) -> LaneMarker | None:
        """Rebuild a marker from the ledger or the branch's name. A person who rewrites a description removes it."""
        if finding and finding.lane:
            return LaneMarker(id=finding.id, episode=finding.episode, head=finding.lane.head or "")
        name, _, episode = item["head"]["ref"].removeprefix(self.guard.lane_prefix).partition("-")
        return LaneMarker(id=name, episode=max(int(episode or 1), 1), head="") if len(name) <= 20 else None

    def _as_listed(self, item: Json | None, finding: Finding | None) -> Json | None:
        """Build a changed draft's payload from its entry in the issue list, or return None if it must be fetched.

        This saves a request for its reviews or its CI. It is safe while neither branch has moved: nothing can conflict.
        """
        if not item or not finding or not (lane := finding.lane) or not (result := finding.work.result):
            return None
        has_changed = lane.has_patch and lane.ci != "settled" and parse_time(item["updated_at"]) != lane.pr_updated_at
        unmoved = (self.lane_heads.get(lane.branch), self.default_head) == (lane.head, result.base)
        if not (has_changed and unmoved and item["state"] == lane.pr_state == "open"):
            return None
        here = {"full_name": "this repository"}
        return item | {"head": {"ref": lane.branch, "sha": lane.head, "repo": here}, "base": {"repo": here}}


def pulls_from(github: GitHub, branch: str) -> list[Json]:
    """List a branch's pull requests, open or closed, oldest first."""
    items = github.items("/pulls", state="all", head=f"{github.address.owner}:{branch}")
    ours = [item for item in items if item["head"]["ref"] == branch and _is_same_repository(github, item)]
    return sorted(ours, key=lambda item: item["number"])


def open_drafts(github: GitHub, guard: Guard) -> list[str]:
    """Name the branches of our open pull requests: triage's and the routines'."""
    items = (item for item in github.items("/pulls", state="open") if _is_same_repository(github, item))
    return [item["head"]["ref"] for item in items if guard.is_draft_branch(item["head"]["ref"])]


def first_pull_from(github: GitHub, branch: str) -> Json | None:
    return next(iter(pulls_from(github, branch)), None)


def _findings_by_pull(ledger: Ledger) -> dict[int, Finding]:
    return {finding.lane.pr: finding for finding in ledger.live if finding.lane and finding.lane.pr}


def _is_same_repository(github: GitHub, item: Json) -> bool:
    # Compared with the base, not with our own spelling of the name, which a rename outdates.
    base = (item["base"].get("repo") or {}).get("full_name") or github.address.full_name
    return str((item["head"].get("repo") or {}).get("full_name")).lower() == base.lower()
