"""Tell whether two commits make the same change."""

import hashlib
import re
import tempfile

from gateways.git import Git

_POSITIONS = re.compile(rb"(?m)^(?:@@ .*\n|index .*\n(?!Binary ))")


def change_id(git: Git, base: str, tree: str) -> str:
    """Hash the files and lines that a change adds and removes, so that it is known again on any base."""
    options = ("--patch", "--unified=0", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv")
    diff = git.run("diff-tree", "-r", *options, base, tree).stdout
    return hashlib.sha256(_POSITIONS.sub(b"", diff)).hexdigest()[:16]


def changed_blobs(git: Git, base: str, tree: str) -> bytes:
    """List each changed file's content before and after. Where two lists are equal, a rebase would gain nothing."""
    return git.run("diff-tree", "-r", "-z", "--no-renames", base, tree).stdout


def has_change(git: Git, commit: str, base: str, tree: str) -> bool:
    """Tell whether a commit has a change already, which can then be taken back there."""
    with tempfile.TemporaryDirectory(prefix="dawnpatrol-index-") as folder:
        env = {"GIT_INDEX_FILE": f"{folder}/index"}
        git.run("read-tree", commit, env=env)
        options = ("--cached", "--check", "--whitespace=nowarn", "--no-ignore-whitespace")
        is_undone = not git.attempt("apply", *options, stdin=git.diff(tree, base), env=env).code
        # A change of mode alone fits both ways.
        return is_undone and git.attempt("apply", *options, stdin=git.diff(base, tree), env=env).code != 0
