"""The JSON that every area shares: times, users and repositories."""

import zlib
from datetime import UTC, datetime

WEB = "https://github.com"
USER_LINKS = "followers following gists starred subscriptions organizations repos events received_events"
REPOSITORY_LINKS = """
    archive assignees blobs branches collaborators comments commits compare contents contributors deployments
    downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
    languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags
    teams trees
"""
REPOSITORY_COUNTS = "forks forks_count network_count size stargazers_count subscribers_count watchers watchers_count"
REPOSITORY_FLAGS_OFF = "archived disabled has_discussions has_downloads has_pages has_projects has_wiki"


def iso(when):
    return when and when.strftime("%Y-%m-%dT%H:%M:%SZ")


def id_of(name):
    return zlib.crc32(name.encode())


def ids(kind, number):
    return {"id": number, "node_id": f"{kind}_{number:x}"}


def api_url(hub, path=""):
    return f"{hub.url}/repos/{hub.full_name}{path}"


def web_url(hub, path=""):
    return f"{WEB}/{hub.full_name}{path}"


def user(hub, login):
    if login is None:
        return None
    url = f"{hub.url}/users/{login}"
    return {
        **ids("U", id_of(login)),
        **{f"{name}_url": f"{url}/{name}" for name in USER_LINKS.split()},
        "login": login,
        "type": "Bot" if login.endswith("[bot]") else "Organization" if login == hub.owner else "User",
        "url": url,
        "html_url": f"{WEB}/{login}",
        "avatar_url": f"{WEB}/{login}.png",
        "gravatar_id": "",
        "site_admin": False,
    }


def authorship(hub, login):
    """An association is no permission: someone listed with only `read` is a COLLABORATOR too."""
    association = "COLLABORATOR" if hub.is_collaborator(login) else "NONE"
    if hub.permissions.get(login) == "admin":
        association = "OWNER" if login == hub.owner else "MEMBER"
    return {"user": user(hub, login), "author_association": association}


def minimal_repository(hub, owner=None):
    owner, name = owner or hub.owner, hub.full_name.split("/")[1]
    url = f"{hub.url}/repos/{owner}/{name}"
    return {
        **ids("R", id_of(f"{owner}/{name}")),
        **{f"{link}_url": f"{url}/{link}" for link in REPOSITORY_LINKS.split()},
        "name": name,
        "full_name": f"{owner}/{name}",
        "owner": user(hub, owner),
        "private": hub.is_private,
        "fork": owner != hub.owner,
        "description": None,
        "url": url,
        "html_url": f"{WEB}/{owner}/{name}",
    }


def repository(hub, open_issues, owner=None):
    minimal = minimal_repository(hub, owner)
    return {
        **minimal,
        **dict.fromkeys(REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(REPOSITORY_FLAGS_OFF.split(), False),
        **dict.fromkeys(["homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], "2020-01-01T00:00:00Z"),
        **dict.fromkeys(["open_issues", "open_issues_count"], open_issues),
        "default_branch": hub.default_branch,
        "has_issues": hub.has_issues,
        "clone_url": f"{minimal['html_url']}.git",
        "git_url": f"git://github.com/{minimal['full_name']}.git",
        "ssh_url": f"git@github.com:{minimal['full_name']}.git",
        "svn_url": minimal["html_url"],
    }


def open_count(hub):
    return sum(item.state == "open" for items in (hub.issues, hub.pulls) for item in items.values())


def commit(hub, sha):
    def located(kind, sha):
        return {"sha": sha, "url": api_url(hub, f"/{kind}/{sha}")}

    about = hub.repo.describe(sha)
    person = {"name": about["name"], "date": iso(datetime.fromtimestamp(int(about["time"]), UTC))}
    inner = {"message": about["message"], "author": person, "committer": person, "comment_count": 0}
    return {
        **located("commits", sha),
        **dict.fromkeys(["author", "committer"], user(hub, about["name"])),
        "node_id": f"C_{sha}",
        "html_url": web_url(hub, f"/commit/{sha}"),
        "comments_url": api_url(hub, f"/commits/{sha}/comments"),
        "commit": {**inner, "url": located("git/commits", sha)["url"], "tree": located("git/trees", about["tree"])},
        "parents": [located("commits", parent) for parent in hub.repo.git("rev-parse", f"{sha}^@").split()],
    }


def release(hub, release):
    url = api_url(hub, f"/releases/{id_of(release.tag)}")
    return {
        **ids("RE", id_of(release.tag)),
        **{f"{name}_url": f"{url}/{name}" for name in ("assets", "upload", "tarball", "zipball")},
        "url": url,
        "html_url": web_url(hub, f"/releases/tag/{release.tag}"),
        "tag_name": release.tag,
        "target_commitish": hub.default_branch,
        "name": None,
        "body": release.body or None,
        "draft": release.published_at is None,
        "prerelease": release.prerelease,
        "created_at": "2020-01-01T00:00:00Z",  # The date of its commit, not its own.
        "published_at": iso(release.published_at),
        "author": user(hub, "maintainer"),
        "assets": [],
    }
