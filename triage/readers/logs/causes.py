"""Choose one step's failures from what test runners and other tools printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from state.models.reading import Failure
from triage.readers.logs import tools
from triage.readers.logs.paths import with_relative_paths
from triage.readers.logs.tools.choose_causes import choose_causes
from triage.readers.logs.tools.rules import RuleHit, RuleKind
from triage.readers.preprocessing.steps import LogStep
from triage.readers.protocols import ToolRun
from triage.readers.reclassify import reclassified

_CANCELLED = "The operation was canceled."
_LINES_BEFORE_CANCEL = 30
_MODULE_MISSING = re.compile(r"Cannot find (?:module|package) '[^.]|No module named|cannot load such file")


@dataclass(frozen=True)
class StepCauses:
    failures: Sequence[Failure]
    sure: bool = True
    """False for a wrapper's verdict or an outage, either of which can follow from an earlier step's failure."""


def causes_in(step: LogStep, runs: Sequence[ToolRun], *, red: bool) -> StepCauses:
    reported = [_relative(reclassified(failure)) for run in runs if not run.is_secondary for failure in run.failures]
    hits = tools.scan(step)
    if kills := [hit for hit in hits if hit.rule.kind is RuleKind.KILL and _from_ci(hit, step.lines)]:
        kill = tools.failures_of([min(kills, key=lambda hit: _CANCELLED in step.lines[hit.at])], step.lines)
        named = [failure for failure in reported if failure.test]
        # A matrix cancels its other cells when one fails, which is no outage.
        if kill[0].message == _CANCELLED:
            own = named or _errors_before(kills[0], _outside_tests(hits, runs, len(step.lines)), step)
            return StepCauses(own or kill, sure=bool(own))
        return StepCauses([*kill, *named])
    hits = _outside_tests(hits, runs, len(step.lines))
    only_imports_failed = all(_MODULE_MISSING.search(failure.message + failure.detail) for failure in reported)
    if red and only_imports_failed and (install := _ignored_install(hits, step.lines)):
        return StepCauses(tools.failures_of(install, step.lines))
    if reported:
        linted = [hit for hit in hits if hit.rule.kind is RuleKind.ERROR and hit.rule.failure_class == "lint"]
        suites = range(min(run.span.start for run in runs), max(run.span.stop for run in runs))
        return StepCauses([*tools.failures_of([hit for hit in linted if hit.at not in suites], step.lines), *reported])
    secondary = [failure for run in runs for failure in run.failures]
    green_until = max((run.span.stop for run in runs if run.green), default=0)
    causes = choose_causes(hits, step, green_until, red=red)
    sure = any(hit.rule.kind is RuleKind.ERROR for hit in causes)
    if secondary and not sure and not any(hit.rule.tool == "disk" for hit in causes):
        return StepCauses(secondary)
    return StepCauses(tools.failures_of(causes, step.lines), sure)


def _relative(failure: Failure) -> Failure:
    message = with_relative_paths(failure.message)
    if message == failure.message:
        return failure
    # The excerpt looks for the message in the detail, so the two change together.
    return failure.but(message=message, detail=with_relative_paths(failure.detail))


def _from_ci(kill: RuleHit, lines: Sequence[str]) -> bool:
    """Say whether CI printed the line. Programs use the same words, but only CI marks them or ends on them."""
    line = lines[kill.at]
    return line.startswith("##[error]") or (_CANCELLED not in line and len(lines) - kill.at < 100)


def _errors_before(cancel: RuleHit, hits: Sequence[RuleHit], step: LogStep) -> list[Failure]:
    """Find the errors that a linter or a compiler was printing when its step was cancelled."""
    errors = [hit for hit in hits if hit.rule.kind is RuleKind.ERROR and hit.rule.failure_class in ("lint", "build")]
    if not errors or cancel.at - errors[-1].at > _LINES_BEFORE_CANCEL:
        return []
    return tools.failures_of(choose_causes(errors, step, 0, red=True), step.lines)


def _ignored_install(hits: Sequence[RuleHit], lines: Sequence[str]) -> list[RuleHit]:
    """Find an install that failed without stopping the script, and left a module missing."""
    failed = [hit for hit in hits if hit.rule.kind is RuleKind.ERROR and hit.rule.failure_class == "dependency"]
    ending = lines[max(failed[-1].at, len(lines) - 60) :] if failed else ()
    return failed if any(map(_MODULE_MISSING.search, ending)) else []


def _outside_tests(hits: Sequence[RuleHit], runs: Sequence[ToolRun], length: int) -> list[RuleHit]:
    """Drop the hits inside a test run: tests print other tools' errors, whether they pass or fail."""
    quoted = bytearray(length + 1)
    for run in runs:
        if not run.is_secondary and (run.failures or run.green):
            quoted[run.span.start : run.span.stop] = b"\1" * len(run.span)
    # The runner itself reports a missed coverage threshold.
    return [hit for hit in hits if not quoted[hit.at] or hit.rule.tool == "coverage"]
