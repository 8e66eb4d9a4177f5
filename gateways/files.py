"""Read files as people save them, and write files whole or not at all."""

import codecs
import gzip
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

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def read_text(path: Path, what: str, limit: int) -> str:
    """`what` names the file's role in errors. Gzip is unpacked, and `limit` bounds the unpacked bytes."""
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
    return decode(content).replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def open_seekable(path: Path, what: str) -> Iterator[BinaryIO]:
    """`-` is standard input. That and pipes are copied to a temporary file, so that memory stays bounded."""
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


def decode(content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    if encoding is None and b"\0" in content[:2]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        text = content.decode(encoding or "utf-8", errors="replace" if encoding else "strict")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def write_atomically(path: Path, text: str, *, durably: bool = False) -> None:
    """With `durably`, the content also outlasts a power cut."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with scratch.open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
