"""pytest's terminal output."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from state.models.reading import Tally
from triage.readers.logs.runners.pytest.failures import failures_of
from triage.readers.logs.runners.pytest.session import PytestSession
from triage.readers.logs.runners.pytest.splitting import sessions_in
from triage.readers.logs.runners.pytest.stack_dumps import timed_out_test
from triage.readers.protocols import ToolRun, UnfinishedTest


def read_pytest(lines: Sequence[str]) -> list[ToolRun]:
    runs: list[ToolRun] = []
    for session in sessions_in(lines):
        run = _run_of(session)
        if session.reruns_last_failures and run.green and runs:
            runs[-1] = _after_green_rerun(runs[-1], run)
            run = replace(run, tally=Tally())
        runs.append(run)
        for test, at in session.unfinished.items() if session.counts is None else ():
            runs.append(ToolRun(range(at, at), unfinished=UnfinishedTest(test, "pytest")))
    return runs


def _run_of(session: PytestSession) -> ToolRun:
    failures = failures_of(session)
    if session.dump and session.counts is None:
        running = next(iter(session.unfinished)) if len(session.unfinished) == 1 else None
        failures += filter(None, [timed_out_test(session.dump, session.root, running)])
    tally = _tally(session)
    passed = session.tests("PASSED", "XPASS")
    # A session that died has not explained the lines after its start.
    explained = failures or tally
    return ToolRun(
        span=range(session.start, session.end if explained else session.start),
        failures=failures,
        green=bool(tally and not failures and tally.passed + tally.skipped > session.count("deselected")),
        is_suite=True,
        tally=tally,
        passed=passed,
        skipped=session.tests("SKIPPED", "XFAIL"),
        flaky=_flaky(session, passed, ran_to_end=bool(tally)),
    )


def _flaky(session: PytestSession, passed: Sequence[str], *, ran_to_end: bool) -> list[str]:
    """List the retried tests. A plugin's report gives bare names, which get the fullest id that the log shows."""
    if reruns := session.tests("RERUN"):
        return reruns if ran_to_end else [*filter(set(passed).__contains__, reruns)]
    by_name: dict[str, list[str]] = defaultdict(list)
    for test in passed:
        by_name[test.rpartition("::")[2]].append(test)
    file = next(iter(session.retried_files)) if len(session.retried_files) == 1 else ""
    return [
        by_name[name][0] if len(by_name[name]) == 1 else f"{file}::{name}" if file else name
        for name in session.passed_on_retry
    ]


def _tally(session: PytestSession) -> Tally | None:
    if session.counts is None or session.stopped_early or session.had_collection_errors():
        return None
    return Tally(
        passed=session.count("passed", "xpassed"),
        failed=session.count("failed", "error", "errors", "subtests failed"),
        skipped=session.count("skipped", "xfailed", "deselected"),
    )


def _after_green_rerun(first: ToolRun, rerun: ToolRun) -> ToolRun:
    """Mark the first run's failures flaky, if `pytest --last-failed` ran them all again and they passed."""
    tests = [failure.test for failure in first.failures if failure.test]
    if not (rerun.tally and rerun.tally.passed >= len(tests) == len(first.failures)):
        return first
    tally = first.tally and first.tally.but(failed=0, passed=first.tally.passed + len(tests))
    return replace(first, failures=(), flaky=[*first.flaky, *tests], tally=tally)
