"""Set up the chosen heartbeat, and say how to disable the one that this clone had."""

from dataclasses import replace

from dawnpatrol.install.actions import triage_on_actions
from dawnpatrol.install.choices import Choices
from dawnpatrol.install.generated import HeartbeatSetup
from dawnpatrol.install.local.machine import has_triage_file, local_heartbeat
from dawnpatrol.install.local.schedulers import commands_for
from dawnpatrol.install.project import InitProject
from dawnpatrol.install.routines_workflow import routines_on_actions
from state.config.routine_files import path_of
from state.models.run_record import TRIAGE

ACTIONS = "actions"


def heartbeat_for(project: InitProject, kind: str, choices: Choices, *, rescheduled: bool) -> HeartbeatSetup:
    """Generate a heartbeat's files and steps. `rescheduled` means that --cron or --timezone was given."""
    clone = project.clone
    if kind == ACTIONS:
        heartbeat = _both_workflows(project, choices)
    else:
        heartbeat = local_heartbeat(project, kind, choices)
        if rescheduled and has_triage_file(project.root) and heartbeat.schedule != choices.timetable:
            ignored = f"--cron and --timezone change nothing, since {path_of(TRIAGE)} exists. Edit that file."
            heartbeat = replace(heartbeat, warnings=[*heartbeat.warnings, ignored])
    if (old := clone.chosen) in (None, kind):
        return heartbeat
    disable_command = f"Disable the {old} heartbeat: `{commands_for(old, clone).disable}`"
    choice_file = [clone.choice_file(kind)] if kind == ACTIONS else []
    return replace(heartbeat, files=[*heartbeat.files, *choice_file], steps=[disable_command, *heartbeat.steps])


def _both_workflows(project: InitProject, choices: Choices) -> HeartbeatSetup:
    triage = triage_on_actions(project, choices)
    routines = routines_on_actions(project, choices)
    warnings = [*triage.warnings, *routines.warnings]
    if (own := project.catalog.routines.get(TRIAGE)) and own.is_builtin:
        instead = {
            "schedule": f"Triage runs at {choices.timetable}: set that with --cron and --timezone.",
            "events": "To start triage when CI fails, use --on-failure.",
            "when": "Triage runs without that gate.",
        }
        warnings += [
            f"On Actions, `{key}` in {path_of(TRIAGE)} is ignored. {advice}"
            for key, advice in instead.items()
            if getattr(own, key)
        ]
    steps = list(dict.fromkeys([*triage.steps, *routines.steps, *triage.last_steps, *routines.last_steps]))
    return HeartbeatSetup([*triage.files, *routines.files], steps, warnings, choices.timetable)
