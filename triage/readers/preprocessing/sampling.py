"""Limit a log's size: of a large one, keep the head, the tail and windows around keywords."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from triage.readers.preprocessing.cleaning import clean
from triage.readers.preprocessing.document import Document
from triage.readers.preprocessing.prefixes import after_label
from triage.readers.text import GAP

KB = 1 << 10
WHOLE_BYTES = 8 * KB * KB
WHOLE_LINES = 150_000
HEAD_BYTES = 64 * KB
TAIL_BYTES = KB * KB
_WANTED_WINDOWS = 250


@dataclass(frozen=True)
class Keyword:
    """Text to keep lines around. Each has its own number of windows, so a common one cannot displace a rare one."""

    text: bytes
    before: int = KB
    after: int = 3 * KB
    windows: int = 24
    """This many are kept from the start of the log, and as many from its end."""


# Each costs a pass over the whole log, so a keyword covers as many spellings as it can.
KEYWORDS = (
    Keyword(b"##[group]Run ", before=256, windows=60),
    Keyword(b"##[error]"),
    Keyword(b"##[error]Process completed", before=256 * KB, windows=2),
    Keyword(b"= FAILURES =", after=128 * KB, windows=2),
    Keyword(b"= short test summary", after=128 * KB, windows=2),
    Keyword(b"FAIL"),
    Keyword(b"ERROR"),
    Keyword(b"rror:"),
    Keyword(b"fatal"),
)
_OVERLAP = max(len(keyword.text) for keyword in KEYWORDS)


def bounded_lines(document: Document, wanted: Sequence[str] = ()) -> tuple[list[bytes], str | None]:
    """Give the raw lines to read, and a notice if they are not all. `wanted` are expressions for lines to keep."""
    if (whole := _whole(document)) is not None:
        return whole.split(b"\n"), None
    size, windows = _find_windows(document.chunks())
    if wanted:
        windows += _wanted_windows(document.chunks(), wanted)
    kept = _merged([(0, HEAD_BYTES), *windows, (size - TAIL_BYTES, size)])
    lines = _lines_of(_cut_out(document.chunks(), kept), size)
    first = list(islice(lines, WHOLE_LINES // 3))
    last = deque(lines, maxlen=WHOLE_LINES - len(first))
    if len(last) == last.maxlen:
        first.append(GAP.encode())
    notice = f"The log is large ({size / 1e6:.0f} MB): only its start, its end and the lines near errors were read."
    return [*first, *last], notice


def _whole(document: Document) -> bytes | None:
    chunks, size = [], 0
    for chunk in document.chunks():
        chunks.append(chunk)
        if (size := size + len(chunk)) > WHOLE_BYTES:
            return None
    content = _with_newlines(b"".join(chunks))
    return content if content.count(b"\n") <= WHOLE_LINES else None


def _with_newlines(content: bytes) -> bytes:
    """Turn carriage returns into newlines, where they are the only line ends and so no progress bar."""
    return content if b"\n" in content.rstrip() else content.replace(b"\r", b"\n")


def _find_windows(chunks: Iterable[bytes]) -> tuple[int, list[tuple[int, int]]]:
    first: dict[Keyword, list[int]] = {keyword: [] for keyword in KEYWORDS}
    last: dict[Keyword, deque[int]] = {keyword: deque(maxlen=keyword.windows) for keyword in KEYWORDS}
    size, carried = 0, b""
    for chunk in chunks:
        data, offset = carried + chunk, size - len(carried)
        for keyword in KEYWORDS:
            hits = map(offset.__add__, _hits(data, keyword))
            first[keyword] += islice(hits, keyword.windows - len(first[keyword]))
            last[keyword].extend(hits)
        size, carried = size + len(chunk), data[-_OVERLAP:]
    return size, [(at - s.before, at + s.after) for s in KEYWORDS for at in (*first[s], *last[s])]


def _wanted_windows(chunks: Iterable[bytes], wanted: Sequence[str]) -> list[tuple[int, int]]:
    """Find windows around the expressions' matches. This is slow, since every line must be cleaned first."""
    searches = [re.compile(expression).search for expression in wanted]
    first: list[list[tuple[int, int]]] = [[] for _ in wanted]
    last = [deque[tuple[int, int]](maxlen=_WANTED_WINDOWS // len(wanted) + 1) for _ in wanted]
    start = end = 0

    def raw_lines() -> Iterator[bytes]:
        nonlocal start, end
        carried = b""
        for chunk in chunks:
            lines = (carried + chunk).splitlines(keepends=True)
            carried = lines.pop() if lines and len(lines[-1]) < KB * KB else b""
            for raw in lines:
                start, end = end, end + len(raw)
                yield raw.removesuffix(b"\n")

    for line in clean(raw_lines()):
        bare = after_label(line)
        for index, search in enumerate(searches):
            if search(line) or (bare is not line and search(bare)):
                window = (start - KB // 2, min(end, start + 8 * KB) + KB)
                (first if len(first[index]) <= _WANTED_WINDOWS // len(wanted) else last)[index].append(window)
    return [window for windows in (*first, *last) for window in windows]


def _hits(data: bytes, keyword: Keyword) -> Iterator[int]:
    # A single byte is found many times faster than a word, and most chunks lack the rarer ones.
    at = data.find(keyword.text) if all(byte in data for byte in keyword.text) else -1
    while at >= 0:
        yield at
        at = data.find(keyword.text, at + keyword.after // 2)


def _merged(windows: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(windows):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((max(start, 0), end))
    return merged


def _cut_out(chunks: Iterable[bytes], windows: list[tuple[int, int]]) -> Iterator[tuple[int, bytes]]:
    pieces: dict[int, bytes] = {}
    offset = 0
    for chunk in chunks:
        for start, end in windows:
            if start < offset + len(chunk) and end > offset:
                pieces[start] = pieces.get(start, b"") + chunk[max(start - offset, 0) : end - offset]
        offset += len(chunk)
    return iter(pieces.items())


def _lines_of(pieces: Iterable[tuple[int, bytes]], size: int) -> Iterator[bytes]:
    """Give whole lines only, unless a piece has none: half a test's name would read as another test."""
    for start, raw in pieces:
        piece = _with_newlines(raw)
        begin = piece.find(b"\n") + 1 if start else 0
        end = piece.rfind(b"\n") if start + len(piece) < size else len(piece)
        if start:
            yield GAP.encode()
        for line in io.BytesIO(piece[begin:end] if begin < end else piece):
            yield line.removesuffix(b"\n")
