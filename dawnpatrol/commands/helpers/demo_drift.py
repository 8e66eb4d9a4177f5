"""The demo's project with dependencies, and the releases of those, as wheels in a folder."""

import os
import sysconfig
import venv
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from lanes.checkout.removal import remove

FILES = {
    ".github/dawnpatrol.yml": (
        "setup: pip install --upgrade --upgrade-strategy eager -r requirements.txt\n"
        "test: .venv/bin/python -m unittest\n"
        "verify_runs: 2\n"
    ),
    ".gitignore": ".venv/\n__pycache__/\n",
    "requirements.txt": "pagekit==1.0  # renders the pages\ntints>=1.0\n",
    "test_links.py": """\
import unittest

from pagekit import link


class Links(unittest.TestCase):
    def test_spaces_are_escaped(self):
        self.assertEqual(link("two words"), "/two%20words")
""",
}


@dataclass(frozen=True)
class Release:
    name: str
    version: str
    source: str = ""
    requires: str = ""

    def wheel_in(self, folder: Path) -> Path:
        return folder / f"{self.name}-{self.version}-py3-none-any.whl"


_WITH_ESCAPE = "from urllib.parse import quote as escape\n"
_PAGEKIT = "import linktools\n\n\ndef link(title):\n    return '/' + linktools.escape(title)\n"
OLD_RELEASES = (
    Release("pagekit", "1.0", _PAGEKIT, requires="linktools"),
    Release("linktools", "1.0", _WITH_ESCAPE),
    Release("tints", "1.0"),
)
NEW_RELEASES = (
    Release("linktools", "2.0"),
    Release("linktools", "2.1"),
    Release("tints", "1.1"),
)


def publish(releases: Sequence[Release], folder: Path, at: datetime) -> None:
    folder.mkdir(exist_ok=True)
    for release in releases:
        metadata = f"Metadata-Version: 2.1\nName: {release.name}\nVersion: {release.version}\n"
        info = f"{release.name}-{release.version}.dist-info"
        files = {
            f"{release.name}.py": release.source,
            f"{info}/METADATA": metadata + (f"Requires-Dist: {release.requires}\n" if release.requires else ""),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in (*files, f"{info}/RECORD"))
        with zipfile.ZipFile(release.wheel_in(folder), "w") as wheel:
            for name, text in files.items():
                wheel.writestr(name, text)
        os.utime(release.wheel_in(folder), (at.timestamp(), at.timestamp()))


def install_newest(releases: Sequence[Release], folder: Path, project: Path) -> None:
    """Make the project's `.venv` anew, as a nightly build would."""
    environment = project / ".venv"
    remove(environment)
    venv.create(environment, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", vars={"base": str(environment)}))
    for release in {release.name: release for release in releases}.values():
        with zipfile.ZipFile(release.wheel_in(folder)) as wheel:
            wheel.extractall(site)
    # Otherwise a lane runs pip from the wheel that comes with Python, which is slower.
    if (pip := find_spec("pip")) and pip.origin:
        (site / "pip.pth").write_text(f"{Path(pip.origin).parents[1]}\n", encoding="utf-8")
