"""Turn a tool's checking call into its fixing call. The project's other arguments stay, and no unsafe fix is on."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lanes.fixers.fix_modes.calls import Call
from triage.plan.fixable import STALE_LOCK

Arguments = tuple[str, ...]
_UNLOCKED = (
    *("env", "-u", "UV_LOCKED", "-u", "UV_FROZEN"),
    *("YARN_ENABLE_IMMUTABLE_INSTALLS=false", "COREPACK_ENABLE_AUTO_PIN=0"),
)
_MAVEN_VALUED = ("-f", "--file", "-pl", "--projects", "-P", "--activate-profiles", "-s", "--settings", "-D", "-T")


@dataclass(frozen=True)
class Fix:
    tool: str
    calls: tuple[Call, ...]
    is_for_lock_file: bool = False


def _without(arguments: Arguments, *flags: str) -> Arguments:
    return tuple(word for word in arguments if word.partition("=")[0] not in flags)


def _adding(arguments: Arguments, *flags: str) -> Arguments:
    """Add flags once each, ahead of any `--`."""
    kept = _without(arguments, *flags)
    end = kept.index("--") if "--" in kept else len(kept)
    return (*kept[:end], *flags, *kept[end:])


def _options(arguments: Arguments, *names: str) -> Arguments:
    """Pick out these options, each with its value."""
    pairs = zip(("", *arguments), arguments, strict=False)
    return tuple(word for before, word in pairs if before in names or word.partition("=")[0] in names)


def _first_of(arguments: Arguments, *words: str) -> str | None:
    return next((word for word in arguments if word in words), None)


def _ruff_check(arguments: Arguments) -> Arguments | None:
    if _first_of(arguments, "check", "format") == "format" or "--exit-zero" in arguments:
        return None
    kept = _without(arguments, "--diff", "--no-fix", "--unsafe-fixes", "--statistics")
    return _adding(kept, "--fix", "--no-unsafe-fixes")


def _ruff_format(arguments: Arguments) -> Arguments | None:
    return _without(arguments, "--check", "--diff") if _first_of(arguments, "check", "format") == "format" else None


def _black(arguments: Arguments) -> Arguments:
    return _without(arguments, "--check", "--diff")


def _isort(arguments: Arguments) -> Arguments:
    return _without(arguments, "--check", "--check-only", "-c", "--diff", "--df", "-df")


def _pre_commit(arguments: Arguments) -> Arguments | None:
    return arguments if "run" in arguments else None


def _prettier(arguments: Arguments) -> Arguments:
    return _adding(_without(arguments, "--check", "-c", "--list-different", "-l", "-w"), "--write")


def _eslint(arguments: Arguments) -> Arguments:
    # With --quiet it leaves warnings alone, which fail the check only under --max-warnings.
    quiet = () if _options(arguments, "--max-warnings") else ("--quiet",)
    return _adding(_without(arguments, "--fix-dry-run"), "--fix", *quiet)


def _biome(arguments: Arguments) -> Arguments | None:
    if not (action := _first_of(arguments, "ci", "check", "lint", "format")):
        return None
    at = arguments.index(action)
    renamed = (*arguments[:at], "check" if action == "ci" else action, *arguments[at + 1 :])
    return _adding(_without(renamed, "--unsafe", "--fix", "--apply", "--apply-unsafe"), "--write")


def _gofmt(arguments: Arguments) -> Arguments:
    return ("-w", *_without(arguments, "-l", "-d", "-w"))


def _rustfmt(arguments: Arguments) -> Arguments:
    return _without(arguments, "--check")


def _cargo_fmt(arguments: Arguments) -> Arguments | None:
    return _rustfmt(arguments) if next((word for word in arguments if word[:1] not in "+-"), "") == "fmt" else None


def _maven_spotless(arguments: Arguments) -> Arguments:
    """Keep the options and drop the goals, which may build or test."""
    pairs = zip(("", *arguments), arguments, strict=False)
    return (*(word for before, word in pairs if word.startswith("-") or before in _MAVEN_VALUED), "spotless:apply")


def _gradle_spotless(arguments: Arguments) -> Arguments:
    return (*_options(arguments, "-p", "--project-dir"), *(word for word in arguments if word[:2] in ("-P", "-D")),
            "--offline", "spotlessApply")  # fmt: skip


def _uv_lock(arguments: Arguments) -> Arguments:
    return ("lock", *_options(arguments, "--project", "--directory"))


def _poetry_lock(arguments: Arguments) -> Arguments:
    return ("lock", *_options(arguments, "-C", "--directory", "-P", "--project"))


def _npm_lock(arguments: Arguments) -> Arguments | None:
    if not (action := _first_of(arguments, "ci", "clean-install")):
        return None
    return _adding(("install", *_without(arguments, action)), "--package-lock-only", "--ignore-scripts", "--no-audit")


def _pnpm_lock(arguments: Arguments) -> Arguments:
    where = _options(arguments, "-C", "--dir")
    return (*where, "install", "--lockfile-only", "--no-frozen-lockfile", "--ignore-scripts")


def _cargo_lock(arguments: Arguments) -> Arguments:
    toolchain = [word for word in arguments[:1] if word.startswith("+")]
    # --workspace keeps every other package at its locked version.
    return (*toolchain, "update", "--workspace", *_options(arguments, "--manifest-path"))


@dataclass(frozen=True)
class _Mode:
    tool: str
    program: str
    fixing: Callable[[Arguments], Arguments | None]
    """Returns None for a call that has no fix mode."""
    complaint: str = ""
    """For a program that does many things: an expression that the failure must hold."""
    is_for_lock_file: bool = False


def _lock(program: str, fixing: Callable[[Arguments], Arguments | None], kind: str = "") -> _Mode:
    return _Mode(program, program, fixing, STALE_LOCK[kind or program], is_for_lock_file=True)


_MODES = (
    _Mode("pre-commit", "pre-commit", _pre_commit),
    _Mode("ruff check", "ruff", _ruff_check),
    _Mode("ruff format", "ruff", _ruff_format),
    _Mode("black", "black", _black),
    _Mode("isort", "isort", _isort),
    _Mode("Prettier", "prettier", _prettier),
    _Mode("ESLint", "eslint", _eslint),
    _Mode("Biome", "biome", _biome),
    _Mode("gofmt", "gofmt", _gofmt),
    _Mode("rustfmt", "rustfmt", _rustfmt),
    _Mode("rustfmt", "cargo", _cargo_fmt),
    _Mode("Spotless", "mvn", _maven_spotless, "(?i)spotless"),
    _Mode("Spotless", "gradle", _gradle_spotless, "(?i)spotless"),
    _lock("uv", _uv_lock),
    # Without --no-update, Poetry 1 would upgrade everything. Poetry 2 has dropped the option.
    _lock("poetry", lambda arguments: (*_poetry_lock(arguments), "--no-update"), "poetry 1"),
    _lock("poetry", _poetry_lock),
    _lock("npm", _npm_lock),
    _lock("pnpm", _pnpm_lock),
    _lock("yarn", lambda arguments: (*_options(arguments, "--cwd"), "install", "--ignore-scripts"), "yarn 1"),
    _lock("yarn", lambda _: ("install", "--mode=update-lockfile")),
    _lock("cargo", _cargo_lock),
    _lock("go", lambda arguments: (*_options(arguments, "-C"), "mod", "tidy")),
)
PROGRAMS = tuple(dict.fromkeys(mode.program for mode in _MODES))
_BUILD_SCRIPTS = (Call("gradle", (), ("./gradlew",)), Call("mvn", (), ("./mvnw",)))
"""The project's own scripts start Java directly, so we cannot watch them. One that is not there just fails."""


def fixes_for(calls: Sequence[Call], failure: str) -> list[Fix]:
    """List the fixes to try. The tool that started last comes first, since a check usually stops where it fails."""
    found: dict[tuple[str, bool], list[Call]] = {}
    for call in reversed([*_BUILD_SCRIPTS, *calls]):
        for mode in _MODES:
            applies = mode.program == call.tool and re.search(mode.complaint, failure)
            if applies and (arguments := mode.fixing(call.arguments)) is not None:
                found.setdefault((mode.tool, mode.is_for_lock_file), []).insert(0, _fixing(call, arguments, mode))
    fixes = [Fix(tool, tuple(dict.fromkeys(each)), is_for_lock) for (tool, is_for_lock), each in found.items()]
    # pre-commit runs all its hooks in one go.
    return sorted(fixes, key=lambda fix: fix.tool != "pre-commit")


def lock_command(program: str, version: str) -> Arguments | None:
    """Give the command with which a package manager updates its lock file. `version` is what `--version` printed."""
    is_first = re.match(r"\D*1\.", version) and f"{program} 1" in STALE_LOCK
    complaint = STALE_LOCK.get(f"{program} 1" if is_first else program)
    mode = next((mode for mode in _MODES if mode.complaint == complaint), None)
    arguments = mode.fixing(("ci",)) if mode else None  # Only npm's looks for its checking command.
    return (*_UNLOCKED, program, *arguments) if arguments else None


def _fixing(call: Call, arguments: Arguments, mode: _Mode) -> Call:
    if mode.is_for_lock_file:
        # The recorded variables are those of a run without the network.
        return replace(call, arguments=arguments, program=(*_UNLOCKED, *call.program), variables=None)
    return replace(call, arguments=arguments)
