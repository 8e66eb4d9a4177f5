"""A source: `git_news.py commits [REF]` or `git_news.py tags`. The first run looks back a week."""

import json
import os
import subprocess
import sys
import time

WEEK = 7 * 86400
TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }; f'


def git(*args):
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *args], env=env, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.rstrip("\n")


def has_commit(commit):
    return subprocess.run(["git", "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True).returncode == 0


def deepen():
    """Actions checks out one commit, and keeps no credential."""
    if git("rev-parse", "--is-shallow-repository") == "true":
        login = ["-c", f"credential.helper={TOKEN_HELPER}"] if os.environ.get("GITHUB_TOKEN") else []
        git(*login, "fetch", "--quiet", "--unshallow", "--tags", "origin")


def commits(checkpoint, ref="HEAD"):
    head = git("rev-parse", "--verify", f"{ref}^{{commit}}")
    # A rewritten history may have lost the last commit, and then its time stands in.
    is_known = "commit" in checkpoint and has_commit(checkpoint["commit"])
    news = [head, f"^{checkpoint['commit']}" if is_known else f"--max-age={checkpoint['time']}", "--"]
    log = git("log", "-z", "--no-merges", "--no-show-signature", "--reverse", "--format=%H%n%aN%n%s", *news)
    fields = (entry.split("\n", 2) for entry in log.split("\0") if entry)
    items = [{"id": commit, "author": author, "subject": subject} for commit, author, subject in fields]
    return items, {"commit": head, "time": int(git("log", "-1", "--no-show-signature", "--format=%ct", head, "--"))}


def tags(checkpoint):
    """A tag can arrive long after its date, so the checkpoint stays, and the runner drops those it has handled."""
    listed = git("for-each-ref", "--sort=creatordate", "--format=%(creatordate:unix) %(refname:strip=2)", "refs/tags")
    dated = (line.split(" ", 1) for line in listed.split("\n") if line)
    names = [name for date, name in dated if int(date or 0) >= checkpoint["time"]]
    return [{"id": f"tag {name}", "tag": name} for name in names], checkpoint


if __name__ == "__main__":
    deepen()
    last = json.loads(os.environ.get("CHECKPOINT") or "null") or {"time": int(time.time()) - WEEK}
    items, checkpoint = {"commits": commits, "tags": tags}[sys.argv[1]](last, *sys.argv[2:])
    print(json.dumps({"items": items, "checkpoint": checkpoint}))
