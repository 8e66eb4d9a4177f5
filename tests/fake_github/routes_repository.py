"""The repository, its people and its branches."""

from . import payloads
from .errors import ApiError
from .records import BOT
from .routing import Reply, route


@route("GET", "/user", under="")
def get_user(hub, request):
    raise ApiError(403, "Resource not accessible by integration")


@route("GET", "")
def get_repository(hub, request):
    return Reply(200, payloads.repository(hub, payloads.open_count(hub)))


@route("GET", "/collaborators/{username}/permission")
def get_permission(hub, request, login):
    permission = hub.permissions.get(login, "read")
    role = {"role_name": "" if permission == "none" else permission}
    return Reply(200, {"permission": permission, **role, "user": payloads.user(hub, login) | role})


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

    def located(kind, sha):
        return {"sha": sha, "url": payloads.api_url(hub, f"/{kind}/{sha}")}

    person = {"name": BOT, "date": payloads.iso(hub.now)}
    commit = {"message": message, "author": person, "committer": person, "comment_count": 0}
    body = {
        **located("commits", sha),
        **dict.fromkeys(["author", "committer"], payloads.user(hub, BOT)),
        "node_id": f"C_{sha}",
        "html_url": payloads.web_url(hub, f"/commit/{sha}"),
        "comments_url": payloads.api_url(hub, f"/commits/{sha}/comments"),
        "commit": {**commit, "url": located("git/commits", sha)["url"], "tree": located("git/trees", tree)},
        "parents": [located("commits", parent) for parent in parents],
    }
    return Reply(201, body)
