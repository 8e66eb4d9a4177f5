"""The verbs that also work as `/dawnpatrol VERB` comments."""

import click

from dawnpatrol.commands.helpers.command_list import SUMMARIES
from dawnpatrol.commands.helpers.options import common_options, open_workspace
from dawnpatrol.views import output
from routines.patrol.terminal_commands import give_command

_EXAMPLE_WORDS = {"snooze": ["14", "3d"], "join": ["14", "f3c09a1be"]}


def _verb(name: str, usage: str) -> click.Command:
    example = " ".join(["dawnpatrol", name, *_EXAMPLE_WORDS.get(name, ["14"] if usage else [])])

    @click.command(name, help=f"{SUMMARIES[name]}\n\n\b\nExample:\n  {example}")
    @click.argument("words", nargs=-1, metavar=usage, required=bool(usage))
    @common_options
    def command(words: tuple[str, ...], repo: str | None, local: bool, as_json: bool) -> None:
        given = give_command(open_workspace(repo, local=local), name, words)
        fields = given.model_dump(mode="json", include={"verb", "words", "by", "at", "reply"})
        output.print_result(fields, given.reply, as_json=as_json)

    return command


go = _verb("go", "ID...")
retry = _verb("retry", "ID...")
snooze = _verb("snooze", "ID... [7d]")
ignore = _verb("ignore", "ID...")
join = _verb("join", "ID ID...")
split = _verb("split", "ID")
pause = _verb("pause", "")
resume = _verb("resume", "")
