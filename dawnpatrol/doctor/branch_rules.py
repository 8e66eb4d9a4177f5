"""Check that GitHub itself would stop this token from merging. A token that can push can otherwise merge."""

from urllib.parse import quote

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from gateways.github import Json
from gateways.github_errors import GitHubError

_NEEDS_PAID_PLAN = "Upgrade to GitHub"
_BYPASS_REMEDY = "Run dawnpatrol with a token that cannot, such as the workflow's own, or take away the bypass."


def check_branch_rules(context: DoctorContext) -> CheckResult:
    branch = context.repo_info.need()["default_branch"]
    results: list[CheckResult] = []
    for read_rules in (_rulesets, _classic):
        try:
            results += read_rules(context, branch)
        except GitHubError as error:
            if not needs_paid_plan(error):
                results.append(unknown(str(error)))
        if any(result.status == "ok" for result in results):
            break
    # One rule that blocks merging is enough, and one that could not be read may be such a rule.
    for status in ("ok", "unknown", "problem"):
        if found := next((result for result in results if result.status == status), None):
            return found
    remedy = f"Add a ruleset that requires a pull request with 1 approval, at {context.web_url}/settings/rules"
    return problem(f"No rule on {branch} needs an approving review, so any token that can push can merge.", remedy)


def needs_paid_plan(error: GitHubError) -> bool:
    return error.status == 403 and _NEEDS_PAID_PLAN in str(error)


def bypass_of(context: DoctorContext, ruleset: int | None) -> str | None:
    """Return when this token can bypass a ruleset, in GitHub's words. None if it does not say."""
    try:
        return context.api_get(f"/rulesets/{ruleset}").get("current_user_can_bypass") if ruleset else None
    except GitHubError:
        return None


def _rulesets(context: DoctorContext, branch: str) -> list[CheckResult]:
    rules = context.github.need().items(f"/rules/branches/{quote(branch, safe='')}")
    effects = {rule.get("ruleset_id"): effect for rule in rules if (effect := _effect_of(rule))}
    return [_check_ruleset(context, number, f"on {branch} {effect}") for number, effect in effects.items()]


def _effect_of(rule: Json) -> str | None:
    if rule.get("type") == "pull_request" and (rule.get("parameters") or {}).get("required_approving_review_count"):
        return "needs an approving review"
    return "restricts updates" if rule.get("type") == "update" else None


def _check_ruleset(context: DoctorContext, number: int | None, effect: str) -> CheckResult:
    bypass = bypass_of(context, number)
    if bypass == "never":
        return ok(f"A ruleset {effect}, and this token cannot bypass it.")
    if bypass in ("always", "pull_requests_only", "exempt"):
        return problem(f"A ruleset {effect}, but this token can bypass it.", _BYPASS_REMEDY)
    reason = f"A ruleset {effect}, but GitHub did not say whether this token can bypass it."
    return unknown(reason, "Read the ruleset's bypass list.")


def _classic(context: DoctorContext, branch: str) -> list[CheckResult]:
    # `protected` is also true under a ruleset alone.
    summary = context.api_get("/branches/{branch}")
    if not summary.get("protected") or not (summary.get("protection") or {}).get("enabled", True):
        return []
    try:
        return _check_classic(context, branch, context.api_get("/branches/{branch}/protection"))
    except GitHubError as error:
        if error.is_missing and "Branch not protected" in str(error):
            return []
        if not error.is_final:
            raise
    reason = f"{branch} has classic protection, which only an admin's token can read."
    return [unknown(reason, f"See that it requires 1 approval, at {context.web_url}/settings/branches")]


def _check_classic(context: DoctorContext, branch: str, protection: Json) -> list[CheckResult]:
    reviews = protection.get("required_pull_request_reviews") or {}
    is_locked = (protection.get("lock_branch") or {}).get("enabled")
    if not is_locked and not reviews.get("required_approving_review_count"):
        reason = f"{branch} needs no review. Only listed accounts may push to it, and this token's may be one."
        return [unknown(reason, "Require 1 approval.")] if protection.get("restrictions") else []
    rule = f"Classic protection on {branch} {'locks it' if is_locked else 'needs an approving review'}"
    if not (protection.get("enforce_admins") or {}).get("enabled"):
        if (context.repo_info.need().get("permissions") or {}).get("admin"):
            return [problem(f"{rule}, but this token is an admin's and can bypass it.", _BYPASS_REMEDY)]
        return [unknown(f"{rule}, but admins can bypass it, and this token may be one's.", "Disallow bypassing.")]
    if not is_locked and any((reviews.get("bypass_pull_request_allowances") or {}).values()):
        return [unknown(f"{rule}, but listed accounts can bypass it.", "See that this token's is not one of them.")]
    return [ok(f"{rule}, and nobody can bypass it.")]
