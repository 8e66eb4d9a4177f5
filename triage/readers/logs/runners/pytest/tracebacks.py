"""The error line of a traceback, in any of pytest's styles."""

import re
from collections.abc import Sequence

from triage.readers.text import headline

_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception|Warning)\b")
_GROUP = re.compile(r"\s*+\| ([\w.]*ExceptionGroup: .*)")


def error_line(traceback: Sequence[str]) -> str | None:
    """Find the error. Of a chain of exceptions it is the last, as in pytest's own summary."""
    marked: list[str] = []
    native, in_frames, previous_marked = None, False, False
    for at, line in enumerate(traceback):
        is_marked = line == "E" or line.startswith("E  ")
        if is_marked:
            marked = marked if previous_marked else []
            marked.append(line[1:].strip())
        elif line.startswith('  File "'):
            in_frames = True
        elif in_frames and line[:1].strip():
            native, in_frames = at, False
        previous_marked = is_marked
    if marked:
        # A syntax error shows its place first.
        shows_place = marked[0].startswith('File "')
        start = next((at for at, line in enumerate(marked) if _EXCEPTION.match(line)), 0) if shows_place else 0
        return headline("\n".join(marked[start:]))
    if native is not None:
        return headline("\n".join(traceback[native : native + 3]))
    return next((found[1] for line in traceback if (found := _GROUP.match(line))), None)
