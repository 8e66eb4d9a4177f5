"""Name the workflows that may be the project's CI, but run only on events that do not count."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from state.markup import first_few
from triage.sources.workflow_run import QUEUE_EVENT, WorkflowRun

_OFTEN_CI = ("workflow_run", "repository_dispatch")


@dataclass(frozen=True)
class IgnoredWorkflows:
    events: Mapping[str, str]
    """By the workflow's name."""

    @property
    def may_be_tests(self) -> bool:
        return any(event in _OFTEN_CI for event in self.events.values())

    @property
    def cause(self) -> str:
        return f"Not read as CI: {first_few([f'{name}, which runs on {on}' for name, on in self.events.items()])}."

    @property
    def remedy(self) -> str:
        events = ", ".join(sorted(set(self.events.values())))
        return (
            f"If that tests the default branch, add {events} to `events` in .github/dawnpatrol.yml. "
            "If not, add the workflow to `ignore.workflows`."
        )


def ignored_workflows(
    names: Mapping[int, str], runs: Iterable[WorkflowRun], counted: Collection[int], *, only_red: bool
) -> IgnoredWorkflows | None:
    """Judge the watched workflows in `names` by their listed runs. Those in `counted` have a run that counts.

    Beside CI that counts, only an event that often starts tests is named: with `only_red`, while its run is red.
    """
    newest = {
        run.workflow: run
        for run in sorted(runs, key=lambda run: run.order)
        if run.workflow in names and run.workflow not in counted and run.result
        if run.event not in ("push", "schedule", QUEUE_EVENT) and not run.event.startswith("pull_request")
    }
    has_ci = any(number in counted for number in names)
    events = {
        names[number]: run.event
        for number, run in newest.items()
        if not has_ci or (run.event in _OFTEN_CI and (run.result == "red" or not only_red))
    }
    return IgnoredWorkflows(events) if events else None
