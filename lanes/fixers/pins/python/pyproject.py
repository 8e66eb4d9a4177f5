"""Find the dependencies in pyproject.toml."""

import re
import tomllib
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from lanes.fixers.pins.python.entry import RUNTIME, Entry, ListEntry, PoetryEntry, name_in

_COMMENT_OR_STRING = re.compile(
    r"""#[^\n]*|"{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'""", re.S
)
_LISTS = re.compile(
    r"project/dependencies|(?:project/optional-dependencies|dependency-groups|tool/pdm/dev-dependencies)/([^/]+)"
    r"|tool/(?:uv|rye)/(dev|constraint)-dependencies|tool/hatch/envs/([^/]+)/(?:extra-)?dependencies"
    r"|tool/tox/(?:env/)?([^/]+)/deps|(build-system)/requires"
)
_POETRY = re.compile(r"tool/poetry/(?:group/([^/]+)/|(dev)-)?dependencies/([^/]+)(?:/version)?")


def in_pyproject(text: str) -> Iterator[Entry]:
    strings = list(_strings(text))
    extras = [span for path, span in strings if path.startswith("tool/poetry/extras/")]
    for path, span in strings:
        start, end = span.start() + 1, span.end() - 1
        if (listed := _LISTS.fullmatch(path)) and (name := name_in(text[start:end])):
            yield ListEntry(next(filter(None, listed.groups()), RUNTIME), name, start, end)
        elif found := _POETRY.fullmatch(path):
            group, name = found[1] or found[2] or RUNTIME, canonicalize_name(found[3])
            in_extras = tuple(each.span() for each in extras if group == RUNTIME and name_in(each[0][1:-1]) == name)
            yield PoetryEntry(group, name, start, end, in_extras)


def _strings(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each string value as the path of keys that leads to it, and its place.

    tomllib gives no places, so it reads a copy in which each string is replaced by its number.
    """
    tomllib.loads(text)
    places: dict[str, re.Match[str]] = {}

    def numbered(found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return found[0]
        places[number := f"#{len(places)}"] = found
        return f'"{number}"'

    def walk(value: object, keys: tuple[str, ...]) -> Iterator[tuple[str, re.Match[str]]]:
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from walk(inner, (*keys, places[key][0][1:-1] if key in places else key))
        elif isinstance(value, list):
            for inner in value:
                yield from walk(inner, keys)
        elif isinstance(value, str):
            yield "/".join(keys), places[value]

    yield from walk(tomllib.loads(_COMMENT_OR_STRING.sub(numbered, text)), ())
