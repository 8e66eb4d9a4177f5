"""Apply a patch in a temporary index, and learn what it changes from the two trees."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from gateways.errors import DawnpatrolError
from gateways.git import Git
from lanes.verifier.inspection import patch_text
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.git_tree import GitTree

# Spelled out, so that nobody's git config changes the digest.
_CANONICAL = (
    "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative",
    "--src-prefix=a/", "--dst-prefix=b/", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers",
    "--indent-heuristic", "--ignore-submodules=none", "--submodule=short", "-O/dev/null",
)  # fmt: skip
_SETTINGS = {"core.quotePath": "true", "diff.suppressBlankEmpty": "false", "apply.ignoreWhitespace": "no"}
_REMEDY = "Make it with `git diff` from the repository's root."


class BadPatchError(DawnpatrolError):
    pass


@dataclass(frozen=True, eq=False)
class Patched:
    tree: str
    changes: tuple[FileChange, ...]
    patch: bytes
    """The patch in canonical form: the same change always gives the same bytes."""
    base: GitTree
    result: GitTree


def read_patch(git: Git, base: str, patch: bytes) -> Patched:
    # Below the root, git would silently leave out the other folders' changes.
    git = git.at(Path(git.ask("rev-parse", "--show-toplevel") or git.directory))
    patch = patch_text.unwrap(patch)
    if not patch.strip():
        raise BadPatchError("The patch is empty", f"{_REMEDY} New files need `git add -N` first.")
    if not patch_text.has_changes(patch):
        raise BadPatchError("The patch holds no unified diff", _REMEDY)
    if outside := patch_text.outside_path(patch):
        raise BadPatchError(f"The patch names {outside!r}, which is outside the tree", _REMEDY)
    before = GitTree(git, base)
    tree = _apply(git, base, before, patch)
    after = GitTree(git, tree)
    paths = sorted({path for path, _ in before.entries.items() ^ after.entries.items()})
    if not paths:
        raise BadPatchError("The patch changes nothing", _REMEDY)
    old, new = before.read_many(paths), after.read_many(paths)
    changes = tuple(
        FileChange(path, old.get(path), new.get(path), before.mode(path), after.mode(path)) for path in paths
    )
    canonical = git.run("diff", *_CANONICAL, base, tree, "--", env=_environment()).stdout
    return Patched(tree, changes, canonical, before, after)


def _apply(git: Git, base: str, before: GitTree, patch: bytes) -> str:
    errors = []
    with tempfile.TemporaryDirectory(prefix="dawnpatrol-index-") as folder:
        env = _environment() | {"GIT_INDEX_FILE": str(Path(folder) / "index")}
        git.run("read-tree", base, env=env)
        for level in patch_text.strip_levels(patch):
            for match_endings in (False, True):
                text = patch_text.with_endings_of(patch, level, before.read) if match_endings else patch
                done = git.attempt("apply", "--cached", "--whitespace=nowarn", f"-p{level}", stdin=text, env=env)
                if not done.code:
                    return git.run("write-tree", env=env).text
                errors.append(done.error_text.replace("error: ", ""))
    if "invalid path" in errors[0]:
        raise BadPatchError(f"The patch names a path outside the tree: {errors[0]}", _REMEDY)
    raise BadPatchError(
        f"The patch does not apply to {base[:12]}: {errors[0]}",
        "Check that it is whole and not yet committed, or make it again with `git diff` against that commit.",
    )


def _environment() -> dict[str, str]:
    env = {"GIT_CONFIG_COUNT": str(len(_SETTINGS)), "GIT_DIFF_OPTS": ""}
    for index, (key, value) in enumerate(_SETTINGS.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env
