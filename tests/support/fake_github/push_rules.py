"""Rulesets that GitHub enforces on a push. Run as a script, this is the bare repository's pre-receive hook."""

import json
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

_PATTERN_SUBJECTS = {
    "branch_name_pattern": ("Branch name", None),
    "commit_author_email_pattern": ("Author email", "%ae"),
    "committer_email_pattern": ("Committer email", "%ce"),
    "commit_message_pattern": ("Commit message", "%B"),
}
_OPERATORS = {
    "starts_with": ("start with a matching pattern", str.startswith),
    "ends_with": ("end with a matching pattern", str.endswith),
    "contains": ("contain a matching pattern", str.__contains__),
    "regex": ("match a given regex pattern", lambda text, pattern: re.search(pattern, text)),
}


def install(bare_repo_path, rulesets):
    hooks = Path(bare_repo_path, "hooks")
    hooks.mkdir(exist_ok=True)
    (hooks / "rulesets.json").write_text(json.dumps(rulesets))
    (hooks / "pre-receive").write_text(f"#!/bin/sh\nexec '{sys.executable}' -IS '{__file__}'\n")
    (hooks / "pre-receive").chmod(0o755)


def covers(ruleset, branch):
    return fnmatchcase(branch, ruleset["include"]) and not any(fnmatchcase(branch, name) for name in ruleset["exclude"])


def _git(*args):
    return subprocess.run(["git", *args], capture_output=True, text=True, check=True).stdout.strip()


def _violation(rule, branch, old, new):
    """`old` is None for a new branch, and `new` for a deletion."""
    kind = rule["type"]
    if new is None:
        return kind == "deletion" and "Cannot delete this branch"
    if kind in _PATTERN_SUBJECTS:
        (subject, field), given = _PATTERN_SUBJECTS[kind], rule["parameters"]
        words, matches = _OPERATORS[given["operator"]]
        text, negate = _git("show", "-s", f"--format={field}", new) if field else branch, given.get("negate", False)
        return bool(matches(text, given["pattern"])) == negate and f"{subject} must {'not ' * negate}{words}"
    if kind == "required_signatures":
        return "\ngpgsig " not in _git("cat-file", "commit", new) and "Commits must have verified signatures."
    if old is None:
        return kind == "creation" and "Cannot create ref due to creations being restricted."
    if kind == "non_fast_forward":
        return _git("rev-list", "-1", old, f"^{new}") and "Cannot force-push to this branch"
    updates = {
        "update": "Cannot update this protected ref.",
        "pull_request": "Changes must be made through a pull request.",
    }
    return updates.get(kind)


def _receive():
    rulesets = [each for each in json.loads(Path("hooks/rulesets.json").read_text()) if each["bypass"] != "always"]
    for old, new, ref in map(str.split, sys.stdin):
        branch, commits = ref.removeprefix("refs/heads/"), [sha if sha.strip("0") else None for sha in (old, new)]
        rules = [rule for each in rulesets if branch != ref and covers(each, branch) for rule in each["rules"]]
        if violations := [found for rule in rules if (found := _violation(rule, branch, *commits))]:
            lines = [f"error: GH013: Repository rule violations found for {ref}.", ""]
            sys.exit("\n".join(lines + [f"- {text}\n" for text in violations]))


if __name__ == "__main__":
    _receive()
