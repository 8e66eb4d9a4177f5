"""The JSON of issues, pull requests and what hangs on them."""

from .payloads import api_url, authorship, id_of, ids, iso, open_count, repository, user, web_url
from .records import Pull

OTHER_REACTIONS = ("-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def label(hub, name):
    return {
        **ids("LA", id_of(name)),
        "name": name,
        "url": api_url(hub, f"/labels/{name}"),
        "description": "",
        "color": "ededed",
        "default": False,
        "archived_at": None,
        "archived_by": None,
    }


def _page(hub, item):
    return web_url(hub, f"/{'pull' if isinstance(item, Pull) else 'issues'}/{item.number}")


def _shared(hub, item):
    assignees = [user(hub, login) for login in item.assignees]
    return {
        **authorship(hub, item.author),
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": item.state,
        "locked": False,
        "labels": [label(hub, name) for name in item.labels],
        "assignee": assignees[0] if assignees else None,
        "assignees": assignees,
        "milestone": None,
        "html_url": _page(hub, item),
        "comments_url": api_url(hub, f"/issues/{item.number}/comments"),
        "created_at": iso(item.created_at),
        "updated_at": iso(item.updated_at),
        "closed_at": iso(item.closed_at),
    }


def _pull_facts(hub, pull):
    return {
        "url": api_url(hub, f"/pulls/{pull.number}"),
        "html_url": _page(hub, pull),
        "diff_url": f"{_page(hub, pull)}.diff",
        "patch_url": f"{_page(hub, pull)}.patch",
        "merged_at": iso(pull.closed_at) if pull.merged else None,
    }


def issue(hub, item):
    url = api_url(hub, f"/issues/{item.number}")
    reactions = {"total_count": item.reactions, "+1": item.reactions, **dict.fromkeys(OTHER_REACTIONS, 0)}
    payload = {
        **ids("I", 3_000_000_000 + item.number),
        **_shared(hub, item),
        "url": url,
        "repository_url": api_url(hub),
        "labels_url": url + "/labels{/name}",
        "events_url": f"{url}/events",
        "comments": len(item.comments),
        "state_reason": item.state_reason,
        "closed_by": user(hub, item.closed_by),
        "reactions": {"url": f"{url}/reactions", **reactions},
        "type": item.type and {**ids("IT", id_of(item.type)), "name": item.type, "description": None},
    }
    if isinstance(item, Pull):
        payload |= {"draft": item.draft, "pull_request": _pull_facts(hub, item)}
    return payload


def comment(hub, item, comment):
    return {
        **ids("IC", comment.id),
        **authorship(hub, comment.author),
        "body": comment.body,
        "url": api_url(hub, f"/issues/comments/{comment.id}"),
        "html_url": f"{_page(hub, item)}#issuecomment-{comment.id}",
        "issue_url": api_url(hub, f"/issues/{item.number}"),
        "created_at": iso(comment.created_at),
        "updated_at": iso(comment.updated_at),
    }


def _branch(hub, owner, ref, sha):
    repo = repository(hub, open_count(hub) if owner == hub.owner else 0, owner)
    return {"label": f"{owner}:{ref}", "ref": ref, "sha": sha, "user": user(hub, owner), "repo": repo}


def listed_pull(hub, pull):
    """Lists leave out `merged` and `mergeable`."""
    links = {
        "issue": api_url(hub, f"/issues/{pull.number}"),
        "comments": api_url(hub, f"/issues/{pull.number}/comments"),
        "commits": api_url(hub, f"/pulls/{pull.number}/commits"),
        "review_comments": api_url(hub, f"/pulls/{pull.number}/comments"),
        "review_comment": api_url(hub, "/pulls/comments{/number}"),
        "statuses": api_url(hub, f"/statuses/{pull.head_sha}"),
    }
    own_links = {"self": api_url(hub, f"/pulls/{pull.number}"), "html": _page(hub, pull)}
    return {
        **ids("PR", 2_000_000_000 + pull.number),
        **_shared(hub, pull),
        **_pull_facts(hub, pull),
        **{f"{name}_url": url for name, url in links.items()},
        "_links": {name: {"href": url} for name, url in (links | own_links).items()},
        "head": _branch(hub, hub.head_owner(pull), pull.head, pull.head_sha),
        "base": _branch(hub, hub.owner, pull.base, pull.base_sha),
        "draft": pull.draft,
        "merge_commit_sha": pull.merge_commit_sha,
        "auto_merge": None,
        "requested_reviewers": [user(hub, login) for login in pull.reviewers],
        "requested_teams": [],
    }


def full_pull(hub, pull):
    mergeable = hub.mergeable(pull)
    changes = hub.repo.changes(pull.base_sha, pull.head_sha)
    return {
        **listed_pull(hub, pull),
        "merged": pull.merged,
        "merged_by": user(hub, pull.closed_by) if pull.merged else None,
        "mergeable": mergeable,
        "mergeable_state": {None: "unknown", True: "clean", False: "dirty"}[mergeable],
        "maintainer_can_modify": False,
        "comments": len(pull.comments),
        "review_comments": 0,
        "commits": len(hub.repo.messages(pull.base_sha, pull.head_sha)),
        "additions": sum(added for added, _ in changes),
        "deletions": sum(deleted for _, deleted in changes),
        "changed_files": len(changes),
    }


def review(hub, pull, review):
    page, pull_url = f"{_page(hub, pull)}#pullrequestreview-{review.id}", api_url(hub, f"/pulls/{pull.number}")
    return {
        **ids("PRR", review.id),
        **authorship(hub, review.author),
        "state": review.state,
        "body": review.body,
        "commit_id": review.commit_id,
        "submitted_at": iso(review.submitted_at),
        "html_url": page,
        "pull_request_url": pull_url,
        "_links": {"html": {"href": page}, "pull_request": {"href": pull_url}},
    }


def line_comment(hub, pull, parent, path, line, text):
    about, when = review(hub, pull, parent), iso(parent.submitted_at)
    url = api_url(hub, f"/pulls/comments/{parent.id}")
    return {
        **{key: value for key, value in about.items() if key not in ("state", "submitted_at")},
        "url": url,
        "pull_request_review_id": parent.id,
        "original_commit_id": parent.commit_id,
        "diff_hunk": f"@@ -{line} +{line} @@",
        "path": path,
        "line": line,
        "body": text,
        "created_at": when,
        "updated_at": when,
        "_links": about["_links"] | {"self": {"href": url}},
    }
