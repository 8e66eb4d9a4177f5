"""Our own pull requests: what people did with them, and what they say when the ledger does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from gateways.github import GitHub
from gateways.guard import Guard
from state.markers import LaneMarker
from state.markup import count
from triage.evidence import LanePull, Snapshot
from triage.sources.payloads import Json, is_bot, login, moment

_RECOVERY_PAGES = 3
"""Older vetoes are found by branch, before a lane is opened."""


@dataclass(frozen=True)
class LanePulls:
    github: GitHub
    guard: Guard
    name: str = "pulls"

    def read(self, snapshot: Snapshot) -> str:
        ledger = snapshot.ledger
        if not ledger.pulls_recovered:
            recent = self.github.pages("/pulls", state="all", sort="updated", direction="desc")
            for page in islice(recent, _RECOVERY_PAGES):
                for item in page:
                    self.absorb(snapshot, item)
        lanes = [finding.lane for finding in ledger.live if finding.lane]
        still_open = {lane.pr for lane in lanes if lane.pr and lane.pr_state == "open"}
        for number in sorted((still_open | snapshot.pulls_to_read) - snapshot.pulls.keys()):
            if found := _as_listed(snapshot, number) or self.github.find(f"/pulls/{number}"):
                self.absorb(snapshot, found)
            else:
                snapshot.missing_pulls.add(number)
        snapshot.ledger = ledger.but(pulls_recovered=True)
        return count(sum(pull.state == "open" for pull in snapshot.pulls.values()), "open draft")

    def absorb(self, snapshot: Snapshot, item: Json) -> None:
        if not is_from_lane(self.github, self.guard, item):
            return
        marker = LaneMarker.find(item.get("body")) or self._marker_from_ledger(snapshot, item)
        if marker is None:
            return
        merged = bool(item.get("merged_at") or item.get("merged"))
        closer = None
        if item["state"] == "closed" and not merged and not marker.closed_by_us:
            # Only the issue view of a pull request says who closed it.
            closer = (self.github.find(f"/issues/{item['number']}") or {}).get("closed_by")
        snapshot.pulls[item["number"]] = LanePull(
            number=item["number"],
            branch=item["head"]["ref"],
            head=item["head"]["sha"],
            marker=marker,
            state="merged" if merged else item["state"],
            opened_at=moment(item.get("created_at")),
            closed_at=moment(item.get("closed_at")),
            updated_at=moment(item.get("updated_at")),
            conflicts=item.get("mergeable") is False or item.get("mergeable_state") == "dirty",
            merged_as=item.get("merge_commit_sha") if merged else None,
            closed_by=login(closer),
            closed_by_bot=is_bot(closer),
        )

    def _marker_from_ledger(self, snapshot: Snapshot, item: Json) -> LaneMarker | None:
        """A person who rewrites a description removes the marker with it."""
        for finding in snapshot.ledger.live:
            if finding.lane and finding.lane.pr == item["number"]:
                return LaneMarker(id=finding.id, episode=finding.episode, head=finding.lane.head or "")
        name, _, episode = item["head"]["ref"].removeprefix(self.guard.lane_prefix).partition("-")
        return LaneMarker(id=name, episode=max(int(episode or 1), 1), head="") if len(name) <= 20 else None


@dataclass(frozen=True)
class PullsByBranch:
    """The last look before a lane opens, so that no lost ledger or crash leads to a second pull request."""

    pulls: LanePulls
    branches: Sequence[str]
    name: str = "pulls"

    def read(self, snapshot: Snapshot) -> str:
        for branch in self.branches:
            for item in pulls_from(self.pulls.github, branch):
                if item["number"] not in snapshot.pulls:
                    self.pulls.absorb(snapshot, item)
        return "looked for earlier drafts"


def _as_listed(snapshot: Snapshot, number: int) -> Json | None:
    """A patch's draft that has changed needs its two requests for reviews and CI.

    The issue list and git tell the rest, as long as the default branch has not moved and so cannot conflict.
    """
    item = snapshot.listed_pulls.get(number)
    finding = next((f for f in snapshot.ledger.findings if f.lane and f.lane.pr == number), None)
    if not item or not finding or not (lane := finding.lane) or not (result := finding.work.result):
        return None
    has_changed = lane.has_patch and lane.ci != "settled" and moment(item["updated_at"]) != lane.pr_updated_at
    stands = (snapshot.lane_heads.get(lane.branch), snapshot.default_head) == (lane.head, result.base)
    if not (has_changed and stands and item["state"] == lane.pr_state == "open"):
        return None
    here = {"full_name": "this repository"}
    return item | {"head": {"ref": lane.branch, "sha": lane.head, "repo": here}, "base": {"repo": here}}


def pulls_from(github: GitHub, branch: str) -> list[Json]:
    """Open or closed, oldest first."""
    items = github.items("/pulls", state="all", head=f"{github.address.owner}:{branch}")
    ours = [item for item in items if item["head"]["ref"] == branch and _is_same_repository(github, item)]
    return sorted(ours, key=lambda item: item["number"])


def is_from_lane(github: GitHub, guard: Guard, item: Json) -> bool:
    return guard.is_lane_branch(item["head"]["ref"]) and _is_same_repository(github, item)


def _is_same_repository(github: GitHub, item: Json) -> bool:
    # Compared with the base, not with our own spelling of the name, which a rename outdates.
    base = (item["base"].get("repo") or {}).get("full_name") or github.address.full_name
    return str((item["head"].get("repo") or {}).get("full_name")).lower() == base.lower()
