"""Make a checkout's `.git` look as it does after `actions/checkout` on a push to the default branch."""

import os
import time

from lanes.checkout.work_tree import WorkTree
from lanes.replay.replay import Replay

# Without `trustctime = false`, the project's `git status` would read every file.
_SETTINGS = """\
[core]
\ttrustctime = false
[remote "origin"]
\turl = .
\tfetch = +refs/heads/*:refs/remotes/origin/*
"""


def prepare_git(tree: WorkTree, replay: Replay) -> None:
    stub, branch = tree.rewrite_git_dir(), replay.job.github["ref_name"]
    with (stub / "config").open("a") as config:
        config.write(_SETTINGS)
    with (stub / "packed-refs").open("a", encoding="utf-8") as refs:
        names = (f"heads/{branch}", f"remotes/origin/{branch}", "remotes/origin/HEAD")
        refs.writelines(f"{tree.commit} refs/{name}\n" for name in names)
    (stub / "HEAD").write_text(f"ref: refs/heads/{branch}\n", encoding="utf-8")
    # git refuses this option in a complete clone.
    if "--unshallow" in repr(replay.job.steps):
        (stub / "shallow").touch()
    # git reads a file again if it is as new as the index.
    os.utime(stub / "index", (time.time() + 2,) * 2)
