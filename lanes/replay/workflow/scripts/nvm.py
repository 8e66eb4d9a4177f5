"""Read which Node a script asks nvm for."""

import re
from collections.abc import Iterable

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions.plan import Call
from lanes.replay.workflow.actions.version_files import version_in
from lanes.replay.workflow.job import ReadFile
from lanes.replay.workflow.scripts.commands import Command, commands_in

_VERSION = re.compile(r"\d[\d.]*|node|stable|lts/[\w*-]+")


def is_choosing_node(command: Command) -> bool:
    return command.program == "nvm" and command.operands[:1] in (["install"], ["i"], ["use"])


def node_asked_for(script: str, folder: str, read_file: ReadFile) -> ToolRequest | None:
    """Return a request if the script names one version plainly, or leaves it to `.nvmrc`.

    A choice outside any `if` outranks those inside one. If the step does reach another, our `nvm` fails it.
    """
    always = [*filter(is_choosing_node, commands_in(_outside_any_if(script)))]
    choices = always or filter(is_choosing_node, commands_in(script))
    versions = {_version(command.arguments[1:], folder, read_file) for command in choices}
    version = versions.pop() if len(versions) == 1 else ""
    return ToolRequest("node", version) if _VERSION.fullmatch(version) else None


def _outside_any_if(script: str) -> str:
    lines, depth = [], 0
    for line in script.splitlines():
        depth += bool(re.match(r"\s*if\s", line))
        lines += [] if depth else [line]
        depth -= bool(depth and re.search(r"(^|[\s;])fi$", line.rstrip()))
    return "\n".join(lines)


def _version(arguments: Iterable[str], folder: str, read_file: ReadFile) -> str:
    for word in arguments:
        if word.startswith("--lts"):
            return f"lts/{word.partition('=')[2] or '*'}"
        if not word.startswith("-"):
            return word.removeprefix("v")
    return version_in(Call("", {}, read_file), "node", f"{folder or '.'}/.nvmrc", ".nvmrc")
