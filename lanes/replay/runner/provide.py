"""Do what a set-up action or a checkout with submodules does, from what this machine has."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gateways.clock import Deadline
from gateways.git import Repository
from lanes.checkout import SetupError
from lanes.replay.runner.machine import PROGRAMS, Machine
from lanes.replay.steps import Command, Effects
from lanes.replay.toolchains.find import find_toolchain
from lanes.replay.toolchains.request import Installation
from lanes.replay.workflow.folders import TOOLS

RunScript = Callable[[Command, Sequence[Path]], Effects]
"""Runs a command as set-up, with more paths shown."""

_NEW_PYTHON = """\
[ ! -d {prefix} ] || exit 0
wheels=$({python} -I {programs}/new_python.py {prefix})
[ -z "$wheels" ] || {prefix}/bin/python "${{wheels%% *}}/pip" install --quiet --no-index --no-compile $wheels
"""
_SUBMODULES = """\
git {settings} submodule --quiet update --init --recursive
find . -mindepth 2 -name .git -type f -delete # They point into a .git that is written anew for each commit.
"""


def provide_tools(command: Command, machine: Machine, run: RunScript, deadline: Deadline) -> Effects:
    effects = Effects()
    for request in command.tools:
        found = find_toolchain(request, deadline)
        machine.visible += found.visible
        programs, env = [str(folder) for folder in found.programs], dict(found.variables)
        outputs = {f"{request.tool}-version": found.version}
        if request.tool == "python":
            prefix = _own_python(command, found, run)
            # Debian's Python installs under `local`.
            programs, env = [f"{prefix}/bin", f"{prefix}/local/bin"], env | {"pythonLocation": str(prefix)}
            outputs["python-path"] = f"{prefix}/bin/python"
        effects = Effects(
            env={**effects.env, **env},
            path=(*programs, *effects.path),
            outputs={**effects.outputs, **outputs},
            visible=(*effects.visible, *found.visible),
        )
    return effects


def _own_python(command: Command, found: Installation, run: RunScript) -> Path:
    """Copy the interpreter, so that the job's packages are the only ones."""
    assert found.executable is not None
    prefix = TOOLS / f"{found.executable.resolve().name}-{found.version}"
    paths = {"prefix": prefix, "python": found.executable, "programs": PROGRAMS}
    script = _NEW_PYTHON.format_map({name: shlex.quote(str(path)) for name, path in paths.items()})
    run(replace(command, script=script, shell="bash", env={}), ())
    return prefix


def provide_submodules(command: Command, repository: Repository, commit: str, run: RunScript) -> None:
    """Check out the submodules, from this clone's own copies where it has them, and else without a login."""
    git = repository.git
    listed = git.ask("config", "--blob", f"{commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.url$") or ""
    origin = git.ask("config", "--get", "remote.origin.url") or str(repository.main_root)
    settings, shown = {"url.https://github.com/.insteadOf": "git@github.com:"}, []
    for key, _, url in (line.rpartition(" ") for line in listed.splitlines()):
        name = key.removeprefix("submodule.").removesuffix(".url")
        url = _beside(origin, url) if url.startswith(("./", "../")) else url
        copy = repository.common_dir / "modules" / name
        if ".." not in Path(name).parts and not name.startswith("/") and copy.is_dir():
            url = str(copy)
        elif _local(url) and not _local(origin):
            remedy = "Run `git submodule update --init` in this clone."
            raise SetupError("A submodule names a folder on this machine", remedy, quote=name)
        if folder := _local(url):
            store = folder / ".git" if (folder / ".git").is_dir() else folder
            # Not its config, which may hold a login.
            shown += [store / part for part in ("HEAD", "objects", "refs", "packed-refs", "shallow")]
            settings |= {"protocol.file.allow": "always", "safe.directory": "*"}
        settings[key] = url
    options = shlex.join(word for key, value in settings.items() for word in ("-c", f"{key}={value}"))
    run(replace(command, script=_SUBMODULES.format(settings=options), shell="bash"), shown)


def _local(url: str) -> Path | None:
    return Path(path) if (path := url.removeprefix("file://")).startswith("/") else None


def _beside(origin: str, relative: str) -> str:
    """Resolve a submodule's relative URL, without any login that the origin's has."""
    scheme, separator, rest = origin.rstrip("/").rpartition("://")
    parts = (rest.rpartition("@")[2] if scheme.startswith("http") else rest).split("/")
    for part in relative.split("/"):
        parts = parts[:-1] if part == ".." else parts if part == "." else [*parts, part]
    return scheme + separator + "/".join(parts)
