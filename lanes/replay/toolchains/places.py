"""List the programs on this machine that may be an installation of a tool."""

import os
import re
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path

from lanes.replay.toolchains.request import Tool

_USUAL = {
    "RUNNER_TOOL_CACHE": "/opt/hostedtoolcache",
    "PYENV_ROOT": "~/.pyenv",
    "UV_PYTHON_INSTALL_DIR": "~/.local/share/uv/python",
    "NVM_DIR": "~/.nvm",
    "VOLTA_HOME": "~/.volta",
    "COREPACK_HOME": "~/.cache/node/corepack",
    "PNPM_HOME": "~/.local/share/pnpm",
    "GOPATH": "~/go",
    "RUSTUP_HOME": "~/.rustup",
    "SDKMAN_DIR": "~/.sdkman",
    "RBENV_ROOT": "~/.rbenv",
    "ASDF_DATA_DIR": "~/.asdf",
    "MISE_DATA_DIR": "~/.local/share/mise",
    "MAMBA_ROOT_PREFIX": "~/micromamba",
    "HOME": "~",
}
_FOLDERS: dict[Tool, tuple[str, ...]] = {
    "python": (
        "{RUNNER_TOOL_CACHE}/Python/*/*/bin",
        "{RUNNER_TOOL_CACHE}/PyPy/*/*/bin",
        "{PYENV_ROOT}/versions/*/bin",
        "{UV_PYTHON_INSTALL_DIR}/*/bin",
    ),
    "uv": ("{RUNNER_TOOL_CACHE}/uv/*/*", "{HOME}/.local/bin"),
    "node": (
        "{RUNNER_TOOL_CACHE}/node/*/*/bin",
        "{NVM_DIR}/versions/node/*/bin",
        "{VOLTA_HOME}/tools/image/node/*/bin",
        "{HOME}/.local/share/fnm/node-versions/*/installation/bin",
    ),
    "pnpm": (
        "{COREPACK_HOME}/v1/pnpm/*/bin",
        "{PNPM_HOME}",
        "{PNPM_HOME}/.tools/pnpm/*/bin",
    ),
    "go": ("{RUNNER_TOOL_CACHE}/go/*/*/bin", "{HOME}/sdk/go*/bin", "{GOPATH}/pkg/mod/golang.org/toolchain@*/bin"),
    "rust": ("{RUSTUP_HOME}/toolchains/*/bin",),
    "java": ("{RUNNER_TOOL_CACHE}/Java_*/*/*/bin", "{SDKMAN_DIR}/candidates/java/*/bin", "/usr/lib/jvm/*/bin"),
    "ruby": ("{RUNNER_TOOL_CACHE}/Ruby/*/*/bin", "{RBENV_ROOT}/versions/*/bin", "{HOME}/.rubies/*/bin"),
}
_FOLDERS_OF_ANY_TOOL = (
    "{ASDF_DATA_DIR}/installs/*/*/bin",
    "{ASDF_DATA_DIR}/installs/golang/*/go/bin",
    "{MISE_DATA_DIR}/installs/*/*/bin",
    "{MISE_DATA_DIR}/installs/*/*",
    "{MISE_DATA_DIR}/installs/uv/*/uv-*",
    "{MAMBA_ROOT_PREFIX}/envs/*/bin",
    "{HOME}/.conda/envs/*/bin",
    "{HOME}/*conda3/bin",
    "{HOME}/*conda3/envs/*/bin",
    "{HOME}/miniforge3/bin",
    "{HOME}/miniforge3/envs/*/bin",
)
_PROGRAMS: dict[Tool, str] = {"python": r"(python|pypy)([23](\.\d+t?)?)?", "pnpm": r"pnpm(\.[cm]js)?", "rust": "rustc"}
# These choose a version by the folder that they run in, and some download it.
_CHOOSES_A_VERSION = re.compile(r"/shims/|/corepack/dist/|/(rustup|volta-shim|mise|snap)$")


def programs_of(tool: Tool) -> list[Path]:
    """List each program once, by its real path, with those on PATH first."""
    name = re.compile(_PROGRAMS.get(tool, tool))
    found: dict[Path, None] = {}
    for folder in _folders(tool):
        for path in sorted(glob(f"{escape(folder)}/{tool[:1]}*")):  # noqa: PTH207 - passes over unreadable folders
            if name.fullmatch(Path(path).name) and os.access(path, os.X_OK):
                real = Path(path).resolve()
                if real.is_file() and not _CHOOSES_A_VERSION.search(str(real)):
                    found[real] = None
    return list(found)


def _folders(tool: Tool) -> Iterator[str]:
    yield from (entry for entry in os.get_exec_path() if entry.startswith("/"))
    named = re.compile(r"JAVA_HOME(_\w+)?|GOROOT(_\w+)?|CONDA(_PREFIX)?")
    yield from (f"{value}/bin" for name, value in os.environ.items() if named.fullmatch(name) and value.startswith("/"))
    roots = {name: escape(os.environ.get(name) or str(Path(usual).expanduser())) for name, usual in _USUAL.items()}
    for pattern in (*_FOLDERS[tool], *_FOLDERS_OF_ANY_TOOL):
        yield from sorted(glob(pattern.format_map(roots)))  # noqa: PTH207
