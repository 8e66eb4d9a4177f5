"""Reads each command's arguments and flags from its `--help`."""

import re

from tests.contract.batch import run_each
from tests.support.launchers import COMMAND


def read_commands(project, names):
    """A command that does not exist is left out. The name "" is `dawnpatrol` itself."""
    results = run_each(COMMAND, project, [[*name.split(), "--help"] for name in names])
    return {name: _command(name, page) for name, (code, page, _) in zip(names, results, strict=True) if code == 0}


def _command(name, page):
    usage = " ".join(page.partition("\n\n")[0].split())
    words = usage.removeprefix(f"Usage: dawnpatrol {name}").replace("[OPTIONS]", "").split()
    options = page.partition("\nOptions:\n")[2].partition("\n\n")[0]
    flags = {}
    for entry in re.split(r"(?m)^  (?=-)", options)[1:]:
        spelling = re.split(r"  |\n", entry)[0]
        names, value = re.fullmatch(r"(-[\w-]+(?:(?:,| /) -[\w-]+)*) ?(.*)", spelling).groups()
        flag = {"value": _kind(value), "choices": _choices(value), "required": bool(re.search(r"required\]", entry))}
        flags |= dict.fromkeys(re.findall(r"-[\w-]+", names), flag)
    arguments = [
        {"required": not word.startswith("["), "many": "..." in word, "choices": _choices(word)} for word in words
    ]
    return {"arguments": arguments, "flags": flags}


def _kind(value):
    """Any other word for a value is only a label, and may change."""
    numbers = {"INTEGER": "integer", "FLOAT": "number"}
    return numbers.get(value.partition(" ")[0], "text") if value else None


def _choices(word):
    found = re.fullmatch(r"[\[{]+([a-z][\w-]*(?:\|[\w-]+)+)[\]}]+(?:\.\.\.)?", word)
    return found[1].split("|") if found else []
