"""Follow a script into the repository's shell scripts, `package.json` scripts and Makefile targets."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from lanes.replay.workflow.document import table, texts
from lanes.replay.workflow.folders import ROOT
from lanes.replay.workflow.job import ReadFile
from lanes.replay.workflow.scripts.commands import Command, commands_in

MAX_SCRIPTS = 50
"""Followed from one step."""
MAX_SCRIPT_CHARACTERS = 200_000
_SHELLS = ("bash", "sh", "source", ".")
_WORKSPACE = re.compile(rf"^(\$\{{?GITHUB_WORKSPACE\}}?|{ROOT}/work/[^/]+/[^/]+)/")
_SHEBANG = re.compile(r"#![^\n]{0,80}\b(ba)?sh\b")
_RULE = re.compile(r"^([^\s:=#][^\n:=#]*+):(?!=)([^\n#]*+)[^\n]*+((?:\n++\t[^\n]*+)*+)", re.MULTILINE)


def commands_reached(script: str, folder: str, read_file: ReadFile) -> Iterator[Command]:
    """List the commands of a script that runs in `folder`, and those of the scripts that it calls."""
    scripts = [script]
    for each in scripts:
        for command in commands_in(each):
            yield command
            if command.program == "cd" and command.operands:
                folder = posixpath.join(folder, command.operands[0])[-500:]
            for called in _called_by(command, folder, read_file) if len(scripts) <= MAX_SCRIPTS else ():
                scripts += [called] if called not in scripts and len(scripts) <= MAX_SCRIPTS else []


def read_in(folder: str, name: str, read_file: ReadFile) -> str:
    """Return the text of a file that a command in `folder` names, or nothing."""
    # A `cd` in a subshell, or to a variable, leaves `folder` wrong, so the root is tried too.
    paths = dict.fromkeys(posixpath.normpath(_WORKSPACE.sub("./", posixpath.join(base, name))) for base in (folder, ""))
    found = (read_file(path) for path in paths if not path.startswith(("/", "..")) and "$" not in path)
    return next(filter(None, found), "")[:MAX_SCRIPT_CHARACTERS]


def _called_by(command: Command, folder: str, read_file: ReadFile) -> list[str]:
    if command.program in ("npm", "pnpm", "yarn", "bun"):
        name = next((word for word in command.operands if word not in ("run", "run-script")), "")
        scripts = _package_scripts(read_in(folder, "package.json", read_file))
        return [scripts[key] for key in (f"pre{name}", name, f"post{name}") if key in scripts]
    if command.program == "make":
        folder = posixpath.join(folder, command.arguments[1]) if command.arguments[:-1][:1] == ("-C",) else folder
        rules = _make_rules(read_in(folder, "Makefile", read_file))
        targets = [word for word in command.operands if "=" not in word] or list(rules)[:1]
        return [rules[target] for target in targets if target in rules]
    if command.path in _SHELLS and command.operands:
        return [read_in(folder, command.operands[0], read_file)]
    text = read_in(folder, command.path, read_file) if "/" in command.path else ""
    return [text] if command.path.endswith(".sh") or _SHEBANG.match(text) else []


@lru_cache(maxsize=16)
def _package_scripts(manifest: str) -> dict[str, str]:
    try:
        return texts(table(json.loads(manifest.removeprefix("\ufeff"), parse_int=float)).get("scripts"))
    except (ValueError, RecursionError):
        return {}


@lru_cache(maxsize=16)
def _make_rules(makefile: str) -> dict[str, str]:
    """Give each target a script: a `make` for those of its prerequisites that are targets too, and then its recipe."""
    found = _RULE.findall(makefile.replace("\r\n", "\n").replace("\\\n", " "))
    targets = {target for names, _, _ in found for target in names.split()}
    rules: dict[str, str] = {}
    for names, prerequisites, recipe in found:
        earlier = [f"make {word}" for word in prerequisites.split() if word in targets]
        script = "\n".join([*earlier, re.sub(r"\n\t[ \t@+-]*", "\n", recipe).replace("$(MAKE)", "make")])
        rules |= {name: rules.get(name, "") + script for name in names.split()[:20] if not name.startswith(".")}
    return rules
