"""Turn a refused push into a cause and a remedy."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gateways.git import AUTHOR_EMAIL, GitError
from gateways.guard import Guard
from gateways.process import Finished


class Rule(NamedTuple):
    effect: str
    """Follows the words "branch rules"."""
    wording: str
    """Matches what GitHub says when it refuses a push, for a ruleset and for classic protection."""


RULES = {
    "required_signatures": Rule("require signed commits", "verified signatures"),
    "creation": Rule("forbid creating it", "creations being restricted"),
    "update": Rule("forbid pushing to it", "cannot update this protected|not authorized to push|locked branch"),
    "pull_request": Rule("require a pull request", "made through a pull request"),
    "merge_queue": Rule("require the merge queue", "through the merge queue"),
    "required_status_checks": Rule("require status checks", "required status check"),
    "required_deployments": Rule("require a deployment", "missing successful active"),
    "workflows": Rule("require a workflow to pass", "required workflow"),
    "code_scanning": Rule("require code scanning", "code scanning"),
    "non_fast_forward": Rule("forbid force-pushing to it", "cannot force-push"),
    "deletion": Rule("forbid deleting it", "cannot delete this"),
    "branch_name_pattern": Rule("do not allow its name", "branch name must"),
    "commit_author_email_pattern": Rule(f"do not allow the author {AUTHOR_EMAIL}", "author email (address )?must"),
    "committer_email_pattern": Rule(f"do not allow the committer {AUTHOR_EMAIL}", "committer email (address )?must"),
    "commit_message_pattern": Rule("restrict commit messages", "commit message must"),
}
"""The rules that can refuse a push of ours, by their type in GitHub's API."""

_BY_RULES = re.compile(r"GH013|GH006|repository rule violations|protected branch hook", re.I)
# Checked first: GitHub reports some of these as rule violations too, and no exception for a branch helps.
_OTHER_REMEDIES = {
    "push cannot contain secrets": "Push protection found a secret in it. Follow GitHub's link to remove or allow it.",
    "file path is restricted|file (extension|size|path length)": "Change the push ruleset that restricts these files.",
    "without `workflows?` (permission|scope)": "Use a token that may write workflows, or push this change yourself.",
    "was archived": "Unarchive the repository in its settings.",
    "authentication failed|invalid username or": "Renew the token (on Actions, the secret DAWNPATROL_TOKEN).",
    "permission to .* denied|write access to repository|error: 403": "Give the token the permission `contents: write`.",
}


def config_key_for(guard: Guard, ref: str) -> str:
    return "state_ref" if ref == guard.state_ref else "branch_prefix"


def effects_of(rules: Collection[str]) -> str:
    return ", and ".join(rule.effect for kind, rule in RULES.items() if kind in rules)


def remedy_for_rules(guard: Guard, ref: str, rules: Collection[str], web_url: str) -> str:
    is_state = ref == guard.state_ref
    branches = ref.removeprefix("refs/heads/") if is_state else f"{guard.lane_prefix}*"
    remedy = f"Exclude `{branches}` from the rule, at {web_url}/settings/rules or in the organization's settings."
    if is_state:
        return f"{remedy} Or set `state_ref` to refs/dawnpatrol/state, which is no branch, so no branch rule covers it."
    return f"{remedy} Or set `branch_prefix` to one that it allows." if "branch_name_pattern" in rules else remedy


def push_error(guard: Guard, ref: str, done: Finished, web_url: str) -> GitError:
    said = done.stderr.decode(errors="replace")
    remedy = next((text for wording, text in _OTHER_REMEDIES.items() if re.search(wording, said, re.I)), None)
    if remedy or not _BY_RULES.search(said):
        return GitError(f"Could not push {ref}", remedy or "Fix what git names, and run again.", quote=done.error_text)
    rules = [kind for kind, rule in RULES.items() if re.search(rule.wording, said, re.I)]
    cause = f"Could not push {ref}, because branch rules {effects_of(rules) or 'forbid it'}"
    listed = " ".join(re.findall(r"(?m)^remote: - (.*\S)", said))
    return GitError(cause, remedy_for_rules(guard, ref, rules, web_url), quote=listed[:600] or done.error_text)
