"""Cuts lists into pages, and writes the Link header."""

import base64
import json
from urllib.parse import urlencode

from .errors import ApiError
from .payloads import id_of
from .routing import Reply

DEEPEST_NUMBERED_ITEM = 10_000


def _positive(request, name, default):
    value = request.query.get(name, "")
    return int(value) if value.isdecimal() and int(value) > 0 else default


def _window(request):
    return _positive(request, "page", 1), min(_positive(request, "per_page", 30), 100)


def _link_header(hub, request, relations):
    # GitHub's links name the repository by id, not by name.
    rest = request.path.split("/", 3 if request.path.startswith("/repositories/") else 4)[-1]
    url = f"{hub.url}/repositories/{id_of(hub.full_name)}/{rest}"
    links = [f'<{url}?{urlencode(request.query | query)}>; rel="{name}"' for name, query in relations.items()]
    return {"Link": ", ".join(links)} if links else {}


def numbered_page(hub, request, items, render, *, key=None, total=None):
    """With `key`, the list is wrapped in an object that also has `total_count`."""
    page, size = _window(request)
    last = -(-len(items) // size)
    relations = {}
    if page < last:
        relations |= {"next": {"page": page + 1}, "last": {"page": last}}
    if page > 1:
        relations |= {"prev": {"page": page - 1}, "first": {"page": 1}}
    shown = [render(item) for item in items[(page - 1) * size : page * size]]
    body = {"total_count": total or len(items), key: shown} if key else shown
    return Reply(200, body, _link_header(hub, request, relations))


def cursor_page(hub, request, items, render, *, position):
    """Orders by `position(item)`, a list of numbers. A cursor holds one, so it survives changes to the list."""
    page, size = _window(request)
    items = sorted(items, key=position)
    if "after" in request.query:
        try:
            after = json.loads(base64.b64decode(request.query["after"]))
        except ValueError:
            raise ApiError(422, "The cursor is not valid.") from None
        items = [item for item in items if position(item) > after]
    elif page * size >= DEEPEST_NUMBERED_ITEM:
        raise ApiError(422, "Pagination with the page parameter is not supported for large datasets.")
    else:
        items = items[(page - 1) * size :]
    relations = {}
    if len(items) > size:
        cursor = base64.b64encode(json.dumps(position(items[size - 1])).encode()).decode()
        relations["next"] = {"page": page + 1, "after": cursor}
    return Reply(200, [render(item) for item in items[:size]], _link_header(hub, request, relations))
