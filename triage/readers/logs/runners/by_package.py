"""Run the runners' readers over a step, keeping apart the packages of a monorepo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from triage.readers.preprocessing.packages import package_starts
from triage.readers.preprocessing.steps import LogStep
from triage.readers.protocols import LogReader, ToolRun

_MOST_PARTS = 2_000


def runs_in(step: LogStep, readers: Sequence[LogReader]) -> list[ToolRun]:
    """Read a step. A test that fails in several packages gets each one's name in front: `package > test`."""
    whole = _read(step.lines, readers)
    if not any(run.failures for run in whole):
        return whole
    # A test can print what looks like a heading.
    inside_a_suite = bytearray(len(step.lines) + 1)
    for run in whole:
        if run.tally and len(run.span) > 1:
            inside_a_suite[run.span.start + 1 : run.span.stop] = b"\1" * (len(run.span) - 1)
    starts = [(at, name) for at, name in package_starts(step.lines, step.labels) if not inside_a_suite[at]]
    if len({name for _, name in starts if name}) < 2 or len(starts) > _MOST_PARTS:
        return whole
    runs = [
        (package, replace(run, span=range(start + run.span.start, start + run.span.stop)))
        for (start, package), end in zip(starts, [*(at for at, _ in starts[1:]), len(step.lines)], strict=True)
        for run in _read(step.lines[start:end], readers)
    ]
    failing_in: dict[str, set[str]] = defaultdict(set)
    for package, run in runs:
        for failure in run.failures:
            if failure.test:
                failing_in[failure.test].add(package)
    shared = {test for test, packages in failing_in.items() if len(packages) > 1}
    named_in_whole = {failure.test for run in whole for failure in run.failures if failure.test}
    if not shared and not failing_in.keys() > named_in_whole:
        return whole
    return [_qualified(run, package, shared) if package else run for package, run in runs]


def _qualified(run: ToolRun, package: str, shared: set[str]) -> ToolRun:
    def named(test: str) -> str:
        return f"{package} > {test}" if test in shared else test

    return replace(
        run,
        failures=[failure.but(test=failure.test and named(failure.test)) for failure in run.failures],
        passed=[*map(named, run.passed)],
        skipped=[*map(named, run.skipped)],
        flaky=[*map(named, run.flaky)],
    )


def _read(lines: Sequence[str], readers: Sequence[LogReader]) -> list[ToolRun]:
    explained = bytearray(len(lines) + 1)
    runs: list[ToolRun] = []
    for reader in readers:
        found = [run for run in reader(lines) if not explained[run.span.start]]
        for run in found:
            if not run.is_secondary:
                explained[run.span.start : run.span.stop] = b"\1" * len(run.span)
        runs += found
    return sorted(runs, key=lambda run: run.span.start)
