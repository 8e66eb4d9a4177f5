"""Check the routines' files, variables, workflow and waiting outputs."""

import os
import shlex

from dawnpatrol.commands.helpers.env_file import read_env_file
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, from_error, ok, problem, unknown
from dawnpatrol.doctor.workflow import ROUTINES_WORKFLOW, has_routines_workflow, has_triage_workflow, workflow_files
from dawnpatrol.install.local.launcher import variables_in_launcher
from dawnpatrol.install.needs import is_set, needed_variables
from dawnpatrol.views.run_view import name_of
from routines.actions.layout import REGENERATE, layout_of, parse_layout
from routines.delivery.queue import MOST_TRIES
from state.config.catalog import open_to_strangers
from state.markup import count, first_few

_GROUP_AND_OTHER_BITS = 0o077


def check_files(context: DoctorContext) -> CheckResult:
    catalog = context.catalog.get()
    errors = list(catalog.broken.values())
    if len(errors) == 1:
        return from_error("problem", errors[0])
    if errors:
        return problem(" ".join(errors), "Fix these files. The other routines still run.")
    valid = f"Valid: {', '.join(catalog.routines)}."
    for routine in catalog.routines.values():
        if event := catalog.strangers_event(routine):
            return from_error("ok", f"{valid} {open_to_strangers(routine, event)}")
    return ok(valid)


def check_variables(context: DoctorContext) -> CheckResult:
    # The `agent` check looks for the lanes' key in this terminal, but cron and systemd have other variables.
    needs = needed_variables(context.config.need(), context.catalog.need(), for_lanes=context.scheduler is not None)
    variables, where, remedy = dict(os.environ), "in this terminal", "Set them before you run the routines."
    if context.scheduler:
        clone = context.clone.need()
        file, variables = clone.env_file, variables_in_launcher(clone)
        where, remedy = f"in {file}", "Give that file a NAME=value line for each."
        if file.exists():
            if file.stat().st_mode & _GROUP_AND_OTHER_BITS:
                return problem(f"{file} is open to other users.", f"Run: chmod 600 {shlex.quote(str(file))}")
            variables |= read_env_file(file)
    missing = [f"{name} ({', '.join(users)})" for name, users in needs.items() if not is_set(name, variables)]
    if not missing:
        return ok(f"Set {where}: {', '.join(needs)}." if needs else "No routine needs any.")
    detail = f"Not set {where}: {', '.join(missing)}."
    if not context.scheduler and has_routines_workflow(context.root):
        return unknown(detail, "On Actions, see that each is a repository secret.")
    return problem(detail, remedy)


def check_approvals(context: DoctorContext) -> CheckResult:
    waiting = [f"{name_of(run)} ({run.run_id})" for run in context.routine_state.need().runs if run.awaits_approval]
    if not waiting:
        return ok("Nothing awaits approval.")
    # Waiting for approval is normal, and no fault of the set-up.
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
        "Fix that, then run `dawnpatrol deliver`." + (f" Ticks have given up on {given_up}." if given_up else ""),
    )


def check_routines_workflow(context: DoctorContext) -> CheckResult:
    catalog = context.catalog.need()
    wanted = layout_of(catalog, context.config.need())
    files = workflow_files(context.root, ROUTINES_WORKFLOW)
    if not files:
        automatic = [name for name in wanted if catalog.routines[name].cron or catalog.routines[name].events]
        automatic = [name for name in automatic if catalog.routines[name].enabled]
        uses_actions = not context.scheduler and has_triage_workflow(context.root)
        if automatic and uses_actions and not _ticks_elsewhere(context, automatic):
            return problem(f"Triage has a workflow, but none runs {', '.join(automatic)}.", REGENERATE)
        return ok("There is none, and none is needed.")
    path, variables = files[0].path, files[0].content.get("env")
    if not wanted and not catalog.broken:
        return problem(f"{path} has no routine left to run.", "Delete it.")
    written = parse_layout(str(variables.get("DAWNPATROL_LAYOUT", "")) if isinstance(variables, dict) else "")
    # The `routines` check reports a broken file.
    names = (wanted | written).keys() - catalog.broken.keys()
    if changed := [name for name in names if wanted.get(name) != written.get(name)]:
        return problem(f"{path} is out of date for {', '.join(sorted(changed))}.", REGENERATE)
    return ok(f"{path} matches the routines.")


def _ticks_elsewhere(context: DoctorContext, names: list[str]) -> bool:
    """Tell whether a tick, on any machine, has seen these routines. The `schedules` check says if it still does."""
    routine_state = context.routine_state.or_none()
    return routine_state is not None and any(name in routine_state.cursors for name in names)
