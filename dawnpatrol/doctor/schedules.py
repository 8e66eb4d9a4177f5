"""Whether ticks come, and whether the routines' schedules are kept."""

from datetime import UTC, datetime, timedelta

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.heartbeat import SLACK_ON_ACTIONS, shown
from dawnpatrol.doctor.result import CheckResult, ok, problem, unknown
from dawnpatrol.doctor.workflow import has_routines_workflow, has_triage_workflow
from dawnpatrol.install.local.machine import SCHEDULERS
from gateways import clock
from state.config.routine import Routine
from state.models.routine_state import RoutineState

_SLACK_HERE = timedelta(minutes=15)
_INSTALL = (
    "Install a heartbeat with `dawnpatrol init --heartbeat actions|cron|systemd`, or keep `dawnpatrol loop` open."
)


def check_ticks(context: DoctorContext) -> CheckResult:
    if (kind := context.scheduler) is None:
        return ok("Neither cron nor systemd was chosen in this clone.")
    clone, scheduler = context.clone.need(), SCHEDULERS[kind]
    again = f"Run `dawnpatrol init --heartbeat {kind}` if a path has changed, then: {scheduler.enable_command(clone)}"
    if not clone.last_tick.exists():
        return problem(
            f"{kind} has not ticked yet.", f"Enable it, and wait a minute: {scheduler.enable_command(clone)}"
        )
    last = datetime.fromtimestamp(clone.last_tick.stat().st_mtime, UTC)
    if clock.now() - last > _SLACK_HERE:
        return problem(f"{kind} last ticked {shown(last)}, and should every minute.", again)
    if (code := clone.last_tick.read_text(errors="replace").strip()) not in ("0", ""):
        return problem(f"The last tick from {kind} exited with {code}.", f"Read {scheduler.where_it_logs(clone)}")
    return ok(f"{kind} last ticked {shown(last)}.")


def check_schedules(context: DoctorContext) -> CheckResult:
    routines = context.catalog.need().routines
    # On Actions, triage keeps to its workflow's schedule, which `heartbeat` checks.
    ticks_triage = context.scheduler or not has_triage_workflow(context.root)
    scheduled = [routine for routine in routines.values() if routine.cron and (ticks_triage or not routine.is_builtin)]
    if not scheduled:
        return ok("No routine has one.")
    routine_state, now = context.routine_state.need(), clock.now()
    on_actions = not context.scheduler and has_routines_workflow(context.root)
    slack = SLACK_ON_ACTIONS if on_actions else _SLACK_HERE
    if context.scheduler:
        remedy = "See `ticks`."
    else:
        remedy = "See that the routines' workflow is enabled, and read its last run." if on_actions else _INSTALL
    late, unseen = [], []
    for routine in scheduled:
        assert routine.cron is not None
        cursor = routine_state.cursors.get(routine.name)
        if cursor is None or cursor.timetable != str(routine.cron):
            unseen.append(routine.name)
        elif (due := routine.cron.next_after(cursor.at)) and now - due > slack:
            rivals = {other.name for other in routines.values() if other.lock_name == routine.lock_name}
            if not _may_be_waiting(routine_state, routine, rivals, now):
                late.append(f"{routine.name} was due {shown(due)}")
    if late:
        return problem(f"The heartbeat seems dead: {'; '.join(late)}.", remedy)
    if unseen:
        return unknown(f"No tick has seen the schedule of {', '.join(unseen)} yet.", remedy)
    return ok(f"None is overdue: {', '.join(routine.name for routine in scheduled)}.")


def _may_be_waiting(routine_state: RoutineState, routine: Routine, rivals: set[str], now: datetime) -> bool:
    """A live heartbeat also leaves a fire due: behind a lock, or while its `after` is not ready."""
    at_work = {
        run.routine for run in routine_state.runs if run.status == "running" and run.deadline and run.deadline > now
    }
    if not rivals.isdisjoint(at_work):
        return True
    if routine.after is None:
        return False
    last = next(
        (run for run in reversed(routine_state.runs_of(routine.after)) if run.status not in ("locked", "skipped")), None
    )
    if last is None or last.status not in ("done", "silent", "awaiting-approval"):
        return True
    newest = routine_state.newest_output(routine.after)
    return newest is not None and (newest.awaits_approval or bool(newest.withdrawn))
