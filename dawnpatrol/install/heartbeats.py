"""The chosen heartbeat, and the way to it from the one that this clone had."""

from dataclasses import replace

from dawnpatrol.install.actions import on_actions
from dawnpatrol.install.choices import Choices
from dawnpatrol.install.heartbeat import Heartbeat
from dawnpatrol.install.local.clone import Clone
from dawnpatrol.install.local.machine import SCHEDULERS, has_triage_file, on_this_machine
from dawnpatrol.install.project import Project
from dawnpatrol.install.routines_workflow import routines_on_actions
from state.config.catalog import Catalog, load_catalog
from state.config.routine_files import path_of
from state.models.run_record import TRIAGE

ACTIONS = "actions"


def heartbeat_for(project: Project, clone: Clone, kind: str, choices: Choices, *, rescheduled: bool) -> Heartbeat:
    """`rescheduled` says that this call gave triage's schedule or zone."""
    catalog = load_catalog(project.root, project.config)
    if kind == ACTIONS:
        heartbeat = _both_workflows(project, choices, catalog)
    else:
        heartbeat = on_this_machine(project, clone, kind, choices, catalog)
        if rescheduled and has_triage_file(project.root) and heartbeat.schedule != choices.timetable:
            ignored = f"--cron and --timezone change nothing, since {path_of(TRIAGE)} exists. Edit that file."
            heartbeat = replace(heartbeat, warnings=[*heartbeat.warnings, ignored])
    if (old := clone.chosen) in (None, kind):
        return heartbeat
    disabling = f"Disable the {old} heartbeat: `{SCHEDULERS[old].disabling(clone)}`"
    forgetting = [clone.choice(kind)] if kind == ACTIONS else []
    return replace(heartbeat, files=[*heartbeat.files, *forgetting], steps=[disabling, *heartbeat.steps])


def _both_workflows(project: Project, choices: Choices, catalog: Catalog) -> Heartbeat:
    triage = on_actions(project, choices, None if choices.agent == "none" else choices.agent)
    routines = routines_on_actions(project, choices)
    warnings = [*triage.warnings, *routines.warnings]
    if (own := catalog.routines.get(TRIAGE)) and own.is_builtin:
        instead = {
            "schedule": f"Triage runs at {choices.timetable}: set that with --cron and --timezone.",
            "events": "To wake triage when CI fails, use --on-failure.",
            "when": "Triage runs without that gate.",
        }
        warnings += [
            f"On Actions, `{key}` in {path_of(TRIAGE)} is ignored. {advice}"
            for key, advice in instead.items()
            if getattr(own, key)
        ]
    steps = list(dict.fromkeys([*triage.steps, *routines.steps, *triage.last_steps, *routines.last_steps]))
    return Heartbeat([*triage.files, *routines.files], steps, warnings, choices.timetable)
