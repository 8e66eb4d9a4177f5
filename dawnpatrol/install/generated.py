"""What `init` generates. It rewrites a file only while its checksum shows that nobody has edited it."""

import difflib
import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from gateways.files import read_text, write_atomically
from state.config.cron import Cron
from state.config.project import MAX_CONFIG_BYTES

_CHECKSUM_LINE = re.compile(r"(?m)^# checksum: (\w+).*\n?")


@dataclass(frozen=True)
class ExistingFile:
    path: Path
    """Relative to the repository."""
    text: str | None
    is_ours: bool
    """Absent, empty, or as we left it."""

    @classmethod
    def read(cls, root: Path, path: Path) -> "ExistingFile":
        path = next((name for name in (path, path.with_suffix(".yaml")) if (root / name).exists()), path)
        text = read_text(root / path, "file", MAX_CONFIG_BYTES) if (root / path).exists() else None
        found = _CHECKSUM_LINE.search(text or "")
        untouched = not text or bool(found and found[1] == _checksum(_CHECKSUM_LINE.sub("", text, count=1)))
        return cls(path, text, untouched and not (root / path).is_symlink())


@dataclass(frozen=True)
class GeneratedFile:
    existing: ExistingFile
    body: str

    @property
    def text(self) -> str:
        return f"{self.body}# checksum: {_checksum(self.body)} (how `dawnpatrol init` notices edits)\n"

    @property
    def is_current(self) -> bool:
        return _lines(self.existing.text or "") == _lines(self.text)

    @property
    def diff(self) -> str:
        name, old = self.existing.path.as_posix(), (self.existing.text or "").splitlines()
        return "\n".join(difflib.unified_diff(old, self.text.splitlines(), f"a/{name}", f"b/{name}", lineterm=""))

    def write(self, root: Path) -> None:
        (root / self.existing.path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root / self.existing.path, self.text)


def _lines(text: str) -> list[str]:
    """Split into lines, without the trailing whitespace that editors change on saving."""
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _checksum(text: str) -> str:
    return hashlib.sha256("\n".join(_lines(text)).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class HeartbeatSetup:
    """A heartbeat's files, steps for a person, and warnings."""

    files: list[GeneratedFile]
    steps: list[str]
    warnings: list[str]
    schedule: Cron | None = None
    """When triage will run."""
    last_steps: list[str] = field(default_factory=list)
    """Listed after the `steps` of both workflows."""
