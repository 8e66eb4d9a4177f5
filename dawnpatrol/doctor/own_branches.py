"""Check that the state and the lane branches can be created and pushed."""

import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from dawnpatrol.doctor.branch_rules import bypass_of, needs_paid_plan
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, from_error, ok, problem, unknown
from gateways.git import AUTHOR_EMAIL
from gateways.github import Json
from gateways.github_errors import GitHubError
from gateways.guard import Guard
from gateways.push_errors import RULES, effects_of, remedy_for_rules
from gateways.ref_names import colliding, collision_error, patterns_around

_SAMPLE_ID = "f0123abcd"
_LANES_ONLY = ("deletion", "non_fast_forward")
_OPERATORS: dict[str, Callable[[str, str], object]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": str.__contains__,
    "regex": lambda text, pattern: re.search(pattern, text),
}


def check_branch_names(context: DoctorContext) -> CheckResult:
    config = context.config.need()
    lanes = f"refs/heads/{config.lane_prefix}"
    places = {"in this clone": [f"refs/heads/{name}" for name in context.repository.need().git.branches()]}
    found = []
    if not context.is_local:
        patterns = [*patterns_around(config.state_ref), *patterns_around(f"{lanes}*")]
        places["on origin"] = on_origin = list(context.origin.need().refs(*patterns).commits)
        if other := colliding(config.state_ref, on_origin):
            found.append(collision_error(config.state_ref, other, "state_ref", "on origin"))
    for where, refs in places.items():
        above = [match[0] for ref in refs if (match := re.match(rf"{re.escape(lanes)}[0-9a-z]+(-\d+)?(?=/)", ref))]
        for lane in (f"{lanes}*", *above[:1]):
            if other := colliding(lane, refs):
                found.append(collision_error(lane, other, "branch_prefix", where))
    return _together([from_error("problem", error) for error in found]) or ok("No branch's name collides with ours.")


def check_push_rules(context: DoctorContext) -> CheckResult:
    config = context.config.need()
    guard = Guard(config.lane_prefix, config.state_ref, context.repo_info.need()["default_branch"])
    refs = [ref for ref in (config.state_ref, f"refs/heads/{config.lane_prefix}{_SAMPLE_ID}") if "/heads/" in ref]
    try:
        results = [result for ref in refs if (result := _check_rules_on(context, guard, ref))]
    except GitHubError as error:
        if needs_paid_plan(error):
            return ok("This repository's plan has no branch rules.")
        return unknown(str(error))
    return _together(results) or ok("No ruleset stops our pushes. Classic protection was not looked at.")


def refuses_push(rule: Json, branch: str) -> bool | None:
    """Tell whether a rule refuses some push of ours to the branch. None if only a push would show it."""
    kind, given = rule["type"], rule.get("parameters") or {}
    if kind not in RULES or not kind.endswith("_pattern"):
        return kind in RULES
    if kind != "commit_message_pattern":
        text = branch if kind == "branch_name_pattern" else AUTHOR_EMAIL
        with suppress(KeyError, re.error):  # GitHub's regular expressions are not quite Python's
            return bool(_OPERATORS[given["operator"]](text, given["pattern"])) == bool(given.get("negate"))
    return None


def _check_rules_on(context: DoctorContext, guard: Guard, ref: str) -> CheckResult | None:
    branch, is_state = ref.removeprefix("refs/heads/"), ref == guard.state_ref
    stored = context.state.or_none() if is_state else None
    harmless = (*(_LANES_ONLY if is_state else ()), *(("creation",) if stored and stored.commit.id else ()))
    listed = context.github.need().items(f"/rules/branches/{quote(branch, safe='')}")
    rules = [rule for rule in listed if rule["type"] not in harmless and refuses_push(rule, branch) is not False]
    if not rules:
        return None
    numbers = {rule.get("ruleset_id") for rule in rules}
    bypassed = {number for number in numbers if bypass_of(context, number) in ("always", "exempt")}
    binding = [rule for rule in rules if rule.get("ruleset_id") not in bypassed]
    certain = [rule for rule in binding if refuses_push(rule, branch)]
    kinds = {rule["type"] for rule in certain or binding or rules}
    detail = f"On `{branch if is_state else guard.lane_prefix + '*'}`, branch rules {effects_of(kinds)}."
    remedy = remedy_for_rules(guard, ref, kinds, context.web_url)
    if certain:
        return problem(detail, remedy)
    doubt = (
        "Only a push would show whether ours pass." if binding else "This token can bypass them, but a run's may not."
    )
    return unknown(f"{detail} {doubt}", remedy)


def _together(results: list[CheckResult]) -> CheckResult | None:
    """Join the results, so that mending one does not merely reveal the next."""
    if not results:
        return None
    status = problem if any(result.status == "problem" for result in results) else unknown
    return status(" ".join(r.detail for r in results), " ".join(dict.fromkeys(r.remedy for r in results)))
