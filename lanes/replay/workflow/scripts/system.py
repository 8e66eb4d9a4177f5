"""What a command asks of the system: apt packages, root, Docker, GitHub or its folders."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lanes.replay.workflow.contexts import TOKEN
from lanes.replay.workflow.scripts.commands import Command

_APT = ("apt", "apt-get")
_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+](?<!\.deb)")
_CONTAINER_PROGRAMS = ("docker", "docker-compose", "podman", "buildah", "kind", "minikube", "k3d", "cibuildwheel")


def apt_packages_in(command: Command) -> list[str]:
    return [name for name in _apt_operands(command) if _PACKAGE.fullmatch(name)]


def _apt_operands(command: Command) -> list[str]:
    """List what an `apt install` names, without versions."""
    if command.program not in _APT or "install" not in command.arguments:
        return []
    words = command.arguments[command.arguments.index("install") :]
    named = (word for before, word in pairwise(words) if before not in ("-o", "-t"))
    return [word.partition("=")[0] for word in named if word and not word.startswith("-")]


def system_needs(command: Command) -> Iterator[str]:
    program, operands = command.program, command.operands
    if (
        program in _CONTAINER_PROGRAMS
        or (program == "cross" and operands)
        or "cibuildwheel" in _module_run(command)
        or any("testcontainers" in word.lower() for word in (command.path, *command.arguments))
    ):
        yield "Docker"
    elif program in ("systemctl", "service"):
        yield "a service of the system"
    elif program in ("add-apt-repository", "apt-add-repository", "apt-key") or (
        program in _APT and "build-dep" in operands
    ):
        yield "apt packages from another source"
    elif program in _APT:
        if any(not _PACKAGE.fullmatch(name) for name in _apt_operands(command)):
            yield "apt packages that are not plainly named"
    elif command.as_root:
        yield f"root, for `sudo {program[:40]}`"
    elif program == "gh":
        yield TOKEN
    elif (path := _written_path(command)).startswith(("/usr/", "/opt/")):
        yield f"to write to {path[:80]}"


def _written_path(command: Command) -> str:
    """Return where a command that handles files writes. A hosted runner lets any step write in /usr/local and /opt."""
    if command.program in ("cp", "mv", "ln", "install", "mkdir", "chmod", "tee"):
        return "".join(command.operands[-1:])
    if command.program in ("curl", "wget", "tar", "unzip"):
        pairs = pairwise(command.arguments)
        return next((word for before, word in pairs if re.fullmatch(r"-[a-zA-Z]*[oOCd]|--output", before)), "")
    return ""


def _module_run(command: Command) -> list[str]:
    """Return what `python -m`, `pipx run` or `uvx` would run."""
    is_launcher = command.program.startswith(("python", "pipx", "uvx"))
    return [word for word in command.operands if word != "run"][:1] if is_launcher else []
