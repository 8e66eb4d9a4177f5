"""A run's scratch folder. Its lock shows that the run is alive, and its product outlasts a kill or an outage."""

import shutil
from contextlib import suppress

from filelock import FileLock, Timeout

from gateways.files import write_atomically
from gateways.git import Repository
from routines.runner.run_input import RunResult


class RunDirectory:
    def __init__(self, repository: Repository, run_id: str) -> None:
        self.path = repository.private_dir / "running" / run_id
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = FileLock(self.path / "alive", timeout=0)
        self._product = self.path / "product.json"

    def enter(self) -> bool:
        """False while its run is alive."""
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def keep(self, product: RunResult) -> None:
        write_atomically(self._product, product.model_dump_json())

    def kept(self) -> RunResult | None:
        with suppress(OSError, ValueError):
            return RunResult.model_validate_json(self._product.read_bytes())
        return None

    def leave(self, *, is_on_record: bool) -> None:
        if is_on_record or not self._product.exists():
            shutil.rmtree(self.path, ignore_errors=True)
        self._lock.release()
