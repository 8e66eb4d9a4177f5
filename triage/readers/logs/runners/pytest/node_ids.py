"""Node ids, which pytest prints in several forms and never quotes."""

import re
from collections.abc import Container, Sequence
from itertools import islice

_PARAMETERS_END = re.compile(r"\](?= - |$)")
_FRAME = re.compile(r'(?:\s*+File "(?P<native>[^"]++)", line \d++,|(?P<path>\S+\.py):\d++:)(?: in (?P<function>\S++))?')
_TEST_FILE = re.compile(r"(?:^|/)(?:test[^/]*+|[^/]*_test\.py)$")


def title_of(test: str) -> str:
    """Spell a test as its traceback's title does."""
    name, bracket, parameters = (test.partition("::")[2] or test).partition("[")
    return name.replace("::", ".") + bracket + parameters


def split_summary(text: str, titles: Container[str]) -> tuple[str, str]:
    """Split `ID - MESSAGE`, where either side may hold ` - ` and brackets."""
    test, _, message = text.partition(" - ")
    if "[" not in test.partition("::")[2]:
        # Before pytest 7, XPASS put its reason after a bare space.
        path, separator, name = test.partition("::")
        return path + separator + name.partition(" ")[0], message
    candidates = [text[: end.end()] for end in islice(_PARAMETERS_END.finditer(text), 20)]
    titled = (candidate for candidate in candidates if title_of(candidate) in titles)
    balanced = (candidate for candidate in candidates if candidate.count("[") == candidate.count("]"))
    test = next(titled, None) or next(balanced, None) or next(iter(candidates), test)
    return test, text[len(test) + 3 :]


def frames_in(traceback: Sequence[str], root: str = "") -> list[tuple[str, str | None]]:
    """List each frame's file, relative to the root if it is below it, and its function where the style shows it."""
    root = root.replace("\\", "/") + "/" if root else ""
    return [
        ((found["native"] or found["path"]).replace("\\", "/").removeprefix(root), found["function"])
        for line in traceback
        if ".py" in line and (found := _FRAME.match(line))
    ]


def rebuild(title: str, traceback: Sequence[str], root: str, red_files: Sequence[str]) -> str:
    """Make the id of a test that the log names only in a title. It has no file if none can be told."""
    name, bracket, parameters = title.partition("[")
    if " " in name or not name:
        return title
    frames = frames_in(traceback, root)
    files = [
        *(red_files if len(red_files) == 1 else ()),
        *(path for path, function in frames if function == name.rpartition(".")[2]),
        *(path for path, _ in frames if _TEST_FILE.search(path)),
    ]
    return "::".join([*files[:1], *name.split(".")]) + bracket + parameters
