"""Turn bytes into text, read files as people save them, and write files whole or not at all."""

import gzip
import json
import math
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

_SAVED_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path, what: str, limit: int) -> str:
    """Read a file that a person saved, with `\\n` as its line ending.

    `what` names the file's role in errors. Gzip is unpacked, and `limit` bounds the unpacked bytes.
    """
    from charset_normalizer import from_bytes  # slow to import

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
    # Scoring one character turns off the guess by language, which takes a short UTF-8 file with a ✓ for cp1252.
    text = from_bytes(
        content, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_SAVED_ENCODINGS, preemptive_behaviour=False
    ).best()
    if text is None:
        raise UsageError(f"The {what} {path} is not text in a known encoding", "Save it as UTF-8.")
    return _without_end_marks(str(text)).replace("\r\n", "\n").replace("\r", "\n")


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


def encoding_of(output: bytes) -> str:
    """Tell UTF-8, UTF-16 and UTF-32 apart by the first four bytes of a program's output."""
    return json.detect_encoding(output)


def decode(output: bytes) -> str:
    """Turn a program's output into text. A stray byte, or a character cut in half, becomes U+FFFD."""
    return _without_end_marks(output.decode(encoding_of(output), errors="replace"))


def _without_end_marks(text: str) -> str:
    """Strip a repeated byte-order mark, and the Ctrl-Z or NULs that DOS tools append."""
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def write_atomically(path: Path, text: str, *, durably: bool = False) -> None:
    """Replace a file in one step. With `durably`, the content also outlasts a power cut."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
