"""Decide whether a green job ran the check that had failed."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from difflib import SequenceMatcher

from state.models.finding import JobResult, Problem
from state.models.reading import Reading, Tally
from triage.evidence import CiJob
from triage.findings.fingerprint import key_of_step

_WAIT_FOR_TESTS = timedelta(days=14)
_MAY_COUNT_ONLY_WHEN_RED = ("gradle", "maven", "ant")
_STEP_WORDS = {
    "test": re.compile(r"(?i)test|spec|jest|mocha|e2e|\b[tn]ox\b"),
    "lint": re.compile(r"(?i)lint|format|\bfmt|style|type|mypy|ruff|clippy|pre-commit"),
    "build": re.compile(r"(?i)build|compile"),
}
_SUPPORTING_STEP = re.compile(r"(?i)upload|publish|report|result|cache|install|set ?up|download|debug|\blogs?\b|^post ")


def without_a_run(problem: Problem, red: JobResult, job: CiJob, now: datetime) -> JobResult | None:
    """Return what becomes of a red result if the green job did not run its check. None if it did."""
    if skipped := _skipped_step(problem, red, job.steps):
        since, note = red.no_tests_since or now, f"its job is green, but skipped the step {skipped}"
        # Where the step is only guessed from its name or place, a wrong guess must not keep the finding for ever.
        if skipped not in red.failed_steps and now - since >= _WAIT_FOR_TESTS:
            return red.absent(f"{note} for {_WAIT_FOR_TESTS.days} days")
        return red.but(note=note, no_tests_since=since, green_elsewhere=False)
    if red.tests and job.reading and job.reading.tally == Tally():
        return red.but(note="its job is green, but ran no tests", no_tests_since=None, green_elsewhere=False)
    if red.tests and job.reading and _shows_no_tests(problem, red, job.reading):
        # A wrapper may hide the output of tests that pass, and then no later log would settle it.
        since = red.no_tests_since or now
        if now - since >= _WAIT_FOR_TESTS:
            return red.absent(f"its job has shown no test for {_WAIT_FOR_TESTS.days} days")
        return red.but(note="its job is green, but shows no test that ran", no_tests_since=since, green_elsewhere=False)
    tests_ran = bool(red.tests and job.reading and (job.reading.tally or job.reading.passed))
    if red.failed_steps and job.steps and not tests_ran and not _has_successors(red, job.steps):
        return red.absent("the step that failed was removed")
    return None


def ran_and_passed(job: CiJob, step_key: str) -> bool:
    """Judge a job of whose failure only the step's key is known, if that. Without it, any skipped check counts."""
    own = [name for name in job.steps if key_of_step(name) == step_key]
    checks = own or [name for name in job.steps if not _SUPPORTING_STEP.search(name)]
    ran_no_tests = job.reading is not None and job.reading.tally == Tally()
    return job.result == "green" and not ran_no_tests and all(job.steps[name] != "skipped" for name in checks)


def _skipped_step(problem: Problem, red: JobResult, steps: Mapping[str, str]) -> str | None:
    if red.failed_steps:
        # Later ones may be steps that run only after a failure, which a green job always skips.
        names = _successors(red.failed_steps[0], red, steps)
    elif words := _STEP_WORDS.get(problem.failure_class):
        # The step that failed was not stored, so go by the steps' names.
        names = [name for name in steps if words.search(name) and not _SUPPORTING_STEP.search(name)]
    else:
        return None
    return names[0] if {steps[name] for name in names} == {"skipped"} else None


def _has_successors(red: JobResult, steps: Mapping[str, str]) -> bool:
    return any(_successors(step, red, steps) for step in red.failed_steps)


def _successors(step: str, red: JobResult, steps: Mapping[str, str]) -> list[str]:
    """Find a step among a later run's: by its name, else the new steps in its place, else any new step."""
    if step in steps:
        return [step]
    place, names = red.steps.index(step), list(steps)
    changes = SequenceMatcher(None, red.steps, names, autojunk=False).get_opcodes()
    in_its_place = next(names[start:stop] for _, first, last, start, stop in changes if first <= place < last)
    new = [name for name in in_its_place if name not in red.steps] or [n for n in names if n not in red.steps]
    return [name for name in new if not _SUPPORTING_STEP.search(name)] or new


def _shows_no_tests(problem: Problem, red: JobResult, reading: Reading) -> bool:
    if reading.tally or reading.passed or reading.flaky or reading.skipped:
        return False
    # A missing count means something only in a whole log, from a runner that counted before and always does.
    is_whole = reading.outcome != "unreadable" and not reading.notices
    return is_whole and red.tally is not None and problem.failures[0].runner not in _MAY_COUNT_ONLY_WHEN_RED
