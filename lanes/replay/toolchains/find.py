"""Find an installed toolchain that fits a request. Nothing is downloaded."""

import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from lanes.checkout.toolchains import installation_of
from lanes.replay.toolchains.choice import fitting
from lanes.replay.toolchains.installed import Installed, installed
from lanes.replay.toolchains.request import Installation, Tool, ToolRequest
from lanes.replay.toolchains.versions import numbers_of
from state.markup import printable

_LONGEST_VERSION = 200
_NAMES_AND_INSTALLERS: dict[Tool, tuple[str, str]] = {
    "python": ("Python", "`uv python install` or pyenv"),
    "uv": ("uv", "`pipx install uv`"),
    "node": ("Node", "`nvm install`"),
    "pnpm": ("pnpm", "`npm install --global pnpm`"),
    "go": ("Go", "`mise install go`"),
    "rust": ("Rust", "`rustup toolchain install`"),
    "java": ("Java", "`sdk install java` or your system's packages"),
    "ruby": ("Ruby", "`rbenv install`"),
}
_COMPANIONS: dict[Tool, tuple[str, ...]] = {
    "uv": ("uvx",),
    "node": ("npm", "npx", "corepack"),
    "ruby": ("gem", "bundle", "bundler", "rake", "irb", "erb", "rdoc"),
    "rust": ("cargo", "rustdoc", "rustfmt", "cargo-fmt", "cargo-clippy", "clippy-driver"),
}
_RUST_PROGRAMS = {"clippy": "cargo-clippy", "rustfmt": "rustfmt", "cargo": "cargo", "rustc": "rustc"}


class MissingToolchainError(DawnpatrolError):
    """No installed toolchain fits."""


def find_toolchain(request: ToolRequest, deadline: Deadline) -> Installation:
    name, installer = _NAMES_AND_INSTALLERS[request.tool]
    if len(request.version) > _LONGEST_VERSION:
        raise MissingToolchainError(
            f"The job's version of {name} is over {_LONGEST_VERSION} characters long", "Correct it in the workflow."
        )
    here = installed(request.tool, deadline)
    candidates = fitting(request, here)
    wanted = f"{name} {printable(request.version)}".strip()
    if not candidates:
        versions = ", ".join(dict.fromkeys(map(_spelled, sorted(here, key=lambda one: numbers_of(one.version)))))
        state = f"this machine has only {versions}" if here else f"this machine has no {name}"
        raise MissingToolchainError(f"The job needs {wanted}, and {state}", f"Install it, such as with {installer}.")
    complete = next((one for one in candidates if not _missing_parts(request, one)), None)
    if not complete:
        raise MissingToolchainError(
            f"The job needs {wanted} with {printable(', '.join(_missing_parts(request, candidates[0])))}, "
            f"which {_spelled(candidates[0])} here lacks",
            "Add that with `rustup component add` or `rustup target add`.",
        )
    return _installation(request.tool, complete)


def _spelled(one: Installed) -> str:
    if one.kind == "cpython-t":
        return f"{one.version}t"
    return f"{one.kind}-{one.version}" if one.kind in ("pypy", "graalpy", "jruby", "truffleruby") else one.version


def _missing_parts(request: ToolRequest, one: Installed) -> list[str]:
    """List the components and targets that a Rust toolchain lacks."""
    if request.tool != "rust":
        return []
    library = one.root / "lib" / "rustlib"

    def has_component(name: str) -> bool:
        name = name.removesuffix("-preview")
        if name in _RUST_PROGRAMS:
            return (one.program.parent / _RUST_PROGRAMS[name]).exists()
        return any(library.glob(f"manifest-{name}*"))

    components, targets = (re.findall(r"[\w.-]+", request.options.get(key, "")) for key in ("components", "targets"))
    return [name for name in components if not has_component(name)] + [
        name for name in targets if not (library / name).is_dir()
    ]


def _installation(tool: Tool, one: Installed) -> Installation:
    if tool in ("go", "java"):
        variables = {"GOTOOLCHAIN": "local", "GOROOT": str(one.root)} if tool == "go" else {"JAVA_HOME": str(one.root)}
        return Installation(one.version, (one.root / "bin",), (one.root,), variables, one.program)
    if tool == "rust" and one.kind and (rustup := shutil.which("rustup")):
        # Through rustup, so that `cargo +nightly` works.
        links = _links(Path(rustup), ("rustup", "rustc", *_COMPANIONS[tool]), ())
        shown = (Path(links.name), Path(rustup), one.root)
        return Installation(one.version, shown[:1], shown, {"RUSTUP_TOOLCHAIN": one.kind}, one.program)
    names: tuple[str, ...] = ("rustc" if tool == "rust" else tool,)
    if tool == "python":
        major, minor = one.version.split(".")[:2]
        names += (f"python{major}", f"python{major}.{minor}")
    folder = Path(_links(one.program, names, _COMPANIONS.get(tool, ())).name)
    visible = [folder, *(path for link in folder.iterdir() for path in installation_of(link.readlink()))]
    if tool == "python":
        visible += [one.root / part for part in ("bin", "lib", "lib64", "include")]
    if tool == "pnpm" and (one.root / "package.json").exists():
        visible.append(one.root)
    return Installation(one.version, (folder,), tuple(dict.fromkeys(visible)), {}, one.program)


@cache
def _links(program: Path, names: tuple[str, ...], companions: tuple[str, ...]) -> tempfile.TemporaryDirectory[str]:
    """Make a folder of links to one tool's programs, which lasts as long as this process.

    The program's own folder may be /usr/bin, which in front of PATH would hide the job's other toolchains.
    """
    folder = tempfile.TemporaryDirectory(prefix="dawnpatrol-tool-")
    for name in names:
        Path(folder.name, name).symlink_to(program)
    for name in companions:
        if program.with_name(name).exists():
            Path(folder.name, name).symlink_to(program.with_name(name))
    return folder
