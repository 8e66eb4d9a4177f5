"""Turn bytes into text, read files as people save them, and write files whole or not at all."""

import codecs
import gzip
import json
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gateways.errors import UsageError

STRAY_BYTES = "dawnpatrol-cp1252"
"""Our value for a codec's `errors`: a byte that does not fit is read as Windows-1252, which is what it usually is."""
codecs.register_error(STRAY_BYTES, lambda e: (e.object[e.start : e.end].decode("cp1252", "replace"), e.end))  # type: ignore[union-attr]


def read_text(path: Path, what: str, limit: int) -> str:
    """Read a file that a person saved, with `\\n` as its line ending.

    `what` names the file's role in errors. Gzip is unpacked, and `limit` bounds the unpacked bytes.
    """
    try:
        with open_seekable(path, what) as file:
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            source = gzip.GzipFile(fileobj=file) if is_packed else file
            content = source.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot read the {what} {path}: {reason}", "Check the path and the file.") from error
    if len(content) > limit:
        raise UsageError(f"The {what} {path} is larger than {limit >> 20} MB", "Give a smaller one.")
    return as_text(content)


def is_real_path(path: Path) -> bool:
    """Tell whether no part of an absolute path is a link."""
    return os.path.realpath(path) == str(path)


def is_real_file(path: Path) -> bool:
    """Tell whether an absolute path leads to a regular file, through no link."""
    return is_real_path(path) and path.is_file()


def as_text(content: bytes | None) -> str:
    """Decode a whole file, with `\\n` as its line ending. One that does not exist is empty."""
    return decode(content or b"").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_seekable(path: Path, what: str) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`. A pipe is copied to a temporary file, so that memory stays bounded."""
    try:
        file = sys.stdin.buffer if str(path) == "-" else path.open("rb")
    except OSError as error:
        raise UsageError(f"Cannot read the {what} {path}: {error.strerror}", "Check the path and the file.") from error
    with file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy


def encoding_of(content: bytes) -> str:
    """Tell UTF-8, UTF-16 and UTF-32 apart by the first four bytes."""
    return json.detect_encoding(content)


def decode(content: bytes, encoding: str | None = None, errors: str = STRAY_BYTES) -> str:
    """Turn bytes into text, without a byte-order mark or the Ctrl-Z and NULs that DOS tools append."""
    return content.decode(encoding or encoding_of(content), errors).lstrip("\ufeff").rstrip("\x1a\0")


def write_atomically(path: Path, content: str | bytes, *, durably: bool = False) -> None:
    """Replace a file in one step. With `durably`, the content also outlasts a power cut."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
