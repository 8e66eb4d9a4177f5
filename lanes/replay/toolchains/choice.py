"""Choose among installed versions, reading the request as its set-up action does.

Names that move, such as `stable` and `lts/*`, are counted from the newest version that is installed.
"""

import re
from collections.abc import Callable, Sequence

from lanes.replay.toolchains.installed import Installed
from lanes.replay.toolchains.request import Tool, ToolRequest
from lanes.replay.toolchains.versions import Numbers, fits, numbers_of

_NEWEST = ("latest", "latest-known", "current", "node", "stable")
_PYTHON = re.compile(r"(?:(cpython|pypy|graalpy|python)[-@]?)?(.*?)(t?)(?:-dev|-v\d[\w.]*|-nightly)?")
_FULL_VERSION = re.compile(r"\d+\.\d+\.\d+")
_RUBY = re.compile(r"(?:(ruby|jruby|truffleruby)-?)?(.*)")


def fitting(request: ToolRequest, here: Sequence[Installed]) -> list[Installed]:
    """List what fits, best first: the newest release, or with no version asked for, the first on PATH."""
    wanted = re.sub(r"^latest-(?=\d)", "", request.version.strip())
    if wanted:
        here = sorted(here, key=lambda one: (_is_release(one), numbers_of(one.version)), reverse=True)
    return _RULES.get(request.tool, _in_range)(wanted, here)


def stands_in(request: ToolRequest, version: str) -> bool:
    """Tell whether the version that was chosen is a later patch release than the one that CI had."""
    wanted = request.version.strip().removeprefix("go")
    return request.tool == "go" and bool(_FULL_VERSION.fullmatch(wanted)) and not fits(version, wanted)


def _is_release(one: Installed) -> bool:
    return not re.search("[a-z]", one.version)


def _in_range(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    return [one for one in here if wanted in _NEWEST or fits(one.version, wanted)]


def _python(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    found = _PYTHON.fullmatch("" if wanted in _NEWEST else wanted)
    if not found:
        return []
    kind = (found[1] if found[1] in ("pypy", "graalpy") else "cpython") + ("-t" if found[3] else "")
    return _in_range(found[2] or "3", [one for one in here if one.kind == kind])


def _node(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    if not wanted.lower().startswith("lts"):
        return _in_range(wanted, here)
    name, supported = wanted.lower().partition("/")[2], [one for one in here if one.kind]
    if back := re.fullmatch(r"-(\d{1,2})", name):
        lines = _lines(supported, 1)
        return [one for one in supported if lines and numbers_of(one.version)[0] == lines[0][0] - 2 * int(back[1])]
    return [one for one in supported if name in ("", "*", one.kind)]


def _go(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    if wanted != "oldstable":
        version = wanted.removeprefix("go")
        # setup-go takes a full version exactly. A laptop rarely has that one, so a later patch release stands in.
        later = _in_range(f"~{version}", here) if _FULL_VERSION.fullmatch(version) else []
        return _in_range(version, here) or later
    lines = _lines([one for one in here if _is_release(one)], 2)
    return [one for one in here if lines and numbers_of(one.version)[:2] == (1, lines[0][1] - 1)]


def _rust(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    if back := re.fullmatch(r"stable minus (\d{1,3}) releases?", wanted):
        stable = _rust("stable", here)
        return _rust(f"1.{numbers_of(stable[0].version)[1] - int(back[1])}", here) if stable else []
    named = [one for one in here if re.fullmatch(rf"{re.escape(wanted or 'stable')}(-[a-z].*)?", one.kind)]
    if wanted in ("beta", "nightly"):
        return named + [one for one in here if f"-{wanted}" in one.version]
    return named + _in_range(wanted, [one for one in here if _is_release(one)])


def _java(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    return _in_range(re.sub(r"^1\.(?=[5-8]\b)", "", wanted), here)


def _ruby(wanted: str, here: Sequence[Installed]) -> list[Installed]:
    found = _RUBY.fullmatch(wanted)
    return _in_range(found[2], [one for one in here if one.kind == (found[1] or "ruby")]) if found else []


def _lines(here: Sequence[Installed], parts: int) -> list[Numbers]:
    return sorted({numbers_of(one.version)[:parts] for one in here}, reverse=True)


_RULES: dict[Tool, Callable[[str, Sequence[Installed]], list[Installed]]] = {
    "python": _python,
    "node": _node,
    "go": _go,
    "rust": _rust,
    "java": _java,
    "ruby": _ruby,
}
