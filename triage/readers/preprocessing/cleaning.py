"""Make raw log lines read as the tool wrote them."""

import re
from collections.abc import Iterable, Iterator

from gateways.files import STRAY_BYTES
from triage.readers.text import GAP, plain

LINE_CHARS = 4_000
_HALF_LINE = (LINE_CHARS - len(GAP)) // 2
# Stands for a step boundary that was in the marks removed here. No cleaned line can equal it.
NEW_STEP = "\0"

_STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z"
_LEAD = re.compile(
    rf"\ufeff?(?:(?P<step>[^\t]{{1,300}}+\t[^\t]{{1,300}}+\t)\ufeff?)?(?:{_STAMP}|\[{_STAMP}\])(?: |\r?$)"
)
_STEP_MARK = re.compile(r"travis_time:start:|section_start:\d+:")
_FOLD_MARK = re.compile(r"(?:travis_(?:fold|time):(?:start|end)|section_(?:start|end):\d+):[\w.:=,-]*+(?:\[\w+=\w+\])?")


def clean(raw_lines: Iterable[bytes]) -> Iterator[str]:
    step = None
    for raw in raw_lines:
        line = _shortened(raw)
        if lead := _LEAD.match(line):
            line = line[lead.end() :]
            if lead["step"] and lead["step"] != step:
                step = lead["step"]
                yield NEW_STEP
        elif step:
            line = line.removeprefix(step)
        if "travis_" in line or "section_" in line:
            if _STEP_MARK.search(line):
                yield NEW_STEP
            line = _FOLD_MARK.sub("", line)
        yield (_last_drawn(line) if "\r" in line else plain(line)).rstrip()


def cut_lines_notice(raw_lines: Iterable[bytes]) -> str | None:
    cut = sum(len(raw) > LINE_CHARS and len(raw.decode(errors=STRAY_BYTES)) > LINE_CHARS for raw in raw_lines)
    return f"Lines over {LINE_CHARS:,} characters lost their middle ({cut:,} of them)." if cut else None


def _shortened(raw: bytes) -> str:
    if len(raw) > 8 * LINE_CHARS:
        raw = raw[: 4 * _HALF_LINE] + raw[-4 * LINE_CHARS :]
    line = raw.decode(errors=STRAY_BYTES)
    return line if len(line) <= LINE_CHARS else line[:_HALF_LINE] + GAP + line[-_HALF_LINE:]


def _last_drawn(line: str) -> str:
    """Give what a terminal shows after a progress bar has redrawn the line."""
    return next((text for part in reversed(line.split("\r")) if (text := plain(part)).strip()), "")
