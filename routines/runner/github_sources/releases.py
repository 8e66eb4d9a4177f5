"""Releases that were published or edited since the source's first run, oldest first.

GitHub cannot list them by change, so the checkpoint stays, and the handled ids say what is new.
"""

from gateways.github import GitHub, Json
from routines.runner.github_sources.batch import Batch, version_of
from routines.runner.inputs import Item
from triage.sources.payloads import body_text, login, timestamp


def read_releases(batch: Batch, github: GitHub) -> None:
    published = (listed for listed in github.items("/releases") if listed.get("published_at") and not listed["draft"])
    since = timestamp(batch.since)
    recent = [listed for listed in published if max(listed["published_at"], listed.get("updated_at") or "") >= since]
    for item in map(_item, sorted(recent, key=lambda listed: (listed["published_at"], listed["id"]))):
        if batch.wants(item["state"]) and not batch.offer(item, version_of(item["title"], item["body"], item["state"])):
            return


def _item(listed: Json) -> Item:
    return {
        "id": f"release-{listed['tag_name']}",
        "kind": "release",
        "tag": listed["tag_name"],
        "title": listed.get("name") or listed["tag_name"],
        "body": body_text(listed.get("body") or ""),
        "author": login(listed.get("author")),
        "state": "prerelease" if listed["prerelease"] else "released",
        "url": listed["html_url"],
        "created_at": listed["published_at"],
        "stranger": False,
    }
