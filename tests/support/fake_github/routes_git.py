"""Refs, trees and files, for a client that has no clone."""

from base64 import encodebytes

from . import payloads
from .errors import not_found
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
