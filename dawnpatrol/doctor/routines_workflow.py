"""Whether the routines' workflow was written from the routines as they are now."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem
from dawnpatrol.doctor.workflow import ROUTINES_WORKFLOW, has_triage_workflow, workflow_files
from routines.actions.layout import REGENERATE, layout_of, parse_layout


def check_routines_workflow(context: DoctorContext) -> CheckResult:
    catalog = context.catalog.need()
    wanted = layout_of(catalog, context.config.need())
    files = workflow_files(context.root, ROUTINES_WORKFLOW)
    if not files:
        unasked = [name for name in wanted if catalog.routines[name].cron or catalog.routines[name].events]
        if (
            unasked
            and not context.scheduler
            and has_triage_workflow(context.root)
            and not _ticks_elsewhere(context, unasked)
        ):
            return problem(f"Triage has a workflow, but none runs {', '.join(unasked)}.", REGENERATE)
        return ok("There is none, and none is needed.")
    path, variables = files[0].path, files[0].content.get("env")
    if not wanted and not catalog.broken:
        return problem(f"{path} has no routine left to run.", "Delete it.")
    written = parse_layout(str(variables.get("DAWNPATROL_LAYOUT", "")) if isinstance(variables, dict) else "")
    # A bad file has its own line.
    changed = [
        name for name in wanted | written if wanted.get(name) != written.get(name) and name not in catalog.broken
    ]
    if changed:
        return problem(f"{path} is out of date for {', '.join(sorted(changed))}.", REGENERATE)
    return ok(f"{path} matches the routines.")


def _ticks_elsewhere(context: DoctorContext, names: list[str]) -> bool:
    """Someone's cron, systemd or loop has seen their schedules, and `schedules` says whether it still does."""
    routine_state = context.routine_state.or_none()
    return routine_state is not None and any(name in routine_state.cursors for name in names)
