"""The repository, its people and its branches."""

from . import payloads
from .errors import ApiError
from .paging import numbered_page
from .records import BOT
from .routing import Reply, route


@route("GET", "/user", under="")
def get_user(hub, request):
    raise ApiError(403, "Resource not accessible by integration")


@route("GET", "")
def get_repository(hub, request):
    role = hub.token_role
    permissions = {"admin": role == "admin", "push": role in ("admin", "write"), "pull": role is not None}
    return Reply(200, payloads.repository(hub, payloads.open_count(hub)) | {"permissions": permissions})


@route("GET", "/collaborators/{username}/permission")
def get_permission(hub, request, login):
    permission = hub.permissions.get(login, "read")
    role = {"role_name": "" if permission == "none" else permission}
    return Reply(200, {"permission": permission, **role, "user": payloads.user(hub, login) | role})


@route("GET", "/releases")
def list_releases(hub, request):
    return numbered_page(hub, request, hub.releases[::-1], lambda release: payloads.release(hub, release))


@route("POST", "/merges")
def merge_branches(hub, request):
    request.require("base", "head")
    base, head = request.body["base"], request.body["head"]
    parents = base_sha, head_sha = hub.repo.branches().get(base), hub.repo.resolve(head)
    if None in parents:
        raise ApiError(404, "Base does not exist" if base_sha is None else "Head does not exist")
    if hub.repo.contains(base_sha, head_sha):
        return Reply(204)
    tree = hub.repo.merged_tree(base_sha, head_sha)
    if tree is None:
        raise ApiError(409, "Merge conflict")
    message = request.body.get("commit_message") or f"Merge {head} into {base}"
    sha = hub.repo.commit(tree, parents, message, BOT, hub.stamp())
    hub.repo.git("update-ref", f"refs/heads/{base}", sha, base_sha)
    hub.notice_pushes(BOT)
    return Reply(201, payloads.commit(hub, sha))
