"""Check, by reading only, what the token may do and whether Actions may open pull requests."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from dawnpatrol.doctor.workflow import result_without_actions
from gateways.github_errors import GitHubError

_READS = {
    "actions": "/actions/workflows",
    "checks": "/commits/{branch}/check-runs",
    "statuses": "/commits/{branch}/status",
    "issues": "/issues",
    "pull-requests": "/pulls",
}
_WRITES = "`contents`, `issues` and `pull-requests`"
_PULL_SETTING = '"Allow GitHub Actions to create and approve pull requests"'


def check_token(context: DoctorContext) -> CheckResult:
    context.address.get()
    context.github.get()
    info, name = context.repo_info.get(), context.need_address().full_name
    if info.get("archived"):
        return problem(f"{name} is archived, so nothing can be written to it.", "Unarchive it in its settings.")
    return ok(f"GitHub accepts it, and shows {name}.")


def check_reads(context: DoctorContext) -> CheckResult:
    has_issues = context.repo_info.need().get("has_issues", True)
    wanted = [name for name in _READS if has_issues or name != "issues"]
    refused: list[str] = []
    failure: GitHubError | None = None
    for name in wanted:
        try:
            context.api_get(_READS[name], per_page=1)
        except GitHubError as error:
            if error.is_final and error.status == 403:
                refused.append(name)
            else:
                failure = error
    if refused:
        grants = ", ".join(f"`{name}: read`" for name in refused)
        return problem(f"The token cannot read {', '.join(refused)}.", f"Give it {grants}.")
    if failure:
        return unknown(str(failure))
    return ok(f"The token can read {', '.join(wanted)}.")


def check_writes(context: DoctorContext) -> CheckResult:
    # This is the account's role. A token can hold less, and for an App or a workflow it says nothing.
    role = context.repo_info.need().get("permissions") or {}
    if role.get("pull") and not role.get("push") and not context.need_address().token.startswith("ghs_"):
        return problem("The token's account has no write access.", "Use a token of an account that has.")
    known = "The account has write access, but only" if role.get("push") else "Only"
    return unknown(f"{known} a write would show what the token holds.", f"See that it can write {_WRITES}.")


def check_pull_setting(context: DoctorContext) -> CheckResult:
    if skipped := result_without_actions(context):
        return skipped
    page = f"{context.web_url}/settings/actions"
    try:
        allowed = context.api_get("/actions/permissions/workflow").get("can_approve_pull_request_reviews")
    except GitHubError as error:
        if not error.is_final:
            raise
        allowed = None
    if allowed is None:
        return unknown("Only an admin's token can read this setting.", f"See that {_PULL_SETTING} is on at {page}")
    if allowed:
        return ok("Actions may open pull requests.")
    remedy = f"Turn on {_PULL_SETTING} at {page} (first in the organization, if it is greyed out)."
    return problem("Actions may not open pull requests with the workflow's own token.", remedy)
