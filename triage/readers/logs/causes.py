"""Weigh what test runners and other tools said in one step."""

from collections.abc import Sequence
from dataclasses import dataclass

from state.reading import Failure
from triage.readers.intake.steps import Step
from triage.readers.logs import tools
from triage.readers.logs.tools.blame import culprits
from triage.readers.logs.tools.rules import Hit, Kind
from triage.readers.protocols import ToolRun

_CANCELLED = "The operation was canceled."


@dataclass(frozen=True)
class StepCauses:
    failures: Sequence[Failure]
    sure: bool = True
    """False for a wrapper's verdict or an outage, either of which can follow from an earlier step's failure."""


def causes_in(step: Step, runs: Sequence[ToolRun], *, red: bool) -> StepCauses:
    reported = [failure for run in runs if not run.symptom for failure in run.failures]
    hits = tools.scan(step)
    if kills := [hit for hit in hits if hit.rule.kind is Kind.KILL]:
        kill = tools.failures_of([min(kills, key=lambda hit: _CANCELLED in step.lines[hit.at])], step.lines)
        named = [failure for failure in reported if failure.test]
        # A matrix cancels its other cells when one fails, which is no outage.
        return StepCauses(named if named and kill[0].message == _CANCELLED else [*kill, *named])
    hits = _unquoted(hits, runs, len(step.lines))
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


def _unquoted(hits: Sequence[Hit], runs: Sequence[ToolRun], length: int) -> list[Hit]:
    """Tests print other tools' errors, whether they pass or fail."""
    quoted = bytearray(length + 1)
    for run in runs:
        if not run.symptom and (run.failures or run.green):
            quoted[run.span.start : run.span.stop] = b"\1" * len(run.span)
    return [hit for hit in hits if not quoted[hit.at]]
