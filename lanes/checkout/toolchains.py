"""Where the user's compilers and interpreters live, so that a sandbox can show those and nothing beside them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from gateways.sandbox import is_within, private_folders

# Version managers look under HOME, which a lane replaces.
_MANAGERS = {
    "PYENV_ROOT": ".pyenv",
    "NVM_DIR": ".nvm",
    "RUSTUP_HOME": ".rustup",
    "RBENV_ROOT": ".rbenv",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "COREPACK_HOME": ".cache/node/corepack",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
}
_INSTALLATIONS = ("GOROOT", "JAVA_HOME", "DOTNET_ROOT", "CONDA_PREFIX", "GEM_HOME", "ASDF_DIR")
_SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH")
_PREFIX_MARKERS = ("pyvenv.cfg", "conda-meta", "pkg/tool", "lib/rustlib", "lib/modules", "include/node")
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include")
_CREDENTIALS = (
    "credentials", "credentials.toml", ".npmrc", "etc/npmrc", "pip.conf", ".condarc", ".netrc", ".pypirc", ".env",
    ".git/config", ".git-credentials",
)  # fmt: skip


def manager_variables() -> dict[str, str]:
    homes = {name: Path(os.environ.get(name) or Path.home() / usual) for name, usual in _MANAGERS.items()}
    return {name: str(path) for name, path in homes.items() if path.is_dir()}


def toolchain_paths(variables: Mapping[str, str]) -> list[Path]:
    named = [variables.get(name, "") for name in (*_MANAGERS, *_INSTALLATIONS)]
    named += [entry for name in _SEARCH_PATHS for entry in variables.get(name, "").split(os.pathsep)]
    on_path = _around_path(variables.get("PATH", ""), tuple(private_folders()))
    return [*(Path(name) for name in named if name.startswith("/")), *on_path]


def credential_files(folders: Iterable[Path]) -> list[Path]:
    """List the credential files that the sandbox would show along with a toolchain."""
    private = private_folders()
    places = [folder for folder in dict.fromkeys(folders) if is_within(folder, private)]
    if cargo_home := os.environ.get("CARGO_HOME"):
        places.append(Path(cargo_home))
    return [folder / name for folder in places for name in _CREDENTIALS if os.path.isfile(folder / name)]  # noqa: PTH113


def installation_of(program: Path) -> Iterator[Path]:
    """Yield a program, and what it needs to run."""
    yield program
    for spelling in {program, Path(os.path.realpath(program))}:
        yield from _installation_around(spelling.parent)


@lru_cache(maxsize=8)
def _around_path(search_path: str, private: tuple[Path, ...]) -> list[Path]:
    found: list[Path] = []
    for folder in {Path(entry) for entry in search_path.split(os.pathsep) if entry.startswith("/")}:
        found += [folder, *_installation_around(folder)]
        with suppress(OSError):
            links = [Path(entry) for entry in os.scandir(folder) if entry.is_symlink()]
            for link in links:
                # Most links are to a neighbour, which needs nothing more.
                if link.readlink().parent != Path() and is_within(Path(os.path.realpath(link)), private):
                    found += installation_of(link)
    return list(dict.fromkeys(found))


def _installation_around(folder: Path) -> list[Path]:
    if "node_modules" in folder.parts:
        return [Path(*folder.parts[: folder.parts.index("node_modules") + 1])]
    if folder.name not in ("bin", "sbin", "shims"):
        return []
    prefix = folder.parent
    with suppress(OSError):
        if prefix.name != ".local" and any((prefix / sign).exists() for sign in _PREFIX_MARKERS):
            return [prefix, *_base_interpreter(prefix)]
    # ~/.local, ~/.cargo and their like keep logins beside the programs.
    return [prefix / part for part in _PARTS_OF_A_PREFIX]


def _base_interpreter(prefix: Path) -> list[Path]:
    python = prefix / "bin" / "python"
    real = Path(os.path.realpath(python)).parent.parent
    return [python, *(real / part for part in _PARTS_OF_A_PREFIX)] if (prefix / "pyvenv.cfg").exists() else []
