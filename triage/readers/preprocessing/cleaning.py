"""Make raw log lines read as the tool wrote them."""

import re
from collections.abc import Iterable, Iterator

from gateways.files import STRAY_BYTES
from triage.readers.text import GAP, plain

LINE_CHARS = 4_000
# Stands for a step boundary that was in the marks removed here. No cleaned line can equal it.
NEW_STEP = "\0"

_STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z"
# A step's first line has a byte-order mark, which a console may have saved as up to three other characters.
_MARK = r"[^\0-\x7f]{0,3}+"
_LEAD = re.compile(
    rf"\ufeff?(?P<step>[^\t]{{1,300}}+\t[^\t]{{1,300}}+\t)?{_MARK}(?:{_STAMP}|\[{_STAMP}\])(?: |\r?$)"
    # `flutter --verbose` puts the time since its last line in front of Gradle's and Xcode's output.
    r"(?:\[(?: {8}| *+\+\d++ ms)\] )?"
)
_STEP_MARK = re.compile(r"travis_time:start:|section_start:\d+:")
_FOLD_MARK = re.compile(r"(?:travis_(?:fold|time):(?:start|end)|section_(?:start|end):\d+):[\w.:=,-]*+(?:\[\w+=\w+\])?")


def clean(raw_lines: Iterable[bytes], line_chars: int = LINE_CHARS) -> Iterator[str]:
    step = None
    for raw in raw_lines:
        line = _shortened(raw, line_chars)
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


def _shortened(raw: bytes, most: int) -> str:
    if len(raw) <= most:
        return raw.decode(errors=STRAY_BYTES)
    half = (most - len(GAP)) // 2
    if len(raw) > 8 * most:
        raw = raw[: 4 * half] + raw[-4 * most :]
    line = raw.decode(errors=STRAY_BYTES)
    return line if len(line) <= most else line[:half] + GAP + line[-half:]


def _last_drawn(line: str) -> str:
    """Give what a terminal shows after a progress bar has redrawn the line."""
    return next((text for part in reversed(line.split("\r")) if (text := plain(part)).strip()), "")
