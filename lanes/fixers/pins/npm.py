"""Pin an npm package: in the ranges that name it, or else with an override."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import basename, dirname, join
from typing import NamedTuple

from lanes.fixers.pins.pin import Pin, narrowed_range
from lanes.fixers.pins.set_up_use import SetUpUse
from lanes.fixers.pins.text_file import Edit, edited, indent_at, newline_of

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
_OVERRIDES = {"npm": ("overrides",), "pnpm": ("pnpm", "overrides"), "yarn": ("resolutions",)}
_INSTALLER = re.compile(
    r"(?m)\b(pnpm|yarn|npm)(?: +(?:install|i|ci|update|up|upgrade)\b(?!.* (?:-g|--global))| *$| +--)"
)
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key_start: int
    key_end: int
    start: int
    end: int
    value: object


def is_dependency_file(path: str) -> bool:
    return basename(path) == "package.json" and "node_modules" not in path.split("/")


def pinned(texts: Mapping[str, str], pin: Pin, use: SetUpUse, paths: Collection[str]) -> Iterator[dict[str, str]]:
    """Yield each way to pin it, best first, as the new text of the files that change."""
    read = {path: text for path, text in texts.items() if is_dependency_file(path) and path in use.read}
    manifests = {path: text for path, text in read.items() if _is_object(text)}
    narrowed = {path: new for path, text in manifests.items() if (new := _with_ranges_narrowed(text, pin)) != text}
    if narrowed:
        yield narrowed
    if manifests:
        # An installer takes overrides only from the top of a workspace.
        root = min(manifests, key=lambda path: (path.count("/"), path))
        text = narrowed.get(root, manifests[root])
        installer = _installer(use.commands, text, dirname(root), paths)
        if (new := _with_override(text, pin, installer)) != text:
            yield narrowed | {root: new}


def _is_object(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict)
    return False


def _installer(commands: str, manifest: str, folder: str, paths: Collection[str]) -> str:
    if found := _INSTALLER.search(commands):
        return found[1]
    if (declared := str(json.loads(manifest).get("packageManager")).partition("@")[0]) in _OVERRIDES:
        return declared
    locks = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn"}
    return next((installer for name, installer in locks.items() if join(folder, name) in paths), "npm")


def _with_ranges_narrowed(text: str, pin: Pin) -> str:
    edits = []
    for keys in (*((section,) for section in _SECTIONS), *_OVERRIDES.values()):
        start, missing = _deepest_object(text, keys)
        member = None if missing else _members(text, start).get(pin.name)
        if member and isinstance(member.value, str) and (new := narrowed_range(member.value, pin)):
            edits.append(Edit(member.start, member.end, json.dumps(new)))
    return edited(text, edits)


def _with_override(text: str, pin: Pin, installer: str) -> str:
    # The key leaves alone the copies of other major versions. Yarn has no such key.
    key = pin.name if installer == "yarn" else f"{pin.name}@^{pin.bad}"
    allowed = f">={pin.good} {pin.bound()}" if pin.operator == "<" else pin.good
    start, missing = _deepest_object(text, _OVERRIDES[installer])
    members = _members(text, start)
    if not members.keys().isdisjoint(missing[:1] or (key, pin.name)):
        return text
    value: object = allowed
    first, *inner = (*missing, key)
    for name in reversed(inner):
        value = {name: value}
    return edited(text, [_added_member(text, start, list(members.values()), first, value)])


def _added_member(text: str, start: int, members: Sequence[_Member], key: str, value: object) -> Edit:
    """Add a last member to the object that begins at `start`."""
    top = list(_members(text, text.index("{")).values())
    unit = indent_at(text, top[0].key_start) if top else "  "
    newline, outer = newline_of(text), indent_at(text, start)
    if members and "\n" not in text[start : members[0].key_start]:
        return Edit(members[-1].end, members[-1].end, f", {json.dumps(key)}: {json.dumps(value)}")
    indent = indent_at(text, members[0].key_start) if members else outer + unit
    colon = text[top[0].key_end : top[0].start] if top else ": "
    written = json.dumps(value, indent=unit, separators=(",", colon))
    member = f"\n{json.dumps(key)}{colon}{written}".replace("\n", newline + indent)
    if members:
        return Edit(members[-1].end, members[-1].end, f",{member}")
    return Edit(start + 1, text.index("}", start), member + newline + outer)


def _deepest_object(text: str, keys: Sequence[str]) -> tuple[int, Sequence[str]]:
    """Follow the keys as far as there are objects. Return where the last begins, and the keys that are left."""
    start = text.index("{")
    for depth, key in enumerate(keys):
        member = _members(text, start).get(key)
        if not (member and isinstance(member.value, dict)):
            return start, keys[depth:]
        start = member.start
    return start, ()


def _members(text: str, start: int) -> dict[str, _Member]:
    """Locate the members of the object that begins at `start`, in valid JSON."""
    decoder, members = json.JSONDecoder(), {}
    at = _next_token(text, start + 1)
    while text[at] != "}":
        key, key_end = decoder.raw_decode(text, at)
        value_start = _next_token(text, key_end)
        value, end = decoder.raw_decode(text, value_start)
        members[key] = _Member(at, key_end, value_start, end, value)
        at = _next_token(text, end)
    return members


def _next_token(text: str, at: int) -> int:
    found = _BETWEEN_TOKENS.match(text, at)
    return found.end() if found else at
