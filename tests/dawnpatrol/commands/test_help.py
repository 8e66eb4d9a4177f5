"""What a terminal gets: help, the version, completion and plain text."""

import os
import pty
import re
import shlex
import shutil
import subprocess
import tomllib
from contextlib import suppress

import click
import pytest

from dawnpatrol.cli import cli
from tests.support.launchers import COMMAND
from tests.support.project import CHECKOUT


def examples_in(command):
    return re.findall(r"(?m)^ +(dawnpatrol .*?)(?: {2,}.*| (?:&&|>>?|\|) .*)?$", f"{command.help}\n{command.epilog}")


def test_help_groups_the_commands_and_the_version_is_the_packages(folder):
    shown = folder.run("--help").stdout
    assert re.findall(r"(?m)^(\w+).*:$", shown) == ["Options", "Start", "Triage", "Routines", "Steer", "For"]
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert folder.run("--version").stdout == f"dawnpatrol {version}\n"


@pytest.mark.parametrize("name", [None, *cli.list_commands(None)])
def test_every_command_has_examples_that_it_would_take(name):
    examples = examples_in(cli.get_command(None, name) if name else cli)
    assert examples
    for example in examples:
        command, words = cli, shlex.split(example)[1:]
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_context(command.name, words)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_flags_and_routines(routines):
    routines.write("digest", run="true")
    script = """
        eval "$(dawnpatrol completion bash)"
        try() { COMPREPLY=(); COMP_WORDS=(dawnpatrol "$@"); COMP_CWORD=$#; _dawnpatrol_completion dawnpatrol; echo "${COMPREPLY[@]}"; }
        try tri; try triage --dry; try run di
    """  # noqa: E501
    assert routines.project.shell(f"bash -c {shlex.quote(script)}").stdout == "triage\n--dry-run\ndigest\n"


@pytest.mark.parametrize(("setting", "is_styled"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color_leaves_a_terminal_without_styling(project, setting, is_styled):
    ours, theirs = pty.openpty()
    env = project.env | setting | {"TERM": "xterm-256color"}
    subprocess.run([*COMMAND, "tick", "--dry-run"], cwd=project.path, env=env, stdout=theirs, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert b"on request" in shown and (b"\x1b" in shown) == is_styled
