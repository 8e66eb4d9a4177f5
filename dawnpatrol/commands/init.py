"""`dawnpatrol init`"""

import sys
from typing import Any

import click

from dawnpatrol import output
from dawnpatrol.install.actions import on_actions, remembered_choices
from dawnpatrol.install.choices import Choices, checked_cron, checked_timezone, default_cron
from dawnpatrol.install.detection import Commands
from dawnpatrol.install.generated import Generated
from dawnpatrol.install.project import Project
from dawnpatrol.install.source import normalized
from dawnpatrol.options import json_option
from state.markup import printable

_AGENTS = click.Choice(["claude", "codex", "none"], case_sensitive=False)
_THIS_COPY = "auto"


@click.command()
@click.option("--agent", type=_AGENTS, help="The agent that writes patches.  [default: the config's, or none]")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@click.option(
    "--source",
    metavar="URL[@COMMIT]|.",
    help="Where the workflow installs dawnpatrol from.  [default: auto, where this copy came from]",
)
@click.option("--cron", help="When it runs.  [default: weekdays, between 06:00 and 07:00]")
@click.option("--timezone", metavar="ZONE", help="The schedule's zone, such as Europe/Berlin.  [default: UTC]")
@click.option("--on-failure/--no-on-failure", default=None, help="Also run when CI fails on the default branch.")
@click.option("--on-comment/--no-on-comment", default=None, help="Also run on a maintainer's /dawnpatrol comment.")
@click.option("--diff", "show_diff", is_flag=True, help="Show how the files differ from new ones, and write nothing.")
@click.option("--force", is_flag=True, help="Replace a workflow that someone has edited. Never the config.")
@json_option
def init(yes: bool, show_diff: bool, force: bool, as_json: bool, **flags: Any) -> None:
    """Write the config and the workflow, and list what is left to do.

    Run again, it remembers its options and updates whatever nobody has edited.

    \b
    Examples:
      dawnpatrol init
      dawnpatrol init --yes --agent claude --timezone Europe/Berlin --on-comment
    """
    project = Project.here()
    remembered = remembered_choices(project)
    choices, commands = _choose(project, remembered or Choices(), flags), project.commands()
    if not (yes or show_diff) and project.config_file.text is None and sys.stdin.isatty():
        choices, commands = _ask(choices, commands)
    agent = None if choices.agent == "none" else choices.agent

    heartbeat = on_actions(project, choices, agent)
    config = [project.new_config(commands, agent)] if project.config_file.is_ours else []
    outdated = [file for file in (*config, *heartbeat.files) if not file.is_current]
    kept = [file for file in outdated if not (file.existing.is_ours or force)]
    written = [] if show_diff else [file for file in outdated if file not in kept]
    for file in written:
        file.write(project.root)

    warnings = [*heartbeat.warnings, *(_left_alone(file) for file in kept if not show_diff)]
    steps = [*project.config_steps(commands, agent), *heartbeat.steps]
    diff = "\n".join(file.diff for file in outdated) if show_diff else None
    for warning in warnings:
        click.echo(printable(f"Warning: {warning}"), err=True)
    if as_json:
        shown = {"written": _paths(written), "kept": _paths(kept), "todo": steps, "warnings": warnings}
        output.print_json(shown if diff is None else shown | {"diff": diff})
    elif diff is not None:
        output.say(diff or "No difference.")
    else:
        _report(_paths(written), commands, choices, steps)


def _choose(project: Project, remembered: Choices, flags: dict[str, Any]) -> Choices:
    """A flag wins, then the config, then the last run."""
    configured = {"agent": project.config.agent.name} if project.config.agent else {}
    choices = remembered.but(**configured | {name: value for name, value in flags.items() if value is not None})
    return choices.but(
        source=None if choices.source is None or choices.source == _THIS_COPY else normalized(choices.source),
        cron=default_cron(project.root.name) if choices.cron is None else checked_cron(choices.cron),
        timezone=None if choices.timezone is None else checked_timezone(choices.timezone),
    )


def _ask(choices: Choices, commands: Commands) -> tuple[Choices, Commands]:
    def command(question: str, default: str | None) -> str | None:
        return str(click.prompt(question, default or "", show_default=bool(default), err=True)).strip() or None

    answers = Commands(command("Test command", commands.test), command("Set-up command", commands.setup))
    return choices.but(agent=choices.agent or click.prompt("Agent", "none", type=_AGENTS, err=True)), answers


def _paths(files: list[Generated]) -> list[str]:
    return [file.existing.path.as_posix() for file in files]


def _left_alone(file: Generated) -> str:
    return (
        f"Left {file.existing.path.as_posix()} as it is, because it holds edits that init did not make. "
        "Repeat this command with --diff to see the new version, or with --force to take it and drop those edits."
    )


def _report(written: list[str], commands: Commands, choices: Choices, steps: list[str]) -> None:
    output.say("\n".join(f"Wrote {path}" for path in written) or "Wrote nothing.")
    if written:
        output.say(f"  test:     {commands.test or '(none)'}\n  setup:    {commands.setup or '(none)'}")
        output.say(f"  agent:    {choices.agent or 'none'}\n  schedule: {choices.cron} ({choices.timezone or 'UTC'})")
    output.say("\nLeft to do, unless you already have:")
    for number, step in enumerate(steps, start=1):
        output.say(f"  {number}. {step}")
