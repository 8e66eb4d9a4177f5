"""Where an agent's program is, and what of it a sandbox must show."""

import shutil
from pathlib import Path

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.358", "codex": "@openai/codex@0.177.3"}


def find_program(name: str) -> Path | None:
    found = shutil.which(name)
    # The real file: a sandbox may hide the folders that hold the links to it.
    return Path(found).resolve() if found else None


def install_remedy(name: str) -> str:
    return f"Install it with `npm install --global {PACKAGES[name]}`."


def not_installed(name: str) -> str:
    return f"`{name}` is not on PATH. {install_remedy(name)}"


def install_of(program: Path) -> Path:
    """Return what a program needs: its `node_modules`, which holds its native binary, or else just the file."""
    modules = [folder for folder in program.parents if folder.name == "node_modules"]
    return modules[-1] if modules else program
