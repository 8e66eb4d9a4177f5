"""Run records that have not reached the stored state yet, so that a killed run still ends on the record."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gateways.files import write_atomically
from state.models.run_record import RunRecord


class UnsavedRuns:
    def __init__(self, private_dir: Path) -> None:
        self._folder = private_dir / "unsaved"
        self._folder.mkdir(exist_ok=True)

    def note(self, record: RunRecord) -> None:
        write_atomically(self._folder / f"{record.run_id}.json", record.model_dump_json())

    def unsaved(self) -> list[RunRecord]:
        records = []
        for file in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValueError):
                records.append(RunRecord.model_validate_json(file.read_bytes()))
        return records

    def forget(self, records: Iterable[RunRecord]) -> None:
        for record in records:
            (self._folder / f"{record.run_id}.json").unlink(missing_ok=True)
