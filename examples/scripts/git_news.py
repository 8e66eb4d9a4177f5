"""A source: `git_news.py [REF]` gives the clone's new commits, without GitHub. The first run looks back a week."""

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
        git(*login, "fetch", "--quiet", "--unshallow", "origin")


def commits(checkpoint, ref="HEAD"):
    head = git("rev-parse", "--verify", f"{ref}^{{commit}}")
    # A rewritten history may have lost the last commit, and then its time stands in.
    is_known = "commit" in checkpoint and has_commit(checkpoint["commit"])
    news = [head, f"^{checkpoint['commit']}" if is_known else f"--max-age={checkpoint['time']}", "--"]
    log = git("log", "-z", "--no-merges", "--no-show-signature", "--reverse", "--format=%H%n%aN%n%s", *news)
    fields = (entry.split("\n", 2) for entry in log.split("\0") if entry)
    items = [{"id": commit, "author": author, "subject": subject} for commit, author, subject in fields]
    return items, {"commit": head, "time": int(git("log", "-1", "--no-show-signature", "--format=%ct", head, "--"))}


if __name__ == "__main__":
    deepen()
    last = json.loads(os.environ.get("CHECKPOINT") or "null") or {"time": int(time.time()) - WEEK}
    items, checkpoint = commits(last, *sys.argv[1:])
    print(json.dumps({"items": items, "checkpoint": checkpoint}))
