"""Decide which of the lines that rules matched is why a step failed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.readers.logs.commands import class_of_command
from triage.readers.logs.error_classes import OWN_SERVER, class_of_error
from triage.readers.logs.error_lines import STACK_FRAME, STATES_AN_ERROR, error_score, states_an_error
from triage.readers.logs.hints import says_fetched, says_tests_failed
from triage.readers.logs.tools.messages import bare, message_of
from triage.readers.logs.tools.rules import RuleHit, RuleKind
from triage.readers.logs.tools.wrappers import behind_wrapper
from triage.readers.preprocessing.steps import LogStep

_NEAR_THE_END = 45
_NEAR_AN_ERROR = 15
_FAR_LINES = 150
_FREE_TEXT_TOOLS = ("generated-files", "formatter", "linter", "policy")
# These look for packages and libraries. A compiler cannot tell a missing package from a misspelt name.
_CONFIGURING_TOOLS = ("cmake", "configure", "meson")
_SEARCHING_TOOLS = (*_CONFIGURING_TOOLS, "linker", "webpack", "vite", "esbuild", "sphinx")
_LINES_OF_A_REASON = 6
# Each can cause the next: a full disk breaks a download, and a failed pull stops the runner.
_OUTAGE_ORDER = ("disk", "memory", "secret", "permission", "network", "deploy", "runner")
_RETRIED = re.compile(
    r"(?i)^\W{0,4}(?:npm )?(?:warn|w: |info\b|debug\b|notice)|\bWARN(?:ING)?\b|retrying|will retry|\bignor(?:ed|ing)\b"
)
_NOT_FOUND_STATUS = re.compile(r"(?i)(?:code|status|with|error):? \(?(?:127|9009)\b")
_BUILT = re.compile(r"(?:\[INFO\] )?BUILD SUCCESS|Build succeeded|\s*+Finished .{0,40}target\(s\)")
_OWN_PACKAGE = re.compile(r"\s*+(?:Obtaining file:|Processing (?:/|\.)\S*+(?<!\.whl)(?<!\.gz)$|Building \S+ @ file:)")


def choose_causes(hits: Sequence[RuleHit], step: LogStep, green_until: int, *, red: bool) -> list[RuleHit]:
    """Choose the causes of a step in which no test failed. `green_until` is the end of its last green suite."""
    hits = _still_current(_not_survived(hits, step.lines, green_until, red=red), step.lines, red=red)
    kinds = (RuleKind.ERROR, RuleKind.VERDICT, RuleKind.CONDITION)
    errors, verdicts, conditions = ([hit for hit in hits if hit.rule.kind is kind] for kind in kinds)
    causes = _errors_of_last_tool(errors, verdicts, step) if errors else _most_specific(verdicts)
    if not (red or causes):
        # With no other sign of failure, only an outage that is the log's last line counts.
        conditions = [hit for hit in conditions if not any(step.lines[hit.at + 1 :])]
    outages = [hit for hit in conditions if _explains(hit, causes, step.lines)]
    if outages:
        worst = min((hit.rule.tool for hit in outages), key=_OUTAGE_ORDER.index)
        return [next(hit for hit in outages if hit.rule.tool == worst)]
    if not errors and causes and causes[0].rule.failure_class == "build":
        return [behind_wrapper(causes[0], step.lines)]
    return causes


def _not_survived(hits: Sequence[RuleHit], lines: Sequence[str], green_until: int, *, red: bool) -> list[RuleHit]:
    """Drop the errors after which the step still fetched, built or ran its tests."""
    fetched = built = tested = -1
    for at in range(max(hits[0].at if hits else len(lines), len(lines) - 5000), len(lines)):
        line = lines[at][:300]
        fetched = at if says_fetched(line) else fetched
        built = at if _BUILT.match(line) else built
        tested = at if says_tests_failed(line) else tested
    kept = []
    for hit in hits:
        failure_class = hit.rule.failure_class
        if failure_class in ("infra", "dependency"):
            survived = hit.at < max(built, green_until) or (hit.at < fetched and hit.rule.tool != "audit")
        else:
            # One command can run a linter and then the tests, and fail for the linter.
            survived = hit.at < green_until and not (red and failure_class == "lint")
            survived = survived or (failure_class == "build" and hit.at < built)
        wraps_tests = tested >= 0 and hit.rule.kind is RuleKind.VERDICT and failure_class == "build"
        # Jest prints a missed threshold above its green summary, and npm then says that the tests failed.
        missed_coverage = red and green_until > 0 and hit.rule.tool == "coverage"
        if missed_coverage or not (survived or wraps_tests or hit.at <= tested):
            kept.append(hit)
    return kept


def _still_current(hits: Sequence[RuleHit], lines: Sequence[str], *, red: bool) -> list[RuleHit]:
    """Drop errors too far from the end to have ended the step. Only a parallel build runs on long after one."""
    recent = len(lines) - _FAR_LINES
    active = {hit.rule.tool for hit in hits if hit.at >= recent}
    ends_otherwise = any(error_score(line) > STATES_AN_ERROR for line in lines[-_NEAR_THE_END:])
    kept = []
    for hit in hits:
        rule = hit.rule
        is_past = rule.tool not in active
        if rule.tool == "program":
            stale = not (red and _ended_the_step(hit, lines))
        elif rule.tool in _FREE_TEXT_TOOLS:
            stale = not red or (is_past and not rule.needs)
        else:
            stale = is_past and ends_otherwise and rule.failure_class in ("lint", "dependency")
        if not stale:
            kept.append(hit)
    return kept


def _ended_the_step(missing_program: RuleHit, lines: Sequence[str]) -> bool:
    """Say whether a missing program ended the step. Scripts also probe for programs, and go on without them."""
    after = lines[missing_program.at + 1 : missing_program.at + 2 + _NEAR_AN_ERROR]
    if any(_NOT_FOUND_STATUS.search(line[:400]) for line in after):
        return True
    others = [line for line in after if "not found" not in line and "NotFound" not in line]
    return len(after) <= _NEAR_AN_ERROR and not any(map(states_an_error, others))


def _errors_of_last_tool(errors: Sequence[RuleHit], verdicts: Sequence[RuleHit], step: LogStep) -> list[RuleHit]:
    last = errors[-1]
    later = [hit for hit in verdicts if hit.at > last.at]
    if distant := [hit for hit in later if hit.at - last.at > _FAR_LINES and hit.rule.failure_class == "test"]:
        return distant[:1]
    if last.rule.failure_class == "lint":
        return [hit for hit in errors if hit.rule.failure_class == "lint"]
    own = [hit for hit in errors if hit.rule.tool == last.rule.tool]
    if last.rule.failure_class != "build":
        return own
    # A package that is missing explains the compiler errors that follow.
    if missing := [hit for hit in errors if hit.rule.failure_class == "dependency" and last.at - hit.at < 200]:
        return missing
    own = [hit for hit in errors if hit.rule.failure_class == "build" and _same_build(hit, last)]
    builds_package = any(hit.rule.failure_class == "dependency" for hit in later)
    if _lack_a_package(own, step.lines) or (builds_package and not any(map(_OWN_PACKAGE.match, step.lines))):
        return [replace(hit, rule=replace(hit.rule, failure_class="dependency")) for hit in own]
    if class_of_command(step) == "lint" and last.rule.tool in ("go", "python"):
        return [replace(hit, rule=replace(hit.rule, failure_class="lint")) for hit in own]
    return own


def _lack_a_package(errors: Sequence[RuleHit], lines: Sequence[str]) -> bool:
    first = errors[0]
    if first.rule.tool in _CONFIGURING_TOOLS:
        # The reason can run over several lines, and later errors follow from the first. Meson opens like a compiler.
        reason = " ".join(map(bare, lines[first.at : first.at + _LINES_OF_A_REASON]))
        if class_of_error(reason.split(": ERROR: ")[-1]) == "dependency":
            return True
    return all(
        hit.rule.tool in _SEARCHING_TOOLS and class_of_error(message_of(hit, lines)) == "dependency" for hit in errors
    )


def _same_build(hit: RuleHit, last: RuleHit) -> bool:
    """Say whether two hits are from one build. Bazel and MSBuild repeat a compiler's failure in their own words."""
    return hit.rule.tool == last.rule.tool or (last.rule.tool in ("bazel", "msbuild", "make") and hit.at < last.at)


def _most_specific(verdicts: Sequence[RuleHit]) -> list[RuleHit]:
    """Choose the innermost wrapper's verdict, preferring one that names a stage to "the build failed"."""
    staged = [hit for hit in verdicts if hit.rule.failure_class != "build"] or verdicts
    return [next(hit for hit in staged if hit.rule.tool == staged[-1].rule.tool)] if staged else []


def _explains(condition: RuleHit, causes: Sequence[RuleHit], lines: Sequence[str]) -> bool:
    line = lines[condition.at]
    exhausted = condition.rule.tool in ("disk", "memory")
    in_tests = any(hit.rule.failure_class == "test" for hit in causes)
    if not exhausted and (in_tests or OWN_SERVER.search(line)):
        return False
    if causes and causes[-1].rule.failure_class == "dependency":
        # Some package managers report a dead network as a warning, and then say that the package does not exist.
        reach = 4 if _RETRIED.search(line) else _NEAR_AN_ERROR
        return causes[0].at - reach <= condition.at and (exhausted or condition.at <= causes[-1].at + 4 * reach)
    if _RETRIED.search(line):
        return False
    if causes and causes[-1].rule.kind is RuleKind.ERROR and condition.at - causes[-1].at < _FAR_LINES:
        is_build = causes[-1].rule.failure_class == "build"
        return is_build and condition.at >= causes[0].at - 3 and (exhausted or condition.at <= causes[0].at + 5)
    if causes and causes[0].at <= condition.at <= causes[0].at + _NEAR_AN_ERROR:
        return True
    reach = _NEAR_THE_END * (4 if exhausted else 1)
    after = lines[condition.at : condition.at + 1000]
    return len(after) < 1000 and sum(bool(line) and not STACK_FRAME.match(line) for line in after) <= reach
