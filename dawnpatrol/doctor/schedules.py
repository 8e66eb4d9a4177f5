"""Check that ticks happen, and that no scheduled routine is overdue."""

from datetime import UTC, datetime, timedelta

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.heartbeat import SLACK_ON_ACTIONS, in_utc
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from dawnpatrol.doctor.workflow import has_routines_workflow, has_triage_workflow
from dawnpatrol.install.local.schedulers import commands_for
from gateways import clock
from routines.runner.approved_first import later_gate_of
from routines.runner.budget import grant_for
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import RoutineState

_LOCAL_SLACK = timedelta(minutes=15)
_INSTALL = (
    "Install a heartbeat with `dawnpatrol init --heartbeat actions|cron|systemd`, or keep `dawnpatrol loop` open."
)


def check_ticks(context: DoctorContext) -> CheckResult:
    if (kind := context.scheduler) is None:
        return ok("Neither cron nor systemd was chosen in this clone.")
    clone = context.clone.need()
    commands = commands_for(kind, clone)
    again = f"Run `dawnpatrol init --heartbeat {kind}` if a path has changed, then: {commands.enable}"
    if not clone.last_tick.exists():
        return problem(f"{kind} has not ticked yet.", f"Enable it, and wait a minute: {commands.enable}")
    last = datetime.fromtimestamp(clone.last_tick.stat().st_mtime, UTC)
    if clock.now() - last > _LOCAL_SLACK:
        return problem(f"{kind} last ticked {in_utc(last)}, and should every minute.", again)
    if (code := clone.last_tick.read_text(errors="replace").strip()) not in ("0", ""):
        return problem(f"The last tick from {kind} exited with {code}.", f"Read {commands.log}")
    return ok(f"{kind} last ticked {in_utc(last)}.")


def check_schedules(context: DoctorContext) -> CheckResult:
    catalog = context.catalog.need()
    routines = {name: routine for name, routine in catalog.routines.items() if routine.enabled}
    # On Actions, triage keeps to its workflow's schedule, which `heartbeat` checks.
    ticks_triage = context.scheduler or not has_triage_workflow(context.root)
    scheduled = [routine for routine in routines.values() if routine.cron and (ticks_triage or not routine.is_builtin)]
    if not scheduled:
        return ok("No routine has one.")
    state, now = context.routine_state.need(), clock.now()
    on_actions = not context.scheduler and has_routines_workflow(context.root)
    slack = SLACK_ON_ACTIONS if on_actions else _LOCAL_SLACK
    if context.scheduler:
        remedy = "See `ticks`."
    else:
        remedy = "See that the routines' workflow is enabled, and read its last run." if on_actions else _INSTALL
    late, unseen = [], []
    for routine in scheduled:
        assert routine.cron is not None
        cursor = state.cursors.get(routine.name)
        if cursor is None or cursor.timetable != str(routine.cron):
            unseen.append(routine.name)
        elif (due := routine.cron.next_after(cursor.at)) and now - due > slack:
            same_lock = {other.name for other in routines.values() if other.lock_name == routine.lock_name}
            if not (_is_locked(state, same_lock, now) or _waits_in_its_chain(catalog, state, routine, now, slack)):
                late.append(f"{routine.name} was due {in_utc(due)}")
    if late:
        overdue = f"{'; '.join(late)}."
        return CheckResult("problem", f"The heartbeat seems dead: {overdue}", remedy, overdue)
    if unseen:
        return unknown(f"No tick has seen the schedule of {', '.join(unseen)} yet.", remedy)
    return ok(f"None is overdue: {', '.join(routine.name for routine in scheduled)}.")


def _is_locked(state: RoutineState, same_lock: set[str], now: datetime) -> bool:
    running = {run.routine for run in state.runs if run.status == "running" and run.deadline and run.deadline > now}
    return not same_lock.isdisjoint(running)


def _waits_in_its_chain(
    catalog: Catalog, state: RoutineState, routine: Routine, now: datetime, slack: timedelta
) -> bool:
    """Tell whether a due run may be waiting for another stage, although the heartbeat works."""
    if catalog.has_jobs(routine.name):
        return routine.after is not None and bool(grant_for(state, routine, now).refusal)
    others = {stage.name for stage in catalog.stages_from(catalog.first_stage(routine.name).name)} - {routine.name}
    # A tick has just run another stage, or none has had the time to act on an approval.
    moments = [run.started_at for run in state.runs if run.routine in others and run.trigger == "schedule"]
    moments += [run.approval.at for run in state.runs if run.routine in others and run.approval]
    if any(now - moment <= slack for moment in moments) or later_gate_of(catalog, state, routine):
        return True
    earlier = [stage for stage in catalog.routines.values() if routine in catalog.stages_from(stage.name)[1:]]
    return any(_holds_later_stages_up(state, stage) for stage in earlier)


def _holds_later_stages_up(state: RoutineState, stage: Routine) -> bool:
    ran = [run for run in state.runs_of(stage.name) if run.status not in ("locked", "skipped")]
    if not stage.enabled or not ran or ran[-1].status not in ("done", "silent", "awaiting-approval"):
        return True
    newest = state.newest_output(stage.name)
    return newest is not None and (newest.awaits_approval or bool(newest.withdrawn))
