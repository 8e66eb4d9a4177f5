"""Files that run inside the project's own interpreter. They import nothing of ours, and suit older versions."""

from pathlib import Path


def source_of(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
