"""A run's artifact on Actions, fetched by its id. The job that uploaded it ran the routine, so it is not trusted."""

import io
import zipfile
import zlib

from gateways.errors import DawnpatrolError
from gateways.github import GitHub
from gateways.github_errors import GitHubError
from routines.core.job_files import read_checked
from routines.runner.outbox import MOST_OUTPUT_BYTES
from state.models.run_record import RunRecord

OUTPUT_FILE, PATCH_FILE, RECEIPT_FILE = "output.md", "changes.patch", "receipt.json"
RECEIPTS_FILE = "receipts.json"
"""Each receipt's digest, by its file's name."""
MOST_BYTES = 4 * MOST_OUTPUT_BYTES
"""An output in another encoding grows when it is saved as UTF-8."""
_REMEDY = "Run the routine again."


class ArtifactError(DawnpatrolError):
    """The artifact is gone or altered, so asking again would not help."""


def name_in_artifact(run: RunRecord, name: str) -> str:
    """Return the name of one of a run's files. The runs of one stage for several subjects share an artifact."""
    return f"{run.run_id}.{name}" if run.job else name


class Artifact:
    def __init__(self, github: GitHub, number: int) -> None:
        self._number, self._packed = number, io.BytesIO()
        try:
            is_whole = github.download(f"/actions/artifacts/{number}/zip", self._packed, 2 * MOST_BYTES)
        except GitHubError as error:
            if error.is_missing:
                raise ArtifactError(f"Its artifact {number} has expired or was deleted", _REMEDY) from error
            raise
        if not is_whole:
            raise self._altered()

    def read(self, name: str, digest: str) -> bytes:
        try:
            with zipfile.ZipFile(self._packed) as archive:
                # Only these two can be unpacked a bounded piece at a time.
                if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise self._altered()
                with archive.open(name) as file:
                    return read_checked(file, digest, MOST_BYTES, self._altered())
        except (KeyError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise self._altered() from error

    def _altered(self) -> ArtifactError:
        return ArtifactError(f"Its artifact {self._number} does not hold what the run made", _REMEDY)
