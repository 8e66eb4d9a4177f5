"""What cron and systemd have in common: the launcher, triage's schedule and the secrets."""

import shlex
from pathlib import Path

from dawnpatrol.install.choices import Choices
from dawnpatrol.install.generated import ExistingFile, GeneratedFile, HeartbeatSetup
from dawnpatrol.install.local import schedulers
from dawnpatrol.install.local.launcher import launcher_for
from dawnpatrol.install.needs import needed_variables
from dawnpatrol.install.project import WORKFLOWS, InitProject
from state.config.project import AgentSettings
from state.config.routine_files import FOLDER, path_of
from state.models.run_record import TRIAGE


class _WrittenOnce(GeneratedFile):
    """A file that we never rewrite, so it needs no checksum."""

    @property
    def text(self) -> str:
        return self.body


def has_triage_file(root: Path) -> bool:
    return any((root / FOLDER).glob(f"{TRIAGE}.[mM][dD]"))


def local_heartbeat(project: InitProject, kind: str, choices: Choices) -> HeartbeatSetup:
    clone, catalog = project.clone, project.catalog
    launcher = launcher_for(clone, kind)
    files, enable_steps = schedulers.files_and_steps(kind, clone)
    schedule = [] if has_triage_file(project.root) else [_triage_file(choices)]
    warnings = list(catalog.broken.values())
    triage = catalog.routines.get(TRIAGE)
    timetable = choices.timetable if schedule else triage.cron if triage else None
    if triage and not timetable:
        warnings.append(f"{path_of(TRIAGE)} has no `schedule`, so triage runs only on request.")
    for workflow in sorted((project.root / WORKFLOWS).glob("dawnpatrol*.y*ml")):
        warnings.append(f"{WORKFLOWS / workflow.name} still runs on Actions. Remove it, unless you want both.")
    steps = [
        _secrets_step(project, choices),
        f"Try it as {kind} will run it: `sh {shlex.quote(str(clone.launcher))} tick --dry-run`",
        *enable_steps,
    ]
    return HeartbeatSetup([*schedule, launcher, *files, clone.choice_file(kind)], steps, warnings, timetable)


def _triage_file(choices: Choices) -> GeneratedFile:
    body = f'---\nschedule: "{choices.cron}"\ntimezone: {choices.timezone or "UTC"}\n---\n'
    return _WrittenOnce(ExistingFile(Path(path_of(TRIAGE)), None, is_ours=True), body)


def _secrets_step(project: InitProject, choices: Choices) -> str:
    config, clone = project.config, project.clone
    if config.agent is None and choices.agent_name:
        config = config.but(agent=AgentSettings.model_validate(choices.agent))
    names = list(needed_variables(config, project.catalog))
    if config.github:
        names.append("GITHUB_TOKEN (with GitHub, unless `gh auth token` works without a login session)")
    file, folder = (shlex.quote(str(path)) for path in (clone.env_file, clone.env_file.parent))
    return (
        f"Variables needed: {', '.join(names) or 'none so far'}. "
        f"Give each a NAME=value line in a private file: `mkdir -p {folder} && touch {file} && chmod 600 {file}`"
    )
