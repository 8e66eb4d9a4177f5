"""Pin a Python package: where the project names it, or else beside the dependency that brings it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from posixpath import basename

from packaging.utils import canonicalize_name

from lanes.fixers.pins.pin import Pin
from lanes.fixers.pins.python.entry import Entry
from lanes.fixers.pins.python.line_files import in_requirements_file, in_setup_cfg, in_tox_ini
from lanes.fixers.pins.python.pyproject import in_pyproject
from lanes.fixers.pins.python.setup_py import in_setup_py
from lanes.fixers.pins.python.used_files import used_files
from lanes.fixers.pins.set_up_use import SetUpUse
from lanes.fixers.pins.text_file import Edit, edited, line_after

_READERS: dict[str, Callable[[str], Iterator[Entry]]] = {
    "pyproject.toml": in_pyproject,
    "setup.cfg": in_setup_cfg,
    "setup.py": in_setup_py,
    "tox.ini": in_tox_ini,
}
_AFTER_ANY_PARENT = 1000


def entries_in(path: str, text: str) -> list[Entry]:
    """List a file's dependencies. One that does not parse has none."""
    try:
        return sorted(_READERS.get(basename(path), in_requirements_file)(text), key=lambda entry: entry.start)
    except (ValueError, SyntaxError, RecursionError):
        return []


def pinned(texts: Mapping[str, str], pin: Pin, use: SetUpUse, parents: Mapping[str, int]) -> Iterator[dict[str, str]]:
    """Yield each way to pin it, best first, as the new text of the file that changes.

    `parents` has the packages that bring it, and their distance from it.
    """
    used, ways = used_files(texts, use), []
    for path in used.paths:
        groups: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries_in(path, texts[path]):
            groups[entry.group].append(entry)
        for group, entries in (groups or {"": []}).items():
            if way := _in_group(path, texts[path], entries, pin, parents, is_constraints=path in used.constraints):
                doubt, (distance, text) = used.doubt(path, group), way
                ways.append(((doubt > 1, distance, doubt, path.count("/"), path), {path: text}))
    yield from (files for _, files in sorted(ways, key=lambda way: way[0]))


def _in_group(
    path: str, text: str, entries: Sequence[Entry], pin: Pin, parents: Mapping[str, int], *, is_constraints: bool
) -> tuple[int, str] | None:
    """Return the pin's distance from what this list names, and the file's text with it."""
    name = canonicalize_name(pin.name)
    if own := [entry for entry in entries if entry.name == name]:
        narrowed = [edit for entry in own if (edit := entry.narrowed(text, pin))]
        return (0, edited(text, narrowed)) if narrowed else None
    bringing = [entry for entry in entries if entry.name in parents]
    for parent in sorted(bringing, key=lambda entry: (parents[entry.name], -entry.start)):
        is_only_way = sum(parents[each.name] == parents[parent.name] for each in bringing) == 1
        # Nothing can follow an entry that has a table or several lines to itself, so then another stands in.
        for neighbour in (parent, *entries):
            edits = neighbour.followed_by(text, pin, under_its_conditions=is_only_way and neighbour is parent)
            if new := _checked(path, text, edits, parent.group, name):
                return parents[parent.name], new
    if is_constraints:
        last = line_after(text, len(text.rstrip()), str(pin)) if text.strip() else Edit(0, 0, f"{pin}\n")
        return (_AFTER_ANY_PARENT, new) if (new := _checked(path, text, [last], "", name)) else None
    return None


def _checked(path: str, text: str, edits: Sequence[Edit], group: str, name: str) -> str | None:
    """Return the edited text, if it reads as before but for this one new entry."""
    new = edited(text, edits)
    before, after = (Counter((entry.group, entry.name) for entry in entries_in(path, each)) for each in (text, new))
    return new if after == before + Counter([(group, name)]) else None
