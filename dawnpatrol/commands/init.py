import sys
from dataclasses import replace
from typing import Any

import click

from dawnpatrol.commands.helpers.options import json_option, routine_named
from dawnpatrol.install.actions import remembered_choices
from dawnpatrol.install.choices import Choices, checked_cron, checked_local_cron, checked_timezone, default_cron
from dawnpatrol.install.chosen_heartbeat import ACTIONS, heartbeat_for
from dawnpatrol.install.example_routines import CopiedExample, copy_example, example_names
from dawnpatrol.install.generated import GeneratedFile
from dawnpatrol.install.local.clone import LOCAL_HEARTBEATS
from dawnpatrol.install.project import InitProject, ProjectCommands
from dawnpatrol.install.skill import skill_file
from dawnpatrol.install.source import normalized
from dawnpatrol.views import output, replay_list
from gateways.errors import UsageError
from state.config.catalog import load_catalog
from state.config.cron import Cron

_AGENTS = click.Choice(["claude", "codex", "none"], case_sensitive=False)
_THIS_COPY = "auto"
_FOR_ACTIONS = ("source", "on_failure", "on_comment")


@click.command()
@click.option("--agent", type=_AGENTS, help="The agent that writes patches.  [default: the config's, or none]")
@click.option(
    "--heartbeat",
    "kind",
    type=click.Choice([ACTIONS, *LOCAL_HEARTBEATS], case_sensitive=False),
    help="What starts triage and the routines.  [default: the last choice in this clone, or actions]",
)
@click.option("--skill", is_flag=True, help="Also write the skill behind /dawnpatrol in Claude Code.")
@click.option("--routine", metavar="NAME", help=f"Also copy in an example routine: {', '.join(example_names())}.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option(
    "--source",
    metavar="URL[@COMMIT]|.",
    help="Where the workflow installs dawnpatrol from.  [default: auto, where this copy came from]",
)
@click.option("--cron", help="When triage runs.  [default: weekdays, between 06:00 and 07:00]")
@click.option("--timezone", metavar="ZONE", help="The schedule's zone, such as Europe/Berlin.  [default: UTC]")
@click.option(
    "--on-failure/--no-on-failure", default=None, help="Also run when CI fails or times out on the default branch."
)
@click.option("--on-comment/--no-on-comment", default=None, help="Also run on a maintainer's /dawnpatrol comment.")
@click.option("--diff", "show_diff", is_flag=True, help="Show how the files differ from new ones, and write nothing.")
@click.option("--force", is_flag=True, help="Replace files that someone has edited. Never the config or a routine.")
@json_option
def init(
    kind: str | None,
    skill: bool,
    routine: str | None,
    yes: bool,
    show_diff: bool,
    force: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Write the config and the heartbeat, and list what is left to do. It enables nothing.

    Run again, it remembers its options and updates whatever nobody has edited.

    \b
    Examples:
      dawnpatrol init
      dawnpatrol init --yes --agent claude --timezone Europe/Berlin --on-comment
      dawnpatrol init --heartbeat systemd --cron '30 7 * * 1-5'
      dawnpatrol init --routine dependency-update
    """
    if routine is not None and show_diff:
        raise UsageError("--routine writes files, and --diff writes none", "Drop one of them.")
    project = InitProject.here()
    kind = kind or project.clone.chosen or ACTIONS
    choices, commands = _choose(project, kind, flags), project.commands()
    if not (yes or show_diff) and project.config_file.text is None and sys.stdin.isatty():
        choices, commands = _ask(choices, commands)
    agent, example = choices.agent_name, CopiedExample([], [])
    if routine is not None:
        example = copy_example(routine_named(routine), project.root)
        project = replace(project, catalog=load_catalog(project.root, project.config))

    rescheduled = flags["cron"] is not None or flags["timezone"] is not None
    heartbeat = heartbeat_for(project, kind, choices, rescheduled=rescheduled)
    config = [project.new_config(commands, agent)] if project.config_file.is_ours else []
    outdated = [file for file in (*config, *heartbeat.files, *_skill(project, is_wanted=skill)) if not file.is_current]
    kept = [file for file in outdated if not (file.existing.is_ours or force)]
    written = [] if show_diff else [file for file in outdated if file not in kept]
    for file in written:
        file.write(project.root)

    warnings = [*heartbeat.warnings, *(_kept_warning(file) for file in kept if not show_diff)]
    warnings += [f"Left {path} as it is. To take the example's, delete it and run this again." for path in example.kept]
    trial = [] if routine is None else [f"Try the example: `dawnpatrol run {routine_named(routine)} --dry-run`."]
    steps = [*project.config_steps(commands, agent), *trial, *heartbeat.steps]
    paths = [*_paths(written), *example.written]
    diff = "\n".join(file.diff for file in outdated) if show_diff else None
    for warning in warnings:
        output.say_warning(warning)
    if as_json:
        result = {"written": paths, "kept": [*_paths(kept), *example.kept], "todo": steps, "warnings": warnings}
        output.print_json(result if diff is None else result | {"diff": diff})
    elif diff is not None:
        output.say(diff or "No difference.")
    else:
        _report(project, paths, commands, choices, heartbeat.schedule, steps)


def _choose(project: InitProject, kind: str, flags: dict[str, Any]) -> Choices:
    """Merge the options. A flag wins, then the config, then the last run."""
    if kind != ACTIONS and (unsupported := [name for name in _FOR_ACTIONS if flags[name]]):
        flag = f"--{unsupported[0].replace('_', '-')}"
        raise UsageError(f"{flag} is for Actions, and the heartbeat is {kind}", "Drop it, or add --heartbeat actions.")
    remembered = remembered_choices(project) or Choices()
    checked = checked_cron if kind == ACTIONS else checked_local_cron
    configured: dict[str, Any] = {"agent": project.config.agent.name} if project.config.agent else {}
    choices = remembered.but(**configured | {name: value for name, value in flags.items() if value is not None})
    return choices.but(
        source=None if choices.source is None or choices.source == _THIS_COPY else normalized(choices.source),
        cron=default_cron(project.root.name) if choices.cron is None else checked(choices.cron),
        timezone=None if choices.timezone is None else checked_timezone(choices.timezone),
    )


def _ask(choices: Choices, commands: ProjectCommands) -> tuple[Choices, ProjectCommands]:
    def command(question: str, default: str | None) -> str | None:
        return str(click.prompt(question, default or "", show_default=bool(default), err=True)).strip() or None

    answers = ProjectCommands(command("Test command", commands.test), command("Set-up command", commands.setup))
    agent: Any = choices.agent or click.prompt("Agent", "none", type=_AGENTS, err=True)
    return choices.but(agent=agent), answers


def _skill(project: InitProject, *, is_wanted: bool) -> list[GeneratedFile]:
    """Generate the skill if it is wanted, or if we wrote one before."""
    file = skill_file(project)
    return [file] if is_wanted or (file.existing.text and file.existing.is_ours) else []


def _paths(files: list[GeneratedFile]) -> list[str]:
    return [file.existing.path.as_posix() for file in files]


def _kept_warning(file: GeneratedFile) -> str:
    return (
        f"Left {file.existing.path.as_posix()} as it is, because it holds edits that init did not make. "
        "Repeat this command with --diff to see the new version, or with --force to take it and drop those edits."
    )


def _report(
    project: InitProject,
    written: list[str],
    commands: ProjectCommands,
    choices: Choices,
    schedule: Cron | None,
    steps: list[str],
) -> None:
    output.say("\n".join(f"Wrote {path}" for path in written) or "Wrote nothing.")
    if written:
        output.say(f"  test:     {commands.test or '(none)'}\n  setup:    {commands.setup or '(none)'}")
        agent = choices.agent or ("your command" if project.config.agent else "none")
        output.say(f"  agent:    {agent}\n  schedule: {schedule or '(none)'}")
    output.say(f"\n{replay_list.in_brief(project.jobs)}")
    output.say("\nLeft to do, unless you already have:")
    for number, step in enumerate(steps, start=1):
        output.say(f"  {number}. {step}")
