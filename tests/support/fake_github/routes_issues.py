"""Issues, comments and labels. As on GitHub, these routes reach pull requests too."""

from . import payloads_issues as payloads
from .errors import ApiError, check_text, invalid
from .paging import cursor_page, numbered_page
from .records import BOT, Pull
from .routing import Reply, route

ORDERS = {
    "created": lambda item: item.created_at.timestamp(),
    "updated": lambda item: item.updated_at.timestamp(),
    "comments": lambda item: len(item.comments),
}


def _visible(hub):
    return [*(hub.issues.values() if hub.has_issues else ()), *hub.pulls.values()]


def _require_issues(hub):
    if not hub.has_issues:
        raise ApiError(410, "Issues has been disabled in this repository.")


def _find(hub, number):
    item = hub.find(number)
    if not isinstance(item, Pull):
        _require_issues(hub)
    return item


def _label_names(labels):
    return list(dict.fromkeys(label if isinstance(label, str) else label["name"] for label in labels))


def _fields(hub, body):
    fields = {name: body[name] for name in ("title", "body", "type") if name in body}
    if "labels" in body:
        fields["labels"] = _label_names(body["labels"])
    if "assignees" in body:
        fields["assignees"] = body["assignees"]
        for login in body["assignees"]:
            if not hub.is_collaborator(login):
                raise invalid("Issue", code="invalid", field="assignees", value=login)
    return fields


def update(hub, number, fields, state, reason=None):
    """All or nothing: a refused text or state leaves the other unchanged."""
    check_text("Issue", **{name: fields[name] for name in ("title", "body") if name in fields})
    if state == "closed":
        hub.close(number, BOT, reason or "completed")
    elif state == "open":
        hub.reopen(number)
    elif state is not None:
        raise invalid("Issue", code="invalid", field="state")
    return hub.edit(number, **fields)


@route("GET", "/issues")
def list_issues(hub, request):
    request.unsupported("assignee", "issue_field_values", "mentioned", "milestone", "type")
    state, since = request.choice("state", "open", "closed", "all"), request.since()
    order = ORDERS[request.choice("sort", *ORDERS)]
    sign = -1 if request.choice("direction", "desc", "asc") == "desc" else 1
    labels = {name.strip().lower() for name in request.query.get("labels", "").split(",") if name}
    creator = request.query.get("creator", "").lower()
    items = [
        item
        for item in _visible(hub)
        if state in ("all", item.state)
        and item.updated_at >= since
        and creator in ("", item.author.lower())
        and (not labels or labels <= {name.lower() for name in item.labels})
    ]
    return cursor_page(
        hub,
        request,
        items,
        lambda item: payloads.issue(hub, item),
        position=lambda item: [sign * order(item), sign * item.number],
    )


@route("POST", "/issues")
def create_issue(hub, request):
    _require_issues(hub)
    request.require("title")
    return Reply(201, payloads.issue(hub, hub.add_issue(author=request.author, **_fields(hub, request.body))))


@route("GET", "/issues/{issue_number}")
def get_issue(hub, request, number):
    return Reply(200, payloads.issue(hub, _find(hub, number)))


@route("PATCH", "/issues/{issue_number}")
def update_issue(hub, request, number):
    _find(hub, number)
    body = request.body or {}
    item = update(hub, number, _fields(hub, body), body.get("state"), body.get("state_reason"))
    return Reply(200, payloads.issue(hub, item))


@route("GET", "/issues/{issue_number}/comments")
def list_comments(hub, request, number):
    item, since = _find(hub, number), request.since()
    comments = [comment for comment in item.comments if comment.updated_at >= since]
    return numbered_page(hub, request, comments, lambda comment: payloads.comment(hub, item, comment))


@route("POST", "/issues/{issue_number}/comments")
def create_comment(hub, request, number):
    item = _find(hub, number)
    request.require("body")
    return Reply(201, payloads.comment(hub, item, hub.comment(number, request.body["body"], request.author)))


@route("GET", "/issues/comments")
def list_all_comments(hub, request):
    since, order = request.since(), ORDERS[request.choice("sort", "created", "updated")]
    pairs = [(item, comment) for item in _visible(hub) for comment in item.comments if comment.updated_at >= since]
    descending = "sort" in request.query and request.choice("direction", "desc", "asc") == "desc"
    pairs.sort(key=lambda pair: (order(pair[1]), pair[1].id), reverse=descending)
    return numbered_page(hub, request, pairs, lambda pair: payloads.comment(hub, *pair))


@route("POST", "/issues/{issue_number}/labels")
def add_labels(hub, request, number):
    item = _find(hub, number)
    if not isinstance(request.body, list):
        request.require("labels")
    added = request.body if isinstance(request.body, list) else request.body["labels"]
    hub.edit(number, labels=_label_names([*item.labels, *added]))
    return Reply(200, [payloads.label(hub, name) for name in item.labels])
