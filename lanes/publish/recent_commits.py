"""Read the recent commits that people made, from which their style is learnt."""

import logging

from gateways.git import AUTHOR_EMAIL, Git, GitError
from lanes.core.context import RepoContext
from lanes.publish.commit_style import CommitStyle, PastCommit

log = logging.getLogger(__name__)

_MOST_COMMITS = 100


def commit_style_at(context: RepoContext, base: str) -> CommitStyle:
    """Learn the style of the commits up to `base`. A shallow clone fetches them first."""
    if context.hosting and context.repository.shallow:
        try:
            context.hosting.remote.deepen(base, _MOST_COMMITS)
        except GitError as error:
            log.warning("The commit's subject may not be in this repository's style. %s", error)
    return CommitStyle.of(recent_commits(context.repository.git, base))


def recent_commits(git: Git, base: str) -> list[PastCommit]:
    """List them newest first, without merges and bots."""
    # A shallow clone's oldest commit has no parent, and would list every file.
    which = (f"--max-count={_MOST_COMMITS}", "--min-parents=1", "--max-parents=1", base, "--")
    shape = ("-z", "--name-only", "--no-renames", "--no-show-signature", "--format=%x00%x00%an <%ae>%x00%s")
    commits = []
    for entry in git.run("log", *shape, *which).stdout.decode(errors="replace").split("\0\0")[1:]:
        author, _, rest = entry.lstrip("\0").partition("\0")
        subject, *paths = rest.split("\0")
        if subject and "[bot]" not in author and AUTHOR_EMAIL not in author:
            commits.append(PastCommit(subject, tuple(path.removeprefix("\n") for path in paths if path)))
    return commits
