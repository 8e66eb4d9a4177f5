"""Weigh what test runners and other tools said in one step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from state.models.reading import Failure
from triage.readers.intake.steps import Step
from triage.readers.logs import tools
from triage.readers.logs.tools.blame import culprits
from triage.readers.logs.tools.rules import Hit, Kind
from triage.readers.not_the_test import with_true_class
from triage.readers.protocols import ToolRun

_CANCELLED = "The operation was canceled."
_MODULE_MISSING = re.compile(r"Cannot find (?:module|package) '[^.]|No module named|cannot load such file")


@dataclass(frozen=True)
class StepCauses:
    failures: Sequence[Failure]
    sure: bool = True
    """False for a wrapper's verdict or an outage, either of which can follow from an earlier step's failure."""


def causes_in(step: Step, runs: Sequence[ToolRun], *, red: bool) -> StepCauses:
    reported = [with_true_class(failure) for run in runs if not run.symptom for failure in run.failures]
    hits = tools.scan(step)
    if kills := [hit for hit in hits if hit.rule.kind is Kind.KILL and _from_ci(hit, step.lines)]:
        kill = tools.failures_of([min(kills, key=lambda hit: _CANCELLED in step.lines[hit.at])], step.lines)
        named = [failure for failure in reported if failure.test]
        # A matrix cancels its other cells when one fails, which is no outage.
        if kill[0].message == _CANCELLED:
            return StepCauses(named or kill, sure=bool(named))
        return StepCauses([*kill, *named])
    hits = _unquoted(hits, runs, len(step.lines))
    only_imports_failed = all(_MODULE_MISSING.search(failure.message + failure.detail) for failure in reported)
    if red and only_imports_failed and (install := _ignored_install(hits, step.lines)):
        return StepCauses(tools.failures_of(install, step.lines))
    if reported:
        linted = [hit for hit in hits if hit.rule.kind is Kind.ERROR and hit.rule.failure_class == "lint"]
        suites = range(min(run.span.start for run in runs), max(run.span.stop for run in runs))
        return StepCauses([*tools.failures_of([hit for hit in linted if hit.at not in suites], step.lines), *reported])
    symptoms = [failure for run in runs for failure in run.failures]
    green_until = max((run.span.stop for run in runs if run.green), default=0)
    blamed = culprits(hits, step, green_until, red=red)
    sure = any(hit.rule.kind is Kind.ERROR for hit in blamed)
    if symptoms and not sure and not any(hit.rule.tool == "disk" for hit in blamed):
        return StepCauses(symptoms)
    return StepCauses(tools.failures_of(blamed, step.lines), sure)


def _from_ci(kill: Hit, lines: Sequence[str]) -> bool:
    """Programs use the same words, but only CI marks them or ends the log on them."""
    line = lines[kill.at]
    return line.startswith("##[error]") or (_CANCELLED not in line and len(lines) - kill.at < 100)


def _ignored_install(hits: Sequence[Hit], lines: Sequence[str]) -> list[Hit]:
    """An install that failed without stopping the script, and left a module missing."""
    failed = [hit for hit in hits if hit.rule.kind is Kind.ERROR and hit.rule.failure_class == "dependency"]
    ending = lines[max(failed[-1].at, len(lines) - 60) :] if failed else ()
    return failed if any(map(_MODULE_MISSING.search, ending)) else []


def _unquoted(hits: Sequence[Hit], runs: Sequence[ToolRun], length: int) -> list[Hit]:
    """Tests print other tools' errors, whether they pass or fail."""
    quoted = bytearray(length + 1)
    for run in runs:
        if not run.symptom and (run.failures or run.green):
            quoted[run.span.start : run.span.stop] = b"\1" * len(run.span)
    return [hit for hit in hits if not quoted[hit.at]]
