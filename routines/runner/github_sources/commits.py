"""Commits that reached the default branch since the checkpoint, oldest first.

They are found by ancestry. By date, a merge of last month's work would be missed.
"""

from collections.abc import Iterable

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from routines.runner.github_sources.batch import Batch
from routines.runner.inputs import Item
from triage.sources.payloads import body_text, login, timestamp

_LONGEST_MESSAGE = 2000


def read_commits(batch: Batch, github: GitHub, branch: str) -> None:
    head = _newest(github, sha=branch)
    if head == batch.commit:
        return
    try:
        is_whole = bool(batch.commit) and _offer_all(batch, _after(github, batch.commit, head))
    except GitHubError as error:
        if not error.is_missing:
            raise
        batch.commit = ""
    if not batch.commit:
        # The first run, or a rewritten history has lost the last commit. The checkpoint's time stands in.
        batch.commit = _newest(github, sha=head, until=timestamp(batch.since))
        is_whole = _offer_all(batch, _after(github, batch.commit, head))
    # Until then the checkpoint stays, and the handled ids say how far it came.
    if is_whole:
        batch.commit, batch.since = head, batch.now


def _newest(github: GitHub, **query: str) -> str:
    return next((str(commit["sha"]) for commit in github.get("/commits", per_page=1, **query)), "")


def _after(github: GitHub, base: str, head: str) -> Iterable[Json]:
    if base:
        return github.items(f"/compare/{base}...{head}", "commits")
    return reversed(list(github.items("/commits", sha=head)))


def _offer_all(batch: Batch, commits: Iterable[Json]) -> bool:
    return all(batch.offer(_item(commit)) for commit in commits)


def _item(listed: Json) -> Item:
    commit = listed["commit"]
    title, _, body = body_text(commit["message"], _LONGEST_MESSAGE).partition("\n")
    return {
        "id": f"commit-{listed['sha'][:12]}",
        "kind": "commit",
        "sha": listed["sha"],
        "title": title,
        "body": body.strip(),
        "author": login(listed.get("author")) or (commit.get("author") or {}).get("name"),
        "is_merge": len(listed["parents"]) > 1,
        "url": listed["html_url"],
        "created_at": (commit.get("committer") or {}).get("date"),
        # A writer put it on the branch, where any agent can read it.
        "stranger": False,
    }
