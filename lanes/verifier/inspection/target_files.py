"""Find the base's files that hold the target tests, from any runner's spelling of their ids."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from gateways.files import as_text
from lanes.verifier.inspection import file_roles
from lanes.verifier.inspection.git_tree import GitTree

_MOST_FILES_TO_SEARCH = 2000
_SEPARATORS = r"::| [>›] |#"


def names_in(test: str) -> list[str]:
    """List what the test may be called in its file, the last part of its id first."""
    parts = [part.strip() for part in re.split(_SEPARATORS, re.sub(r"\[.*\]$|\(\)$", "", test))]
    last = parts[-1]
    if file_roles.is_code(last):
        return []
    if match := re.match(r"(\w+) \([\w.]+\)$", last) or re.search(r"(?:^|[. ])((?:Test|Example|Fuzz)\w*)/", last):
        return [match[1]]
    return list(dict.fromkeys([last, re.split(r"[. ]", last)[-1]] if "." in last else [last]))


def files_of(test: str, base: GitTree) -> list[str]:
    head = re.split(_SEPARATORS, test.replace("\\", "/"))[0].strip().removeprefix("./")
    if head in base.entries:
        return [head]
    if file_roles.is_code(head) and (found := [path for path in base.paths if path.endswith(f"/{head}")]):
        return found
    return _declaring(test, base)


def written_in(test: str, base: GitTree) -> list[str]:
    """Find the files that hold the test's code. A Python class may inherit a test from another file."""
    paths = files_of(test, base)
    names = [name for name in names_in(test) if name.startswith("test")]
    if names and len(paths) == 1 and paths[0].endswith(".py") and not _declares(as_text(base.read(paths[0])), names):
        return [*paths, *_declaring(test, base)]
    return paths


def _declaring(test: str, base: GitTree) -> list[str]:
    names = [name for name in names_in(test) if name]
    candidates = [path for path in base.paths if file_roles.is_code(path) and file_roles.belongs_to_tests(path)]
    candidates += [path for path in base.paths if path.endswith(".rs") and not file_roles.belongs_to_tests(path)]
    words = set(re.findall(r"\w+", test))
    candidates.sort(key=lambda path: PurePosixPath(path).stem not in words)
    contents = base.read_many(candidates[:_MOST_FILES_TO_SEARCH])
    holding = [path for path, content in contents.items() if _declares(as_text(content), names)]
    return [path for path in holding if PurePosixPath(path).stem in words] or holding


def is_named(name: str, names: Sequence[str]) -> bool:
    """Tell whether a block has one of the names. Jest puts its groups' titles before a test's own."""
    return bool(name) and any(wanted == name or wanted.endswith(f" {name}") for wanted in names)


def _declares(text: str, names: list[str]) -> bool:
    if not any(name.rpartition(" ")[2] in text for name in names):
        return False
    found = re.findall(
        r"""\b(?:(?:def|func|fn|fun|void|function|Task) (\w+)|(?:it|test)[\w.]*[( ]\s*['"`](.*?)['"`])""", text
    )
    return any(is_named(name or title, names) for name, title in found)
