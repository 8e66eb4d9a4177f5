"""Draws the README's picture from a real run on the demo's project: `python docs/images/draw.py`."""

import io
import os
import pty
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from dawnpatrol.commands.helpers import demo_project

COLUMNS = 124
CONFIG = "issues: issues.json\nagent: {command: python fixer.py, sandbox: false}\n"


def in_a_terminal(command: str, folder: Path) -> str:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(folder.parent), "LANG": "C.UTF-8", "TERM": "xterm", "COLUMNS": str(COLUMNS)}
    ours, theirs = pty.openpty()
    child = subprocess.Popen(command.split(), cwd=folder, env=env, stdout=theirs, stderr=subprocess.DEVNULL)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    if child.wait():
        sys.exit(f"`{command}` failed")
    return shown.decode().replace("\r\n", "\n")


def main() -> None:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "sitekit"
        files = demo_project.FILES | {".github/dawnpatrol.yml": CONFIG, "fixer.py": demo_project.SCRIPTED_FIXER}
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        for command in (
            "init -q -b main",
            "add .",
            "-c user.name=demo -c user.email=demo@example.com commit -qm Start",
        ):
            in_a_terminal(f"git {command}", project)
        console.print(Text.assemble(("$ ", "green"), ("dawnpatrol triage", "bold")))
        console.print(Text.from_ansi(in_a_terminal("dawnpatrol triage", project).rstrip()))
    # The picture must fetch no font.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", console.export_svg(title="sitekit", theme=MONOKAI), flags=re.S)
    Path(__file__).with_name("morning.svg").write_text(picture)


if __name__ == "__main__":
    main()
