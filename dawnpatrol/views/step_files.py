"""Write a step's outputs and summary on GitHub Actions. Elsewhere these do nothing."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path

_MAX_SUMMARY_CHARACTERS = 200_000


def set_outputs(outputs: Mapping[str, str]) -> None:
    # With a plain `name=value`, a line break in the value would set other outputs.
    end = secrets.token_hex(12)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def add_to_path(folder: Path) -> None:
    _append("GITHUB_PATH", f"{folder}\n")


def wants_summary() -> bool:
    return bool(os.environ.get("GITHUB_STEP_SUMMARY"))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown[:_MAX_SUMMARY_CHARACTERS])


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
