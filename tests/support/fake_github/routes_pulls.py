"""Pull requests, reviews and merging."""

from . import payloads_issues as payloads
from .errors import ApiError, invalid, not_found
from .paging import numbered_page
from .payloads import user
from .records import BOT
from .routes_issues import ORDERS, update
from .routing import Reply, route

REVIEW_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def _find(hub, number):
    if number not in hub.pulls:
        raise not_found()
    return hub.pulls[number]


@route("GET", "/pulls")
def list_pulls(hub, request):
    state, sort = request.choice("state", "open", "closed", "all"), request.choice("sort", "created", "updated")
    direction = request.choice("direction", *(("desc", "asc") if sort == "created" else ("asc", "desc")))
    # A head without its owner filters nothing.
    owner, has_owner, branch = request.query.get("head", "").partition(":")
    pulls = [
        pull
        for pull in hub.pulls.values()
        if state in ("all", pull.state)
        and request.query.get("base", pull.base) == pull.base
        and (not has_owner or (owner.lower(), branch) == (hub.head_owner(pull).lower(), pull.head))
    ]
    pulls.sort(key=lambda pull: (ORDERS[sort](pull), pull.number), reverse=direction == "desc")
    return numbered_page(hub, request, pulls, lambda pull: payloads.listed_pull(hub, pull))


@route("POST", "/pulls")
def create_pull(hub, request):
    request.require("base", "head")
    if not hub.actions_may_open_pulls:
        raise ApiError(403, "GitHub Actions is not permitted to create or approve pull requests.")
    body = request.body
    owner, _, head = body["head"].rpartition(":")
    if owner.lower() not in ("", hub.owner.lower()):
        raise invalid("PullRequest", code="invalid", field="head")
    draft = body.get("draft", False)
    pull = hub.add_pull(head, body.get("title"), body.get("body", ""), author=BOT, base=body["base"], draft=draft)
    return Reply(201, payloads.full_pull(hub, pull))


@route("GET", "/pulls/{pull_number}")
def get_pull(hub, request, number):
    return Reply(200, payloads.full_pull(hub, _find(hub, number)))


@route("PATCH", "/pulls/{pull_number}")
def update_pull(hub, request, number):
    pull, body = _find(hub, number), request.body or {}
    fields = {name: body[name] for name in ("title", "body", "base") if name in body}  # REST cannot toggle `draft`.
    if "base" in fields:
        fields["base_sha"] = hub.repo.branches().get(fields["base"])
        if fields["base_sha"] is None:
            raise invalid("PullRequest", code="invalid", field="base")
    update(hub, number, fields, body.get("state"))
    return Reply(200, payloads.full_pull(hub, pull))


@route("GET", "/pulls/{pull_number}/requested_reviewers")
def list_reviewers(hub, request, number):
    return Reply(200, {"users": [user(hub, login) for login in _find(hub, number).reviewers], "teams": []})


@route("POST", "/pulls/{pull_number}/requested_reviewers")
def request_reviewers(hub, request, number):
    pull, body = _find(hub, number), request.body or {}
    logins = body.get("reviewers", [])
    if pull.author in logins:
        raise ApiError(422, "Review cannot be requested from pull request author.")
    if body.get("team_reviewers") or not all(map(hub.is_collaborator, logins)):  # This repository has no teams.
        raise ApiError(
            422,
            "Reviews may only be requested from collaborators. One or more of the users or teams you specified "
            f"is not a collaborator of the {hub.full_name} repository.",
        )
    hub.edit(number, reviewers=list(dict.fromkeys([*pull.reviewers, *logins])))
    return Reply(201, payloads.listed_pull(hub, pull))


@route("GET", "/pulls/{pull_number}/reviews")
def list_reviews(hub, request, number):
    pull = _find(hub, number)
    return numbered_page(hub, request, pull.reviews, lambda review: payloads.review(hub, pull, review))


@route("GET", "/pulls/{pull_number}/comments")
def list_line_comments(hub, request, number):
    pull = _find(hub, number)
    remarks = [(review, *remark) for review in pull.reviews for remark in review.remarks]
    return numbered_page(hub, request, remarks, lambda remark: payloads.line_comment(hub, pull, *remark))


@route("POST", "/pulls/{pull_number}/reviews")
def create_review(hub, request, number):
    pull, body = _find(hub, number), request.body or {}
    state = REVIEW_STATES.get(body.get("event"), "PENDING")
    if state == "APPROVED" and not hub.actions_may_open_pulls:
        raise ApiError(422, "GitHub Actions is not permitted to approve pull requests.")
    if state in ("APPROVED", "CHANGES_REQUESTED") and pull.author == BOT:
        verb = "approve" if state == "APPROVED" else "request changes on"
        raise ApiError(422, f"Can not {verb} your own pull request")
    return Reply(200, payloads.review(hub, pull, hub.review(number, state, body.get("body", ""), BOT)))


@route("PUT", "/pulls/{pull_number}/merge")
def merge_pull(hub, request, number):
    pull, body = _find(hub, number), request.body or {}
    if pull.draft:
        raise ApiError(405, "Pull Request is still a draft")
    if body.get("merge_method") == "rebase":
        raise ApiError(405, "Rebase merges are not allowed on this repository.")
    if body.get("sha", pull.head_sha) != pull.head_sha:
        raise ApiError(409, "Head branch was modified. Review and try the merge again.")
    sha = hub.merge(number, BOT, delete_branch=False, squash=body.get("merge_method") == "squash")
    return Reply(200, {"sha": sha, "merged": True, "message": "Pull Request successfully merged"})
