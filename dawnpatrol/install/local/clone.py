"""Where a clone's heartbeat keeps its files. They hold this machine's paths, so they lie inside .git."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from dawnpatrol.install.generated import ExistingFile, GeneratedFile
from gateways.git import Repository

LOCAL_HEARTBEATS = ("cron", "systemd")
UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
"""Characters that neither a crontab line nor a unit can hold."""


@dataclass(frozen=True)
class Clone:
    root: Path
    folder: Path

    @classmethod
    def of(cls, repository: Repository) -> "Clone":
        return cls(repository.root, repository.common_dir / "dawnpatrol" / "heartbeat")

    @property
    def name(self) -> str:
        """A name for its crontab line and units. It differs even between clones in folders of one name."""
        clone = self.folder.parents[1]
        words = re.findall(r"[A-Za-z0-9]+", clone.parent.name if clone.name == ".git" else clone.name)
        return "-".join(["dawnpatrol", *words])[:60].rstrip("-") + f"-{hashlib.sha256(bytes(clone)).hexdigest()[:8]}"

    @property
    def launcher(self) -> Path:
        return self.folder / "dawnpatrol.sh"

    @property
    def last_tick(self) -> Path:
        """The file where the launcher writes each tick's exit code."""
        return self.folder / "last-tick"

    @property
    def log(self) -> Path:
        return self.folder / "log"

    @property
    def chosen(self) -> str | None:
        """`cron` or `systemd`, if that was the last choice in this clone."""
        return next((kind for kind in LOCAL_HEARTBEATS if self._saved("heartbeat") == kind), None)

    @property
    def env_file(self) -> Path:
        if saved := self._saved("env_file"):
            return Path(saved)
        given = Path(os.environ.get("XDG_CONFIG_HOME", ""))
        path = (given if given.is_absolute() else Path.home() / ".config") / "dawnpatrol" / f"{self.name}.env"
        # A home folder can itself be the repository.
        return self.folder / "secrets.env" if path.resolve().is_relative_to(self.root) else path

    def choice_file(self, kind: str) -> GeneratedFile:
        return self.file(self.folder / "choice", f"heartbeat={kind}\nenv_file={self.env_file}\n")

    def file(self, path: Path, body: str) -> GeneratedFile:
        relative = path.relative_to(self.root) if path.is_relative_to(self.root) else path
        return GeneratedFile(ExistingFile.read(self.root, relative), body)

    def _saved(self, key: str) -> str | None:
        found = re.search(rf"(?m)^{key}=(.+)", ExistingFile.read(self.root, self.folder / "choice").text or "")
        return found[1] if found else None
