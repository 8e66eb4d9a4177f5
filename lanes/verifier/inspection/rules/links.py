"""Reject a changed submodule, and a link that points out of the tree."""

from collections.abc import Iterator

from lanes.verifier.inspection.change import SUBMODULE, SYMLINK
from lanes.verifier.inspection.git_tree import GitTree
from lanes.verifier.inspection.patch import Patched
from state.config.project import Config
from state.models.receipt import Check

_MOST_HOPS = 40


def check(patched: Patched, config: Config) -> Iterator[Check]:
    for change in patched.changes:
        if SUBMODULE in (change.old_mode, change.new_mode):
            detail = f"{change.path} is a submodule, whose code cannot be checked here."
            yield Check(name="submodule", result="rejected", detail=detail, path=change.path)
    if not any(SYMLINK in (change.old_mode, change.new_mode) for change in patched.changes):
        return
    before, after = _links(patched.base), _links(patched.result)
    # A link that the patch does not touch may leave through one that it does.
    for path, target in after.items():
        if _leaves(path, after) and not (before.get(path) == target and _leaves(path, before)):
            detail = f"{path} is a link that leaves the tree, enters .git or never ends."
            yield Check(name="link-leaves-tree", result="rejected", detail=detail, path=path)


def _links(tree: GitTree) -> dict[str, str]:
    contents = tree.read_many(path for path in tree.paths if tree.mode(path) == SYMLINK)
    return {path: target.decode(errors="surrogateescape").replace("\\", "/") for path, target in contents.items()}


def _leaves(path: str, links: dict[str, str]) -> bool:
    folded = {name.lower(): target for name, target in links.items()}
    here: list[str] = []
    ahead, hops = path.split("/"), 0
    while ahead:
        part = ahead.pop(0)
        if part.lower() == ".git" or (part == ".." and not here):
            return True
        if part == "..":
            here.pop()
        elif part not in ("", "."):
            name = "/".join([*here, part])
            target = links.get(name) or folded.get(name.lower())
            if target is None:
                here.append(part)
                continue
            hops += 1
            if target.startswith("/") or target[1:2] == ":" or hops > _MOST_HOPS:
                return True
            ahead = target.split("/") + ahead
    return False
