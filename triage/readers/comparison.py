"""Compare a job's red log with a green one, also after the red log itself is gone."""

import gzip
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from state.models.reading import Reading
from triage import readers
from triage.readers.preprocessing.document import Document
from triage.readers.versions.inventory import Inventory

if TYPE_CHECKING:
    from state.config.project import LogPattern

_MOST_KEPT_BYTES = 2 << 20


@dataclass(frozen=True)
class KeptLog:
    """What a comparison needs of a red log."""

    versions: Inventory
    packed: bytes = b""
    """The log itself, if it is small and a green log could improve its excerpt."""

    @classmethod
    def of(cls, log: BinaryIO, reading: Reading) -> "KeptLog":
        versions = versions_in(log)
        if any(failure.test for failure in reading.failures) or log.seek(0, io.SEEK_END) > _MOST_KEPT_BYTES:
            return cls(versions)
        log.seek(0)
        return cls(versions, gzip.compress(log.read(), compresslevel=1, mtime=0))

    def excerpt_against(self, green: BinaryIO, patterns: Sequence["LogPattern"]) -> str:
        """Choose the excerpt again, without the green log's lines. Empty if the log was not kept."""
        if not self.packed:
            return ""
        return readers.read(
            io.BytesIO(gzip.decompress(self.packed)), known_red=True, patterns=patterns, green=green
        ).excerpt


def versions_in(log: BinaryIO) -> Inventory:
    from triage.readers.versions.scan import read_versions  # slow to import, and a quiet run reads no log

    return read_versions(Document(log))
