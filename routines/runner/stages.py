"""Run routines one at a time, each after the one that it waits for, until none has more to do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from gateways import clock
from routines.runner.approved_first import why_approved_work_goes_first
from routines.runner.context import RoutineContext
from routines.runner.ready import for_each_job, ready_triggers
from routines.runner.run_once import run_once
from routines.runner.start import record_as_not_run
from routines.runner.trigger import READY, RunTrigger, Waiting
from routines.subjects.jobs import review_jobs
from state.config.routine import Routine
from state.models.run_record import RunRecord, new_run_id


@dataclass(frozen=True)
class StageResult:
    routine: str
    result: RunRecord | Waiting


def waits_for_upstream(routine: Routine) -> str:
    return f"`{routine.name}` waits for `{routine.after}`, which has not run yet."


def run_with_later_stages(
    context: RoutineContext, routine: Routine, trigger: RunTrigger, ready: RunTrigger = READY
) -> Iterator[StageResult]:
    """Run one routine, and whatever is then ready in the chain from it on. One that was asked for leaves a record."""
    stages, has_run = context.catalog.stages_from(routine.name), False
    ready = replace(ready, subject=trigger.subject)
    for step in StageRunner(
        context, stages, lambda stage: trigger if stage.name == routine.name else None, ready
    ).run():
        is_own = step.routine == routine.name
        if is_own and isinstance(step.result, Waiting) and trigger.is_asked and not has_run:
            run_id = new_run_id(clock.now())
            yield StageResult(step.routine, record_as_not_run(context, routine, trigger, run_id, step.result))
        else:
            yield step
        has_run |= is_own


class StageRunner:
    """Goes through the routines again while any ran, since a job that ends makes room for the next.

    A routine's schedule, event or request counts once, and each job gets one run of each stage, so this ends.
    """

    def __init__(
        self,
        context: RoutineContext,
        routines: Sequence[Routine],
        trigger_of: Callable[[Routine], RunTrigger | None],
        ready: RunTrigger = READY,
    ) -> None:
        self._context, self._routines, self._trigger_of, self._ready = context, routines, trigger_of, ready
        self._unanswered = {routine.name for routine in routines}
        self._tried: set[tuple[str, str | None]] = set()
        self._waiting: dict[str, Waiting] = {}
        self._behind_approved: set[str] = set()

    def run(self) -> Iterator[StageResult]:
        """Yield each run as it ends, and at last the routines that still wait."""
        has_run = True
        while has_run:
            has_run = False
            review_jobs(self._context)
            for routine in self._routines:
                for run in self._runs_of(routine):
                    has_run = True
                    yield StageResult(routine.name, run)
        yield from (StageResult(name, waiting) for name, waiting in self._waiting.items())

    def _runs_of(self, routine: Routine) -> Iterator[RunRecord]:
        ready, name = self._ready, routine.name
        if trigger := self._trigger_now(routine):
            self._waiting.pop(name, None)
            local, state = self._context.local, self._context.state
            yield from self._run_each(routine, for_each_job(local, state, routine, trigger, clock.now()))
            if name in self._waiting and self._behind_approved and trigger.due:
                self._unanswered.add(name)  # Its upstream may run once the approved work has gone on.
            if routine.for_each and trigger.is_asked:
                ready = trigger  # A request also retries the jobs that were given up.
        local, state = self._context.local, self._context.state
        triggers = ready_triggers(local, state, local.catalog.routines[name], ready, clock.now())
        yield from self._run_each(routine, [each for each in triggers if (name, each.job) not in self._tried])

    def _trigger_now(self, routine: Routine) -> RunTrigger | None:
        """Return the routine's schedule, event or request, if it has one that need not wait."""
        name = routine.name
        trigger = self._trigger_of(routine) if name in self._unanswered else None
        self._unanswered.discard(name)
        self._behind_approved.discard(name)
        if trigger is None:
            return None
        self._context = context = self._context.with_current_files()
        if trigger.name == "schedule" and (reason := self._why_approved_work_goes_first(routine)):
            self._behind_approved.add(name)
        elif routine.after in self._waiting.keys() - self._behind_approved and not context.catalog.has_jobs(name):
            reason = waits_for_upstream(routine)
        else:
            return trigger
        self._waiting[name] = Waiting(reason)
        self._unanswered.add(name)
        return None

    def _why_approved_work_goes_first(self, routine: Routine) -> str | None:
        local, state = self._context.local, self._context.state
        return why_approved_work_goes_first(local, state, routine, clock.now(), lambda r: bool(self._trigger_of(r)))

    def _run_each(self, routine: Routine, triggers: list[RunTrigger]) -> Iterator[RunRecord]:
        for trigger in triggers:
            self._tried.add((routine.name, trigger.job))
            result = run_once(self._context, routine, trigger)
            if isinstance(result, Waiting):
                self._waiting[routine.name] = result
            else:
                yield result
