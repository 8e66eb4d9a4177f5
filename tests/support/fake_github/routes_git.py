"""Refs, trees and files, for a client that has no clone."""

from base64 import encodebytes

from . import payloads
from .errors import not_found
from .paging import numbered_page
from .routing import Reply, route


def _entries(hub, *args):
    listing = hub.repo.git("ls-tree", "-z", "--long", *args, may_fail=True)
    if listing is None:
        raise not_found()
    for about, _, path in (line.partition("\t") for line in listing.split("\0") if line):
        mode, kind, sha, size = about.split()
        entry = {
            "path": path,
            "mode": mode,
            "type": kind,
            "sha": sha,
            "url": payloads.api_url(hub, f"/git/{kind}s/{sha}"),
        }
        yield entry | ({"size": int(size)} if kind == "blob" else {})


def _content(hub, sha):
    content = hub.repo.blob(sha)
    return {"sha": sha, "size": len(content), "encoding": "base64", "content": encodebytes(content).decode()}


@route("GET", "/git/matching-refs/{ref}")
def list_matching_refs(hub, request, start):
    lines = hub.repo.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
    refs = [
        {
            "ref": name,
            "node_id": f"REF_{sha}",
            "url": payloads.api_url(hub, f"/git/{name}"),
            "object": {"type": "commit", "sha": sha, "url": payloads.api_url(hub, f"/git/commits/{sha}")},
        }
        for name, sha in map(str.split, lines)
        if name.startswith(f"refs/{start}")
    ]
    return Reply(200, refs)


@route("GET", "/commits")
def list_commits(hub, request):
    request.unsupported("path", "author", "committer", "since")
    until = [f"--until={request.query['until']}"] if "until" in request.query else []
    commits = hub.repo.git("rev-list", *until, request.query.get("sha", hub.default_branch), may_fail=True)
    if commits is None:
        raise not_found()
    return numbered_page(hub, request, commits.split(), lambda sha: payloads.commit(hub, sha))


@route("GET", "/compare/{basehead}")
def compare_commits(hub, request, span):
    base, head = map(hub.repo.resolve, span.split("..."))
    if not (base and head and (fork := hub.repo.git("merge-base", base, head, may_fail=True))):
        raise not_found()
    ahead, behind = (
        hub.repo.git("rev-list", "--reverse", f"{a}..{b}").split() for a, b in ((base, head), (head, base))
    )
    reply = numbered_page(hub, request, ahead, lambda sha: payloads.commit(hub, sha))
    page = payloads.web_url(hub, f"/compare/{span}")
    reply.body = {
        **dict.fromkeys(["html_url", "permalink_url", "diff_url", "patch_url"], page),
        "url": payloads.api_url(hub, f"/compare/{span}"),
        "base_commit": payloads.commit(hub, base),
        "merge_base_commit": payloads.commit(hub, fork),
        "status": ("diverged" if behind else "ahead") if ahead else "behind" if behind else "identical",
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": reply.body,
    }
    return reply


@route("GET", "/git/trees/{tree_sha}")
def get_tree(hub, request, sha):
    url = payloads.api_url(hub, f"/git/trees/{sha}")
    return Reply(200, {"sha": sha, "url": url, "truncated": False, "tree": list(_entries(hub, sha))})


@route("GET", "/git/blobs/{file_sha}")
def get_blob(hub, request, sha):
    return Reply(200, _content(hub, sha) | {"node_id": f"B_{sha}", "url": payloads.api_url(hub, f"/git/blobs/{sha}")})


@route("GET", "/contents/{path}")
def get_file(hub, request, path):
    request.unsupported("ref")
    if not (entry := next(_entries(hub, hub.default_branch, "--", path), None)):
        raise not_found()
    url, page = payloads.api_url(hub, f"/contents/{path}"), payloads.web_url(hub, f"/blob/{hub.default_branch}/{path}")
    body = {"type": "file", "name": path.rpartition("/")[2], "path": path, **_content(hub, entry["sha"])}
    links = {"url": url, "git_url": entry["url"], "html_url": page, "download_url": None}
    return Reply(200, body | links | {"_links": {"self": url, "git": entry["url"], "html": page}})
