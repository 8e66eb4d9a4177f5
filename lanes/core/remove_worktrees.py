"""Remove the worktrees and local branches of finished lanes, and never a person's work."""

from pathlib import Path, PurePosixPath

from gateways.git import Git, Repository
from lanes.core.commits import read_our_commit
from lanes.core.context import RepoContext
from lanes.core.worktrees import BRIEF_FILE, Worktree, our_worktrees
from state.models.ledger import Ledger

# What running the tests leaves behind. Any other ignored file, such as .env, may be someone's work.
_DISPOSABLE = {
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".venv", ".coverage",
    "node_modules", ".DS_Store",
}  # fmt: skip


def finished_worktrees(context: RepoContext, ledger: Ledger) -> list[Worktree]:
    """List our worktrees with no open lane. Looks on disk, since another machine may have ended the lane."""
    active = {finding.lane.branch for finding in ledger.live if finding.lane and finding.lane.is_open}
    trees, hosted = our_worktrees(context.repository), context.hosting is not None
    return [tree for branch, tree in trees.items() if tree.ownership.hosted == hosted and branch not in active]


def remove_worktree(repository: Repository, worktree: Worktree) -> str | None:
    """Remove a worktree and its branch, or return the reason to keep them."""
    reason = reason_to_keep(repository, worktree)
    if reason is None:
        # Forced only past our brief and caches: everything else was just checked.
        repository.git.run("worktree", "remove", "--force", str(worktree.path))
        repository.git.attempt("branch", "--delete", "--force", worktree.ownership.branch)
    return reason


def reason_to_keep(repository: Repository, worktree: Worktree) -> str | None:
    git, ownership = repository.git, worktree.ownership
    tips = [git.commit_of(f"refs/heads/{ownership.branch}")]
    if (worktree.git_dir / "locked").exists():
        return "it is locked"
    if worktree.path.exists():
        inside = git.at(worktree.path)
        if Path.cwd().is_relative_to(worktree.path):
            return "this command runs in it"
        if worktree.brief_was_edited:
            return "its brief was edited"
        if changed := _changed_file(inside):
            return f"it has uncommitted work ({changed})"
        if inside.current_branch() not in (ownership.branch, None):
            return "it has another branch checked out"
        tips.append(inside.commit_of("HEAD"))
    elif worktree.may_live_elsewhere:
        return "its folder seems to have been moved; see `git worktree repair`"
    known = filter(None, [ownership.base, ownership.published])
    elsewhere = [f"--exclude={ownership.branch}", "--branches", "--remotes", "--tags", *known]
    only_here = git.run("rev-list", "--ignore-missing", *filter(None, tips), "--not", *elsewhere).text.split()
    for commit in only_here:
        ours = read_our_commit(git, commit)
        if ours is None:
            return "it has commits that exist nowhere else"
        if ours.has_patch:
            return "its patch exists nowhere else"
    return None


def _changed_file(git: Git) -> str | None:
    listing = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
    for entry in filter(None, listing.text.split("\0")):
        status, name = entry[:2], entry[3:]
        parts = PurePosixPath(name).parts
        is_cache = any(part in _DISPOSABLE or part.endswith((".egg-info", ".pyc")) for part in parts)
        if status not in ("??", "!!") or not (is_cache or name == BRIEF_FILE):
            return name
    # `git status` misses edits in files that are marked as unchanged.
    entries = git.run("ls-files", "-v", "-z").text.split("\0")
    hidden = (entry for entry in entries if entry[:1].islower() or entry[:1] == "S")
    return next((entry[2:] for entry in hidden if (git.directory / entry[2:]).exists()), None)
