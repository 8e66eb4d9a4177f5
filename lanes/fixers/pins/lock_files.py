"""Bring up to date the lock files that a pin would leave stale."""

import logging
import re
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from gateways.files import is_real_file
from lanes.checkout import Checkout
from lanes.drift.moves import NotKnownError
from lanes.drift.npm_settings import registry_settings
from lanes.drift.pip_settings import index_settings
from lanes.fixers.fix_modes.tools import lock_command

log = logging.getLogger(__name__)

_TOOLS = {
    "pyproject.toml": {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"},
    "package.json": {
        "package-lock.json": "npm",
        "npm-shrinkwrap.json": "npm",
        "pnpm-lock.yaml": "pnpm",
        "yarn.lock": "yarn",
        "bun.lock": "bun",
    },
}
_MOST_BYTES = 20 << 20
_DOWNLOAD_HOST = re.compile(rb"""(?:\bresolved"?:?|\btarball:|\b(?:registry|url) =) "?https?://([^/\s"]+)""")


def lock_files_of(edited: Iterable[str], tracked: Collection[str]) -> dict[str, str]:
    """Find the nearest lock file of each kind, beside or above an edited file. Return each one's tool, by path."""
    found = {}
    for path in map(PurePosixPath, edited):
        for name, tool in _TOOLS.get(path.name, {}).items():
            if lock := next((each for folder in path.parents if (each := str(folder / name)) in tracked), None):
                found[lock] = tool
    return found


def updated(checkout: Checkout, path: str, tool: str) -> bytes | None:
    """Run the tool, and return the lock file's new content. None if that fails, or would change its registry."""
    before = _content(checkout.path / path)
    if before is None or _names_an_index(checkout.set_up_scripts):
        return None
    enter = f"cd ./{shlex.quote(str(PurePosixPath(path).parent))} &&"
    version = checkout.run_as_set_up(f"{enter} COREPACK_ENABLE_AUTO_PIN=0 {tool} --version")
    if version.code or not (command := lock_command(tool, version.stdout)):
        return None
    log.info("Updating the pin's lock file with %s", tool)
    if checkout.run_as_set_up(f"{enter} {shlex.join(command)}").code:
        return None
    after = _content(checkout.path / path)
    # Where CI installs through a mirror, the tool writes the mirror's address into the file.
    return after if after is not None and _hosts(after) <= _hosts(before) else None


def _names_an_index(scripts: list[str]) -> bool:
    """Tell whether set-up's own lines name one. The tool would not know of it, and would ask a public one."""
    try:
        return bool(index_settings(scripts, {}) or registry_settings(scripts, {}))
    except NotKnownError:
        return True


def _content(path: Path) -> bytes | None:
    # We are not confined, and the project's code may have put a link in its place.
    is_plain = is_real_file(path) and path.stat().st_size <= _MOST_BYTES
    return path.read_bytes() if is_plain else None


def _hosts(lock: bytes) -> set[bytes]:
    return set(_DOWNLOAD_HOST.findall(lock))
