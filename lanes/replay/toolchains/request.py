"""What a set-up action asks for, and what was found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Tool = Literal["python", "uv", "node", "pnpm", "go", "rust", "java", "ruby"]


@dataclass(frozen=True)
class ToolRequest:
    tool: Tool
    version: str = ""
    """As the action's input or its version file spells it, such as `3.12`, `>=3.9`, `lts/*` or `stable`."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Other inputs that matter, such as `distribution` for Java, or `components` for Rust."""


@dataclass(frozen=True)
class Installation:
    version: str
    programs: tuple[Path, ...]
    """Folders to put in front of PATH."""
    visible: tuple[Path, ...]
    """What the sandbox must show, read-only."""
    variables: Mapping[str, str] = field(default_factory=dict)
    executable: Path | None = None
    """The tool's main program. For Python, it is never a virtual environment's."""
