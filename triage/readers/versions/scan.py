"""Read a log's versions in one pass. Of a large log, read the start and what follows a mention of installing."""

import re
from collections.abc import Iterator

from triage.readers.preprocessing.cleaning import NEW_STEP, clean
from triage.readers.preprocessing.document import Document
from triage.readers.versions import javascript, other_packages, python, runner
from triage.readers.versions.collector import Collector
from triage.readers.versions.inventory import Inventory

START_BYTES = LATER_BYTES = 4 << 20
_KEYWORD, _AFTER_KEYWORD = b"nstall", 32 << 10
_LONGEST_LINE = 32_000
"""pip and tox name every package on one line."""
_SCRIPT, _SCRIPT_END = "##[group]Run ", "##[endgroup]"
_DOCKER_LABEL = re.compile(r"#\d{1,4} \d++\.\d++ ")
_TABLE = (*runner.RULES, *python.RULES, *javascript.RULES, *other_packages.RULES, *python.LAST_RULES)
_RULES = tuple((re.compile(pattern).match, handle) for pattern, handle in _TABLE)
_ANY_RULE = re.compile("|".join(pattern for pattern, _ in _TABLE)).match


def read_versions(document: Document) -> Inventory:
    found, in_script, in_listing = Collector(), False, False
    for line in clean(_lines(document, found.inventory), _LONGEST_LINE):
        if line == NEW_STEP or line.startswith(_SCRIPT):
            _end_step(found)
            in_script = line != NEW_STEP
        elif in_script:
            # The echo of a script is not its output.
            in_script = line != _SCRIPT_END and not line.startswith("shell: ")
        elif not line or line == _SCRIPT_END:
            found.heading = ""
        else:
            label = _DOCKER_LABEL.match(line) if line[0] == "#" else None
            in_listing = _apply_rule(found, line[label.end() if label else 0 :].lstrip())
    if in_listing:
        found.cut_listing()
    _end_step(found)
    found.inventory.is_sampled |= bool(document.damage)
    return found.inventory


def _apply_rule(found: Collector, line: str) -> bool:
    for match, handle in _RULES if _ANY_RULE(line) else ():
        if matched := match(line):
            handle(found, matched)
            return True
    return False


def _end_step(found: Collector) -> None:
    python.end_install(found)
    other_packages.end_bundle(found)
    found.start_step()


def _lines(document: Document, inventory: Inventory) -> Iterator[bytes]:
    size, left, wanted_until, carried = 0, LATER_BYTES, 0, b""
    for chunk in document.chunks():
        data, offset = carried + chunk, size - len(carried)
        size += len(chunk)
        end = data.rfind(b"\n") + 1
        carried = data[end:] if len(data) - end <= _LONGEST_LINE else b"\0"  # The rest of it then matches no rule.
        if size <= START_BYTES:
            yield from data[:end].split(b"\n")[:-1]
            wanted_until = size + _AFTER_KEYWORD
            continue
        inventory.is_sampled, start = True, 0
        while start < end:
            if offset + start >= wanted_until:
                if (at := data.find(_KEYWORD, start, end)) < 0:
                    break
                start, wanted_until = data.rfind(b"\n", 0, at) + 1, offset + at + _AFTER_KEYWORD
            stop = data.find(b"\n", min(wanted_until - offset, end - 1)) + 1
            yield from data[start:stop].split(b"\n")[:-1]
            left, start = left - (stop - start), stop
            if left <= 0:
                return
    yield carried
