"""The verbs that also work as `/dawnpatrol VERB` comments."""

import click

from dawnpatrol import output
from dawnpatrol.options import json_option, local_option, open_workspace, repo_option
from routines.steering import give_command

_EXAMPLE_WORDS = {"snooze": ["14", "3d"], "join": ["14", "f3c09a1be"]}


def _verb(name: str, usage: str, summary: str) -> click.Command:
    example = " ".join(["dawnpatrol", name, *_EXAMPLE_WORDS.get(name, ["14"] if usage else [])])

    @click.command(name, help=f"{summary}\n\n\b\nExample:\n  {example}")
    @click.argument("words", nargs=-1, metavar=usage, required=bool(usage))
    @repo_option
    @local_option
    @json_option
    def command(words: tuple[str, ...], repo: str | None, local: bool, as_json: bool) -> None:
        workspace, _ = open_workspace(repo, local=local)
        said = give_command(workspace, name, words)
        if as_json:
            output.print_json(said.model_dump(mode="json", include={"verb", "words", "by", "at", "reply"}))
        else:
            output.say(said.reply)

    return command


go = _verb("go", "ID...", "Give findings a lane on the next run, and trust their issues as last read.")
retry = _verb("retry", "ID...", "Work on stalled, vetoed or ignored findings again.")
snooze = _verb("snooze", "ID... [7d]", "Set findings aside for a time.")
ignore = _verb("ignore", "ID...", "Set findings aside for good, also if they return.")
join = _verb("join", "ID ID...", "Make several findings one.")
split = _verb("split", "ID", "Take an issue out of the finding that it was joined with.")
pause = _verb("pause", "", "Stop all triage until `resume`.")
resume = _verb("resume", "", "End a pause.")
