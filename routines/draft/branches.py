"""Read a routine's branches and pull requests from GitHub. They hold all that is needed after the state is lost."""

from itertools import count

from gateways.git import AUTHOR_EMAIL
from gateways.github import Json
from gateways.hosting import Hosting
from lanes.core.commits import fetch_our_commit, read_our_commit
from routines.draft.changes import change_id
from routines.draft.decide import RoutineBranch, RoutinePull
from state.markers import LaneMarker
from triage.sources.payloads import parse_time
from triage.sources.pulls import pulls_from

_MOST_COMMITS = 30


def read_branches(hosting: Hosting, name: str) -> list[RoutineBranch]:
    """Read `name`, `name.2` and so on, up to the first that never had a pull request."""
    branches: list[RoutineBranch] = []
    refs = hosting.remote.refs(f"refs/heads/{name}", f"refs/heads/{name}.*")
    for number in count(1):
        branch = name if number == 1 else f"{name}.{number}"
        pulls, head = tuple(_pull(hosting, item) for item in pulls_from(hosting.github, branch)), refs.branch(branch)
        branches.append(RoutineBranch(branch, head, bool(head and not fetch_our_commit(hosting, head)), pulls))
        if not pulls:
            break
    return branches


def is_our_draft(hosting: Hosting, item: Json) -> bool:
    return bool(item["state"] == "open" and item.get("draft") and item["base"]["ref"] == hosting.guard.default_branch)


def _pull(hosting: Hosting, item: Json) -> RoutinePull:
    number, url, merged_at = item["number"], item["html_url"], parse_time(item.get("merged_at"))
    marker, head = LaneMarker.find(item.get("body")), item["head"]["sha"]
    change = marker.change if marker else None
    if item["state"] == "open":
        return RoutinePull(number, url, "open", change, is_draft=is_our_draft(hosting, item))
    # The marker is gone if a person rewrote the description, and is old if a run died just after its push.
    if not (merged_at or (marker and marker.head == head)):
        change = _change_under(hosting, head) or change
    return RoutinePull(number, url, "merged" if merged_at else "closed", change, merged_at=merged_at)


def _change_under(hosting: Hosting, head: str) -> str | None:
    """Find our commit at a head, or under the commits that people added, and return its change."""
    git = hosting.remote.repository.git
    hosting.remote.deepen(head, _MOST_COMMITS)
    commits = git.run("log", "--first-parent", f"--max-count={_MOST_COMMITS}", "--format=%H %ce", head).text
    ours = next((line.split()[0] for line in commits.splitlines() if line.endswith(f" {AUTHOR_EMAIL}")), None)
    if ours is None or (commit := read_our_commit(git, ours)) is None:
        return None
    hosting.remote.fetch(commit.base)
    return change_id(git, commit.base, commit.id)
