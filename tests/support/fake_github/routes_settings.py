"""Settings that only some tokens may read: Actions' permissions, rulesets and classic branch protection."""

from . import payloads, push_rules
from .errors import ApiError, not_found
from .paging import numbered_page
from .routing import Reply, route


def _require_admin(hub):
    if hub.token_role != "admin":
        raise not_found() if hub.token_role else ApiError(403, "Resource not accessible by integration")


@route("GET", "/actions/permissions/workflow")
def get_workflow_permissions(hub, request):
    _require_admin(hub)
    allowed = hub.actions_may_open_pulls
    return Reply(200, {"default_workflow_permissions": "read", "can_approve_pull_request_reviews": allowed})


@route("GET", "/rules/branches/{branch}")
def list_branch_rules(hub, request, branch):
    source = {"ruleset_source_type": "Repository", "ruleset_source": hub.full_name}
    rules = [
        {**rule, **source, "ruleset_id": number}
        for number, ruleset in enumerate(hub.rulesets if branch == hub.default_branch else (), 1)
        for rule in _rules(ruleset)
    ]
    rules += [
        {**rule, **source, "ruleset_id": number}
        for number, ruleset in enumerate(hub.push_rulesets, len(hub.rulesets) + 1)
        for rule in (ruleset["rules"] if push_rules.covers(ruleset, branch) else ())
    ]
    return numbered_page(hub, request, rules, dict)


def _rules(ruleset):
    rules = [{"type": kind} for kind in ruleset.others]
    if ruleset.approvals is not None:
        off = "dismiss_stale_reviews_on_push require_code_owner_review require_last_push_approval"
        parameters = dict.fromkeys([*off.split(), "required_review_thread_resolution"], False)
        parameters["required_approving_review_count"] = ruleset.approvals
        rules.append({"type": "pull_request", "parameters": parameters})
    return rules


@route("GET", "/rulesets/{ruleset_id}")
def get_ruleset(hub, request, number):
    rulesets = [{"rules": _rules(each), "bypass": each.bypass} for each in hub.rulesets] + hub.push_rulesets
    if not 1 <= number <= len(rulesets):
        raise not_found()
    ruleset = rulesets[number - 1]
    body = {"id": number, "name": f"Ruleset {number}", "source": hub.full_name, "enforcement": "active"}
    bypass = {"current_user_can_bypass": ruleset["bypass"]} if ruleset["bypass"] else {}
    return Reply(200, body | bypass | {"rules": ruleset["rules"]})


@route("GET", "/branches/{branch}")
def get_branch(hub, request, branch):
    if branch not in hub.repo.branches():
        raise ApiError(404, "Branch not found")
    is_default, url = branch == hub.default_branch, payloads.api_url(hub, f"/branches/{branch}")
    body = {
        "name": branch,
        "commit": payloads.commit(hub, hub.repo.branches()[branch]),
        "_links": {"self": url, "html": payloads.web_url(hub, f"/tree/{branch}")},
        "protected": is_default and bool(hub.protection or hub.rulesets),
        "protection": {"enabled": is_default and bool(hub.protection)},
        "protection_url": f"{url}/protection",
    }
    return Reply(200, body)


@route("GET", "/branches/{branch}/protection")
def get_protection(hub, request, branch):
    _require_admin(hub)
    if not (protection := branch == hub.default_branch and hub.protection):
        raise ApiError(404, "Branch not protected")
    url = payloads.api_url(hub, f"/branches/{branch}/protection")
    body = {"url": url, "enforce_admins": {"url": f"{url}/enforce_admins", "enabled": protection.enforce_admins}}
    if protection.approvals is not None:
        users = [payloads.user(hub, login) for login in protection.bypassers]
        body["required_pull_request_reviews"] = {
            "dismiss_stale_reviews": False,
            "require_code_owner_reviews": False,
            "required_approving_review_count": protection.approvals,
            "bypass_pull_request_allowances": {"users": users, "teams": [], "apps": []},
        }
    return Reply(200, body)
