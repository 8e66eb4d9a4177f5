"""Run every log reader over a job's steps, and weigh what they saw."""

from collections.abc import Sequence

from state.config import LogPattern
from state.reading import Failure, Reading
from triage.readers.conclusion import conclude, total
from triage.readers.intake.cleaning import clean
from triage.readers.intake.document import Document
from triage.readers.intake.sampling import bounded_lines
from triage.readers.intake.steps import Step, job_of
from triage.readers.logs import fallback
from triage.readers.logs.patterns import with_patterns
from triage.readers.protocols import LogReader, ToolRun


def read_log(
    document: Document, readers: Sequence[LogReader], *, known_red: bool, patterns: Sequence[LogPattern] = ()
) -> Reading:
    raw_lines, notice = bounded_lines(document, [pattern.match for pattern in patterns])
    job = job_of(clean(raw_lines))
    red = known_red or job.red
    suspects = {id(step) for step in job.suspects if red or not job.green}
    runs: list[ToolRun] = []
    failures: list[Failure] = []
    blamed: list[Step] = []
    green, looks_red, excused = job.green, False, set[str | None]()
    for step in job.steps:
        step_runs = _runs_in(step.lines, readers)
        runs += step_runs
        if id(step) not in suspects:
            excused.update(failure.test for run in step_runs for failure in run.failures)
            continue
        failures += _causes(with_patterns(step_runs, step.lines, patterns))
        green_until = max((run.span.stop for run in step_runs if run.green), default=0)
        green = green or green_until > 0
        looks_red = looks_red or (not red and fallback.looks_red(step.lines[green_until:], after_green=green_until > 0))
        blamed.append(step)
    if not failures and (red or looks_red):
        failures = [fallback.best_guess(blamed or job.steps)]
    suites = [run for run in runs if run.is_suite]
    stopped_early = any(run.tally is None for run in suites)
    return conclude(
        Reading(
            outcome="passed" if job.green or (green and not stopped_early) else "unknown",
            failures=tuple(failures),
            flaky=tuple(test for run in runs for test in run.flaky),
            passed=tuple(test for run in runs for test in run.passed if test not in excused),
            skipped=tuple(test for run in runs for test in run.skipped),
            # A tally that counts failures which are not listed would mislead.
            tally=None if excused else total([run.tally for run in suites]),
            notices=(notice,) if notice else (),
        )
    )


def _runs_in(lines: Sequence[str], readers: Sequence[LogReader]) -> list[ToolRun]:
    explained = bytearray(len(lines) + 1)
    runs: list[ToolRun] = []
    for reader in readers:
        found = [run for run in reader(lines) if not explained[run.span.start]]
        for run in found:
            if not run.symptom:
                explained[run.span.start : run.span.stop] = b"\1" * len(run.span)
        runs += found
    return sorted(runs, key=lambda run: run.span.start)


def _causes(runs: Sequence[ToolRun]) -> list[Failure]:
    causes = [failure for run in runs if not run.symptom for failure in run.failures]
    return causes or [failure for run in runs for failure in run.failures]
