"""Read a log or a report a chunk at a time, however it was compressed or encoded."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from gateways.files import STRAY_BYTES, decode, encoding_of

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 16
MOST_UNPACKED_BYTES = 2 << 30

_ARCHIVES = (b"PK\x03\x04", b"PK\x05\x06", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_NEVER_IN_TEXT = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])


class Document:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.damage: str | None = None
        """Why the content stops short, once reading has reached that point."""
        self._start = next(self._unpacked(), b"")[:HEAD_BYTES]
        self._encoding = encoding_of(self._start)
        self.head = decode(self._start)
        """The start of the text, to recognise a format by."""

    def why_not_text(self) -> str | None:
        if self._start.startswith(_ARCHIVES) or self._start[257:262] == b"ustar":
            return "The file is an archive. Unpack it and give the log or report inside."
        if len(self._start) < HEAD_BYTES and not self.head.strip():
            return "The file is empty. Check that the step that writes it ran."
        text = self.head.encode().replace(b"\0", b"")
        odd = len(text) - len(text.translate(None, _NEVER_IN_TEXT))
        if not text or odd > max(2, len(text) // 40):
            return "The file is binary. Give a text log or a test report."
        return None

    def chunks(self) -> Iterator[bytes]:
        """Give the content as UTF-8, from the start each time. A large log is searched faster as bytes."""
        return self._unpacked() if self._encoding.startswith("utf-8") else map(str.encode, self.text_chunks())

    def text_chunks(self, declared: str | None = None) -> Iterator[str]:
        """Give the content as text. A byte-order mark outranks the encoding that the content `declared`."""
        encoding = declared if declared and self._encoding == "utf-8" else self._encoding
        return codecs.iterdecode(self._unpacked(), encoding, errors=STRAY_BYTES)

    def _unpacked(self) -> Iterator[bytes]:
        self._stream.seek(0)
        is_gzip = self._stream.read(2) == b"\x1f\x8b"
        self._stream.seek(0)
        return self._gunzipped() if is_gzip else iter(lambda: self._stream.read(CHUNK_BYTES), b"")

    def _gunzipped(self) -> Iterator[bytes]:
        pending, size = bytearray(), 0
        try:
            with gzip.GzipFile(fileobj=self._stream, mode="rb") as packed:
                # `read` would lose what it had unpacked when it meets the damage.
                while piece := packed.read1(CHUNK_BYTES):
                    pending += piece
                    size += len(piece)
                    if size > MOST_UNPACKED_BYTES:
                        self.damage = f"Only the first {MOST_UNPACKED_BYTES >> 30} GiB of the gzip file were read."
                        break
                    if len(pending) >= CHUNK_BYTES:
                        yield bytes(pending)
                        pending.clear()
        except (EOFError, gzip.BadGzipFile, zlib.error):
            self.damage = "The gzip file is cut off or damaged, so only its start was read. Fetch it again."
        if pending:
            yield bytes(pending)
