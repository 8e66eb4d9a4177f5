"""Decide how a runner gets toolchains and apt packages. The values are the repository's, so their form is checked."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lanes.replay.toolchains.request import ToolRequest
from state.markup import printable

_VERSION = re.compile(r"[\w<>=^~*!][\w.,*/<>=^~!|@+ -]{0,99}", re.ASCII)
_RANGE_OF_NUMBERS = re.compile(r"latest(-\d+|-known)?|v?[\d.xX*<>=^~!|, -]+(-?(a|b|rc|alpha|beta)[.\d]+)?")
_NAME = re.compile(r"[a-z0-9][\w.-]{0,99}", re.ASCII)
# A name that ends in `-` would remove the package.
_APT_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+](:[a-z0-9]+)?")
_APT = ("sudo", "-n", "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq")


@dataclass(frozen=True)
class Install:
    what: str
    commands: tuple[tuple[str, ...], ...]
    programs: Path | None = None
    """The folder to add to PATH afterwards."""


@dataclass
class Fetching:
    inputs: dict[str, str] = field(default_factory=dict)
    """For the workflow's set-up actions."""
    installs: list[Install] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def plan_fetching(requests: Iterable[ToolRequest], packages: Iterable[str], folder: Path) -> Fetching:
    """Plan the fetching. uv and pnpm are installed under `folder`."""
    plan = Fetching()
    _add_packages(plan, list(packages))
    for request in requests:
        if not _is_well_formed(request):
            plan.left_out.append(f"{request.tool} {printable(request.version)[:100]}")
        elif request.tool in ("rust", "uv", "pnpm"):
            plan.installs.append(_install(request, folder / request.tool))
        elif version := _for_action(request):
            # Only these two actions take several versions. The last is the default.
            earlier = plan.inputs.get(request.tool, "") if request.tool in ("python", "java") else ""
            plan.inputs[request.tool] = f"{earlier}\n{version}".strip()
            if request.tool == "java":
                plan.inputs["java-distribution"] = request.options.get("distribution") or "temurin"
    return plan


def _add_packages(plan: Fetching, packages: list[str]) -> None:
    plan.left_out += [printable(name)[:100] for name in packages if not _APT_PACKAGE.fullmatch(name)]
    if names := list(filter(_APT_PACKAGE.fullmatch, packages)):
        commands = ((*_APT, "update"), (*_APT, "install", "--yes", "--no-remove", *names))
        plan.installs.append(Install(", ".join(names), commands))


def _is_well_formed(request: ToolRequest) -> bool:
    form = {"rust": _NAME, "uv": _RANGE_OF_NUMBERS, "pnpm": _RANGE_OF_NUMBERS}.get(request.tool, _VERSION)
    version = _without_hash(request)
    names = (name for value in request.options.values() for name in value.split(",") if name)
    return (not version or bool(_VERSION.fullmatch(version) and form.fullmatch(version))) and all(
        map(_NAME.fullmatch, names)
    )


def _without_hash(request: ToolRequest) -> str:
    return request.version.partition("+sha")[0].strip()


def _for_action(request: ToolRequest) -> str:
    """Respell what only uv or pyproject.toml would write, such as `cpython@3.12` or `~=3.9, !=3.9.7`."""
    if request.tool != "python":
        return request.version.strip()
    version = re.sub(r"^c?python[-@]?|@|!= *[\d.*]+", "", request.version.strip())
    version = re.sub(r"~= *(\d+\.\d+)(?![.\d])", r"^\1", version).replace("~=", "~").replace("==", "=")
    return " ".join(version.replace(",", " ").split())


def _install(request: ToolRequest, folder: Path) -> Install:
    version = _without_hash(request)
    what = f"{request.tool} {version}".strip()
    if request.tool == "rust":
        flags = {"--component": request.options.get("components"), "--target": request.options.get("targets")}
        command = ("rustup", "toolchain", "install", version or "stable", "--profile=minimal", "--no-self-update")
        return Install(what, ((*command, *(f"{flag}={names}" for flag, names in flags.items() if names)),))
    if request.tool == "pnpm":
        command = ("npm", "install", f"--prefix={folder}", "--no-audit", "--no-fund", f"pnpm@{version or 'latest'}")
        return Install(what, (command,), folder / "node_modules" / ".bin")
    pip = (sys.executable, "-I", "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--upgrade")
    return Install(what, ((*pip, f"--target={folder}", f"uv{_for_pip(version)}"),), folder / "bin")


def _for_pip(version: str) -> str:
    if version.startswith("latest"):
        return ""
    if found := re.fullmatch(r"([\^~]?)v?(\d+(?:\.\d+)?)(\.\d+)?(\.[xX*])*", version):
        operator, line, patch, _ = found.groups()
        return f"{'~=' if operator else '=='}{line}{patch}" if patch else f"=={line}.*"
    return re.sub(r"(?<=[\d*]) +(?=[<>=!~])", ",", version)
