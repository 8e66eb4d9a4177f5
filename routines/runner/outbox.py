"""Outputs on this machine. They lie inside .git, so nothing commits or pushes them."""

import time
from collections.abc import Collection
from pathlib import Path

from gateways.files import write_atomically
from gateways.git import Repository
from routines.core.job_files import digest_of
from state.models.run_record import RunRecord

MOST_OUTPUT_BYTES = 8 << 20
_KEPT_SECONDS = 90 * 86400


class Outbox:
    def __init__(self, repository: Repository) -> None:
        self._folder = repository.private_dir / "outbox"

    def path_of(self, run: RunRecord) -> Path:
        return self._folder / run.routine / f"{run.run_id}.md"

    def log_of(self, run: RunRecord) -> Path:
        """What its commands wrote to standard error."""
        return self.path_of(run).with_suffix(".log")

    def input_of(self, run: RunRecord) -> Path:
        """What its body was given."""
        return self.path_of(run).with_suffix(".json")

    def inputs_of(self, routine: str) -> list[Path]:
        """List the inputs that a routine's runs have left here, oldest first."""
        return sorted((self._folder / routine).glob("*.json"), key=lambda file: file.stat().st_mtime_ns)

    def patch_of(self, run: RunRecord) -> Path:
        """What its body edited."""
        return self.path_of(run).with_suffix(".patch")

    def receipt_of(self, run: RunRecord) -> Path:
        return self.path_of(run).with_suffix(".receipt")

    def save(self, run: RunRecord, text: str) -> str:
        """Write a run's output, and return its digest."""
        self.write(self.path_of(run), text)
        return digest_of(text.encode(errors="replace"))

    def read(self, run: RunRecord) -> bytes | None:
        try:
            return self.path_of(run).read_bytes()
        except FileNotFoundError:
            return None

    def sweep(self, routine: str, on_record: Collection[str]) -> None:
        """Delete old outputs whose runs are no longer on record. `routine` may be a pattern."""
        for file in self._folder.glob(f"{routine}/*"):
            if file.stem not in on_record and time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink(missing_ok=True)

    def write(self, path: Path, content: str | bytes) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content, durably=True)
