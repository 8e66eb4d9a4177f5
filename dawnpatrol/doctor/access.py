"""Check, by reading only, what the token may do and whether Actions may open pull requests."""

from dataclasses import replace
from urllib.parse import quote, urlsplit

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from dawnpatrol.doctor.workflow import result_without_actions
from gateways.github import GitHub
from gateways.github_address import repository_in
from gateways.github_errors import CHECKS_REMEDY, GitHubError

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
    info, address = context.repo_info.get(), context.github.get().address
    name = address.full_name
    if info.get("archived"):
        return problem(f"{name} is archived, so nothing can be written to it.", "Unarchive it in its settings.")
    given = context.need_address().full_name
    cloned = context.origin.or_none() and repository_in(context.origin_url, urlsplit(address.server_url).hostname or "")
    if old := next((other for other in (given, cloned) if other and other.lower() != name.lower()), None):
        moved, remedy = address.move_notice(old)
        return CheckResult("ok", f"GitHub accepts it. {moved} The old name works until someone reuses it.", remedy)
    return ok(f"GitHub accepts it, and shows {name}.")


def check_reads(context: DoctorContext) -> CheckResult:
    info = context.repo_info.need()
    has_issues, branch = info.get("has_issues", True), quote(info["default_branch"], safe="")
    address = replace(context.github.need().address, read_token=context.need_address().read_token)
    github = GitHub(address, context.deadline)
    wanted = [name for name in _READS if has_issues or name != "issues"]
    refused: dict[str, str] = {}
    failure: GitHubError | None = None
    for name in wanted:
        try:
            github.get(_READS[name].format(branch=branch), per_page=1)
        except GitHubError as error:
            if error.is_final and error.status == 403:
                refused[name] = str(error)
            else:
                failure = error
    if refused:
        grants = ", ".join(f"`{name}: read`" for name, error in refused.items() if CHECKS_REMEDY not in error)
        remedies = [f"Give it {grants}."] * bool(grants) + [CHECKS_REMEDY] * (
            CHECKS_REMEDY in refused.get("checks", "")
        )
        return problem(f"The token cannot read {', '.join(refused)}.", " ".join(remedies))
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
