"""The `dawnpatrol` command, and the one place where errors become messages."""

import difflib
import importlib
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import click

from dawnpatrol.commands.helpers.command_list import GROUPS, STEERING, SUMMARIES
from dawnpatrol.commands.helpers.env_file import read_env_file
from dawnpatrol.commands.helpers.repeated_options import refuse_repeated_options
from dawnpatrol.views import output
from gateways.errors import INTERRUPTED, DawnpatrolError

_EXAMPLES = """\b
Examples:
  dawnpatrol backtest            see what it would have done in the last 30 days
  dawnpatrol triage --dry-run    look at this repository, and write nothing
  dawnpatrol init                write the config and the morning workflow
  dawnpatrol explain job.log     say what failed
  dawnpatrol run digest          run .github/routines/digest.md now

`dawnpatrol COMMAND --help` has each command's flags and examples."""

_SHARED_FLAGS = ("--json", "--local", "--repo", "--dry-run")
_COMMON_GUESSES = {"help": "--help", "version": "--version", "status": "triage --dry-run"}
"""What people type because other tools have it."""


class _LazyGroup(click.Group):
    """Imports a command only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        module = importlib.import_module(f"dawnpatrol.commands.{'steer' if cmd_name in GROUPS[STEERING] else cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        command.short_help = SUMMARIES[cmd_name]
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            refuse_repeated_options(self, args, None)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name not in _SHARED_FLAGS:
                raise
            flag = error.option_name
            raise click.UsageError(f"{flag} goes after the command, as in `dawnpatrol triage {flag}`.", ctx) from error

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in SUMMARIES and not name.startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No such command {name!r}. {_suggestion(name)}")
        found, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeated_options(command, rest, ctx)
        return found, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, summaries in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(list(summaries.items()))

    def invoke(self, ctx: click.Context) -> Any:
        output.send_progress_to_stderr()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Children have sessions of their own, so closing the terminal would not end them.
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        wants_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except DawnpatrolError as error:
            _fail(str(error), error.exit_code, wants_json)
        except KeyboardInterrupt:
            _fail("Interrupted. The next run finishes what this one began.", INTERRUPTED, wants_json)
        except click.ClickException as error:
            if wants_json:
                _fail(error.format_message(), error.exit_code, wants_json)
            raise
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            _fail(f"{error.strerror or error}{where}. Check free space and permissions, and run again.", 1, wants_json)
        except Exception:  # noqa: BLE001 - printed by us, because a traceback can quote outside text
            _fail(f"This is a bug in dawnpatrol. Please report it with this:\n{traceback.format_exc()}", 1, wants_json)


def _suggestion(name: str) -> str:
    """Suggest the nearest command. click's own suggestions know only those already imported."""
    for nearest in difflib.get_close_matches(name.lower(), [*SUMMARIES, *_COMMON_GUESSES], n=1, cutoff=0.7):
        return f"Did you mean `dawnpatrol {_COMMON_GUESSES.get(nearest, nearest)}`?"
    return "For a routine of that name, use `dawnpatrol run NAME`."


def _fail(message: str, exit_code: int, wants_json: bool) -> NoReturn:
    output.say_error(message)
    if wants_json:
        output.print_json({"status": "failed", "errors": [message]})
    sys.exit(exit_code)


@click.group(
    cls=_LazyGroup, epilog=_EXAMPLES, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="dawnpatrol", message="%(prog)s %(version)s")
@click.option("--env-file", type=click.Path(path_type=Path), help="First set the variables in this NAME=value file.")
def cli(env_file: Path | None) -> None:
    """Read CI and issues, rank what needs doing, and leave draft PRs. It never merges."""
    if env_file:
        os.environ.update(read_env_file(env_file))
