"""A file's content as UTF-8, however it was compressed or encoded, a chunk at a time."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from typing import BinaryIO

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 16
MOST_UNPACKED_BYTES = 2 << 30

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARCHIVES = (b"PK\x03\x04", b"PK\x05\x06", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_NEVER_IN_TEXT = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode(data: bytes) -> str:
    """UTF-8, with any stray byte read as Windows-1252, which is what it usually is."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_WINDOWS_1252)


class Document:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.damage: str | None = None
        """Why the content stops short, once reading has reached that point."""
        self._start = next(self._unpacked(), b"")[:HEAD_BYTES]
        self.wide_encoding = _wide_encoding(self._start)
        start = self._start.decode(self.wide_encoding, "replace") if self.wide_encoding else decode(self._start)
        self.head = start.lstrip("\ufeff")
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

    def chunks(self, encoding: str | None = None) -> Iterator[bytes]:
        """From the start each time. `encoding` is what the content declares; the bytes' own evidence outranks it."""
        encoding = self.wide_encoding or (None if self._start.startswith(codecs.BOM_UTF8) else encoding)
        if encoding is None:
            yield from self._unpacked()
            return
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        for chunk in self._unpacked():
            yield decoder.decode(chunk).encode(errors="replace")

    def text_chunks(self, encoding: str | None = None) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        for chunk in self.chunks(encoding):
            text = decoder.decode(chunk)
            yield text if text.isascii() else decode(text.encode(errors="surrogateescape"))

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


def _wide_encoding(start: bytes) -> str | None:
    for bom, encoding in _BOMS:
        if start.startswith(bom):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 8 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
