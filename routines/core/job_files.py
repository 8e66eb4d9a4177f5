"""Files that pass between jobs on Actions. An artifact can be forged, so a job output carries each file's digest."""

import hashlib
from pathlib import Path
from typing import IO

from gateways.errors import DawnpatrolError
from gateways.files import write_atomically


class ForgeryError(DawnpatrolError):
    """A file is not what its job wrote."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_job_file(path: Path, text: str) -> str:
    """Write a file for a later job, and return its digest."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return digest_of(path.read_bytes())


def read_job_file(path: Path, limit: int) -> bytes | None:
    """Read a file that no digest vouches for. Returns None if its job left none."""
    if path.is_symlink() or (path.is_file() and path.stat().st_size > limit):
        raise ForgeryError(f"{path.name} is a link, or is larger than any that its job writes")
    return path.read_bytes() if path.is_file() else None


def read_checked(source: Path | IO[bytes], digest: object, limit: int, error: DawnpatrolError) -> bytes:
    """Read a file that must have this digest, or else raise `error`."""
    content = read_job_file(source, limit) if isinstance(source, Path) else source.read(limit + 1)
    if content is None or len(content) > limit or digest_of(content) != digest:
        raise error
    return content
