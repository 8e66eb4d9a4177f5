"""Run every log reader over a job's steps, and choose the job's failures."""

from collections.abc import Sequence

from state.config.project import LogPattern
from state.models.reading import Failure, Reading
from triage.readers.conclusion import conclude
from triage.readers.logs import fallback
from triage.readers.logs.causes import StepCauses, causes_in
from triage.readers.logs.commands import class_of_command
from triage.readers.logs.gate import gate_failure
from triage.readers.logs.patterns import pattern_failures
from triage.readers.logs.runners.by_package import runs_in
from triage.readers.logs.runners.hangs import was_silent_before_cancel, with_hung_tests
from triage.readers.logs.runners.no_tests import tally_of
from triage.readers.preprocessing.cleaning import clean, cut_lines_notice
from triage.readers.preprocessing.document import Document
from triage.readers.preprocessing.sampling import bounded_lines
from triage.readers.preprocessing.steps import LogStep, parse_log
from triage.readers.protocols import LogReader, ToolRun


def read_log(
    document: Document,
    readers: Sequence[LogReader],
    *,
    known_red: bool,
    patterns: Sequence[LogPattern] = (),
    green: Document | None = None,
) -> Reading:
    raw_lines, notice = bounded_lines(document, [pattern.match for pattern in patterns])
    job = parse_log(clean(raw_lines))
    red = known_red or job.red
    cancel_is_hang = known_red or (red and was_silent_before_cancel(raw_lines))
    steps_to_check = {id(step) for step in job.steps_to_check if red or not job.green}
    runs: list[ToolRun] = []
    found: list[StepCauses] = []
    checked_steps: list[LogStep] = []
    saw_pass, looks_red, allowed_to_fail = job.green, False, set[str | None]()
    for step in job.steps:
        step_runs = runs_in(step, readers)
        runs += step_runs
        if id(step) not in steps_to_check:
            allowed_to_fail.update(failure.test for run in step_runs for failure in run.failures)
            continue
        green_until = max((run.span.stop for run in step_runs if run.green), default=0)
        saw_pass = saw_pass or green_until > 0
        looks_red = looks_red or (not red and fallback.looks_red(step.lines[green_until:], after_green=green_until > 0))
        from_patterns = pattern_failures(step_runs, step.lines, patterns)
        causes = StepCauses(from_patterns) if from_patterns else causes_in(step, step_runs, red=red or looks_red)
        if (red or looks_red) and not from_patterns:
            causes = with_hung_tests(causes, step, step_runs, cancel_is_hang=cancel_is_hang)
        if found and _only_timed_out(causes) and class_of_command(step) != "test":
            # A step that gathers logs after a failure can wait on what failed until its own time limit.
            continue
        if causes.failures or step.failed:
            found.append(causes)
        checked_steps.append(step)
    failures = _across_steps(found)
    if not any(causes.sure and causes.failures for causes in found) and (gate := gate_failure(job)):
        failures = [gate]
    if not failures and (red or looks_red):
        failures = [fallback.best_guess(checked_steps or job.steps)]
    shown_steps: Sequence[LogStep] = checked_steps
    if green and failures and not any(failure.test for failure in failures):
        from triage.readers.logs.green_lines import without_green_lines  # Only a comparison pays for it.

        failures, shown_steps = without_green_lines(failures, checked_steps or job.steps, green)
    stopped_early = any(run.is_suite and run.tally is None for run in runs)
    hung = {run.unfinished.name for run in runs if run.unfinished} & {failure.test for failure in failures}
    reading = conclude(
        Reading(
            outcome="passed" if job.green or (saw_pass and not stopped_early) else "unknown",
            failures=tuple(failures),
            flaky=tuple(test for run in runs for test in run.flaky),
            passed=tuple(test for run in runs for test in run.passed if test not in allowed_to_fail),
            skipped=tuple(test for run in runs for test in run.skipped),
            # A tally that counts failures which are not listed would mislead.
            tally=None
            if allowed_to_fail or hung
            else tally_of(runs, checked_steps if failures else job.steps, failed=bool(failures)),
            notices=tuple(filter(None, [notice, cut_lines_notice(raw_lines)])),
        )
    )
    return _with_context(reading, shown_steps)


def _only_timed_out(causes: StepCauses) -> bool:
    return [(f.runner, f.message.startswith("The action ")) for f in causes.failures] == [("timeout", True)]


def _across_steps(found: Sequence[StepCauses]) -> list[Failure]:
    """Join the steps' failures. A later step often fails because of an earlier one, so it needs an error of its own."""
    sure = [failure for causes in found if causes.sure for failure in causes.failures]
    if not found or found[0].sure:
        return sure or [failure for causes in found for failure in causes.failures]
    return [*found[0].failures, *sure]


def _with_context(reading: Reading, steps: Sequence[LogStep]) -> Reading:
    """Add other error lines to the excerpt: a rule matches one line, and the reason can be on another."""
    if not steps or not any(failure.runner and not failure.test for failure in reading.failures):
        return reading
    return reading.but(excerpt=fallback.with_more_errors(reading.excerpt, steps))
