"""Find the test reports in a run's artifact: a zip, a tar, one inside another, or one raw file.

Members are read as streams and their names are only labels, so no name can reach the file system.
"""

import gzip
import io
import re
import shutil
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, BinaryIO, cast

from state.models.reading import Reading
from triage.readers.conclusion import unreadable
from triage.readers.preprocessing.document import HEAD_BYTES, Document
from triage.readers.text import clip_line, plain

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MOST_MEMBERS = 50_000
MOST_UNPACKED_BYTES = 512 << 20
DEEPEST = 3
UNNAMED = "artifact"

_IN_MEMORY_BYTES = 8 << 20
_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    RuntimeError,
)
# These zips hold built code, so any report in one is a fixture.
_PACKAGES = (".jar", ".war", ".aar", ".apk", ".whl", ".egg", ".nupkg", ".vsix")
_REPORT_NAME = re.compile(r"(?:^|/)(?:TEST-|junit|test-?results?)[^/]*\.xml$|\.(?:trx|tap)$", re.IGNORECASE)


def is_archive(stream: BinaryIO) -> bool:
    """Say whether a seekable stream is a zip, a tar or a gzipped tar, and leave it at its start."""
    stream.seek(0)
    start = stream.read(HEAD_BYTES)
    stream.seek(0)
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(start, tarfile.BLOCKSIZE)
        except zlib.error:
            return False
    return start.startswith(_ZIP) or _is_tar(start)


def read_artifact(stream: BinaryIO) -> list[tuple[str, Reading]]:
    """Read each report, named by its member, or `UNNAMED` for a raw file. Bad content never raises.

    Damage or a limit that may hide a report gives an unreadable entry.
    """
    finder = _ReportFinder()
    stream.seek(0)
    try:
        with finder.noting_damage(""):
            if stream.read(4) in _ZIP:  # It can be read in place.
                finder.zip("", stream, 1)
            else:
                stream.seek(0)
                finder.file("", stream.read, 0)
    except _TooBigError as error:
        finder.note("", unreadable(f"The artifact {error}, so the rest was not read. Upload the reports on their own."))
    return finder.found


class _TooBigError(Exception):
    pass


class _PrefixedStream(io.RawIOBase):
    """A stream that only reads forwards, with the start that was taken from it put back."""

    def __init__(self, start: bytes, read_rest: Callable[[int], bytes]) -> None:
        self._start, self._read_rest = io.BytesIO(start), read_rest
        self.size_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._start.read(len(view)) or self._read_rest(len(view))
        view[: len(data)] = data
        self.size_read += len(data)
        return len(data)


class _ReportFinder:
    def __init__(self) -> None:
        self.found: list[tuple[str, Reading]] = []
        self._members = 0
        self._unpacked = 0

    def note(self, name: str, reading: Reading) -> None:
        label = " ".join(plain(name.encode(errors="replace").decode()).splitlines())
        self.found.append((clip_line(label, 500) or UNNAMED, reading))

    @contextmanager
    def noting_damage(self, name: str) -> Iterator[None]:
        try:
            yield
        except _DAMAGE:
            self.note(name, unreadable("The archive is cut off, damaged or encrypted here. Upload it again."))

    def file(self, name: str, read: Callable[[int], bytes], depth: int, *, gunzipped: bool = False) -> None:
        start = read(HEAD_BYTES)
        whole = _PrefixedStream(start, read)
        if not start.startswith((*_ZIP, _GZIP)) and not _is_tar(start):
            self._report(name, start, whole)
        elif depth >= DEEPEST or (gunzipped and start.startswith(_GZIP)):
            self.note(name, unreadable("Archives are nested too deeply here. Upload the reports on their own."))
        elif start.startswith(_GZIP):
            with gzip.GzipFile(fileobj=io.BufferedReader(whole), mode="rb") as packed:
                self.file(name, self._size_limited(packed.read), depth, gunzipped=True)
        elif _is_tar(start):
            self._tar(name, whole, depth + 1)
        else:
            with _seekable(whole) as copy:
                self.zip(name, copy, depth + 1)

    def zip(self, name: str, stream: BinaryIO, depth: int) -> None:
        with zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                path = self._counted(name, member.filename)
                if path.endswith(("/", *_PACKAGES)):
                    continue
                # The other methods unpack without a limit on each read.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    self.note(path, unreadable("The member's compression is not supported. Zip it with deflate."))
                    continue
                with self.noting_damage(path), archive.open(member) as content:
                    self.file(path, self._size_limited(content.read), depth)

    def _tar(self, name: str, stream: _PrefixedStream, depth: int) -> None:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                path = self._counted(name, member.name)
                is_plain = member.isfile() and not member.issparse() and not path.endswith(_PACKAGES)
                if is_plain and (content := archive.extractfile(member)):
                    with self.noting_damage(path):
                        self.file(path, content.read, depth)
            if stream.size_read < archive.offset + tarfile.BLOCKSIZE:
                raise EOFError  # `tarfile` takes a cut between members for the end.

    def _report(self, name: str, start: bytes, whole: _PrefixedStream) -> None:
        from triage.readers.reports.registry import read_report  # Slow to load, and a quiet run reads nothing.

        document = Document(io.BytesIO(start))
        reason = document.why_not_text()
        reading = None if reason else read_report(document)
        if reading and len(start) == HEAD_BYTES:  # Only a report is worth unpacking to its end.
            with _seekable(whole) as copy:
                reading = read_report(Document(copy))
        elif not reading and _REPORT_NAME.search(name) and (reason or len(start) < 100):
            reading = unreadable(reason or "The report is cut off before its first element. Run the tests again.")
        if reading:
            self.note(name, reading)

    def _counted(self, archive: str, member: str) -> str:
        self._members += 1
        if self._members > MOST_MEMBERS:
            raise _TooBigError(f"has over {MOST_MEMBERS:,} files")
        return f"{archive}/{member}" if archive else member

    def _size_limited(self, read: Callable[[int], bytes]) -> Callable[[int], bytes]:
        def limited(size: int) -> bytes:
            data = read(size)
            self._unpacked += len(data)
            if self._unpacked > MOST_UNPACKED_BYTES:
                raise _TooBigError(f"unpacks to over {MOST_UNPACKED_BYTES >> 20} MiB")
            return data

        return limited


@contextmanager
def _seekable(stream: _PrefixedStream) -> Iterator[BinaryIO]:
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
        shutil.copyfileobj(stream, copy)
        yield cast(BinaryIO, copy)


def _is_tar(start: bytes) -> bool:
    return start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]
