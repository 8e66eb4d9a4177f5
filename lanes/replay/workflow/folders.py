"""The folders that a job sees. They are the same in every replay, so that what one has installed works in a copy."""

import posixpath
import re
from pathlib import Path

ROOT = Path("/tmp/dawnpatrol-runner")
HOME, TEMP, TOOLS, WORK = ROOT / "home", ROOT / "temp", ROOT / "tools", ROOT / "work"


def workspace_of(repository: str) -> Path:
    name = re.sub(r"[^\w.-]|^\.+$", "_", repository.rpartition("/")[2]) or "name"
    return WORK / name / name


def checkout_folder(workspace: Path, path: str) -> Path | None:
    """Resolve the `path` input of a checkout. One that leaves the workspace gives None."""
    folder = Path(posixpath.normpath(workspace / path))
    return folder if folder.is_relative_to(workspace) else None
