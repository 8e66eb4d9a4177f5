"""The routines: their files, their variables, and the outputs that wait."""

import os
import shlex

from dawnpatrol.commands.helpers.env_file import read_env_file
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, explained, ok, problem, unknown
from dawnpatrol.doctor.workflow import has_routines_workflow
from dawnpatrol.install.local.launcher import variables_in_launcher
from dawnpatrol.install.needs import needed_variables
from routines.delivery.queue import MOST_TRIES
from state.markup import count, first_few

_FOR_OTHERS = 0o077


def check_files(context: DoctorContext) -> CheckResult:
    catalog = context.catalog.get()
    errors = list(catalog.broken.values())
    if len(errors) == 1:
        return explained("problem", errors[0])
    if errors:
        return problem(" ".join(errors), "Mend these files. The other routines still run.")
    return ok(f"Valid: {', '.join(catalog.routines)}.")


def check_variables(context: DoctorContext) -> CheckResult:
    # The line `agent` has looked at this terminal for the lanes' key, but a heartbeat here has other variables.
    needs = needed_variables(context.config.need(), context.catalog.need(), for_lanes=context.scheduler is not None)
    variables, where, remedy = dict(os.environ), "in this terminal", "Set them before you run the routines."
    if context.scheduler:
        clone = context.clone.need()
        file, variables = clone.env_file, variables_in_launcher(clone)
        where, remedy = f"in {file}", "Give that file a NAME=value line for each."
        if file.exists():
            if file.stat().st_mode & _FOR_OTHERS:
                return problem(f"{file} is open to other users.", f"Run: chmod 600 {shlex.quote(str(file))}")
            variables |= read_env_file(file)
    missing = [f"{need.name} ({', '.join(need.users)})" for need in needs if not need.is_met_by(variables)]
    if not missing:
        return ok(f"Set {where}: {', '.join(need.name for need in needs)}." if needs else "No routine needs any.")
    detail = f"Not set {where}: {', '.join(missing)}."
    if not context.scheduler and has_routines_workflow(context.root):
        return unknown(detail, "On Actions, see that each is a repository secret.")
    return problem(detail, remedy)


def check_approvals(context: DoctorContext) -> CheckResult:
    waiting = [f"{run.routine} ({run.run_id})" for run in context.routine_state.need().runs if run.awaits_approval]
    if not waiting:
        return ok("Nothing awaits approval.")
    # Waiting is what a gate is for, so it is no fault of the set-up.
    return CheckResult("ok", f"Awaiting approval: {first_few(waiting)}.", "`dawnpatrol approve` shows them.")


def check_deliveries(context: DoctorContext) -> CheckResult:
    pending = [(run, delivery) for run in context.routine_state.need().runs for delivery in run.pending]
    failed = [(run, delivery) for run, delivery in pending if delivery.error]
    if not failed:
        return ok(f"{count(len(pending), 'message')} queued, and not tried yet." if pending else "Nothing is queued.")
    routes = list(dict.fromkeys(f"{run.routine} to {delivery.label}" for run, delivery in failed))
    given_up = sum(delivery.attempts >= MOST_TRIES for _, delivery in failed)
    return problem(
        f"{count(len(failed), 'message')} not delivered: {first_few(routes)}. The newest error: {failed[-1][1].error}",
        "Put that right, then run `dawnpatrol deliver`." + (f" Ticks have given up on {given_up}." if given_up else ""),
    )
