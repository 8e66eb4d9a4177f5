"""Whether GitHub itself would stop this token from merging. A token that can push can otherwise merge."""

from collections.abc import Callable
from urllib.parse import quote

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from gateways.github import Json
from gateways.github_errors import GitHubError

_NOT_IN_PLAN = "Upgrade to GitHub"
_NO_BYPASS = "Run dawnpatrol with a token that cannot, such as the workflow's own, or take away the bypass."


def check_branch_rules(context: DoctorContext) -> CheckResult:
    branch = context.about.need()["default_branch"]
    results = _read(_rulesets, context, branch)
    if not any(result.status == "ok" for result in results):
        results += _read(_classic, context, branch)
    # One rule that holds is enough, and one that was not seen may hold.
    for status in ("ok", "unknown", "problem"):
        if found := next((result for result in results if result.status == status), None):
            return found
    return problem(
        f"No rule on {branch} needs an approving review, so any token that can push can merge.",
        f"Add a ruleset that requires a pull request with 1 approval, at {context.hosted().web_url}/settings/rules",
    )


def _read(
    kind: Callable[[DoctorContext, str], list[CheckResult]], context: DoctorContext, branch: str
) -> list[CheckResult]:
    try:
        return kind(context, branch)
    except GitHubError as error:
        return [] if error.status == 403 and _NOT_IN_PLAN in str(error) else [unknown(str(error))]


def _rulesets(context: DoctorContext, branch: str) -> list[CheckResult]:
    rules = context.github.need().items(f"/rules/branches/{quote(branch, safe='')}")
    barriers = {rule.get("ruleset_id"): effect for rule in rules if (effect := _effect_of(rule))}
    return [_judge_ruleset(context, number, f"on {branch} {effect}") for number, effect in barriers.items()]


def _effect_of(rule: Json) -> str | None:
    if rule.get("type") == "pull_request" and (rule.get("parameters") or {}).get("required_approving_review_count"):
        return "needs an approving review"
    return "restricts updates" if rule.get("type") == "update" else None


def _judge_ruleset(context: DoctorContext, number: int | None, effect: str) -> CheckResult:
    try:
        bypass = context.ask(f"/rulesets/{number}").get("current_user_can_bypass") if number else None
    except GitHubError:
        bypass = None
    if bypass == "never":
        return ok(f"A ruleset {effect}, and this token cannot bypass it.")
    if bypass in ("always", "pull_requests_only", "exempt"):
        return problem(f"A ruleset {effect}, but this token can bypass it.", _NO_BYPASS)
    reason = f"A ruleset {effect}, but GitHub did not say whether this token can bypass it."
    return unknown(reason, "Read the ruleset's bypass list.")


def _classic(context: DoctorContext, branch: str) -> list[CheckResult]:
    # `protected` is also true under a ruleset alone.
    summary = context.ask("/branches/{branch}")
    if not summary.get("protected") or not (summary.get("protection") or {}).get("enabled", True):
        return []
    try:
        return _judge_classic(context, branch, context.ask("/branches/{branch}/protection"))
    except GitHubError as error:
        if error.is_missing and "Branch not protected" in str(error):
            return []
        if not error.is_final:
            raise
    reason = f"{branch} has classic protection, which only an admin's token can read."
    return [unknown(reason, f"See that it requires 1 approval, at {context.hosted().web_url}/settings/branches")]


def _judge_classic(context: DoctorContext, branch: str, protection: Json) -> list[CheckResult]:
    reviews = protection.get("required_pull_request_reviews") or {}
    is_locked = (protection.get("lock_branch") or {}).get("enabled")
    if not is_locked and not reviews.get("required_approving_review_count"):
        reason = f"{branch} needs no review. Only listed accounts may push to it, and this token's may be one."
        return [unknown(reason, "Require 1 approval.")] if protection.get("restrictions") else []
    rule = f"Classic protection on {branch} {'locks it' if is_locked else 'needs an approving review'}"
    if not (protection.get("enforce_admins") or {}).get("enabled"):
        if (context.about.need().get("permissions") or {}).get("admin"):
            return [problem(f"{rule}, but this token is an admin's and can bypass it.", _NO_BYPASS)]
        return [unknown(f"{rule}, but admins can bypass it, and this token may be one's.", "Disallow bypassing.")]
    if not is_locked and any((reviews.get("bypass_pull_request_allowances") or {}).values()):
        return [unknown(f"{rule}, but listed accounts can bypass it.", "See that this token's is not one of them.")]
    return [ok(f"{rule}, and nobody can bypass it.")]
