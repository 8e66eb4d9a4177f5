"""List the workflow jobs in a checkout's files, as they are on disk."""

import os
from pathlib import Path

from gateways.files import read_text
from gateways.git import Repository
from lanes.replay.failed_job import origin_name
from lanes.replay.workflow.listing import Listing, list_jobs
from lanes.replay.workflow.read import FOLDER

_MAX_FILE_BYTES = 2 << 20


def list_jobs_in(repository: Repository) -> Listing:
    root = repository.root.resolve()

    def read_file(path: str) -> str | None:
        # `os.path` has no error for a name that is too long, or a link that leads to itself.
        file = Path(os.path.realpath(root / path.replace("\0", "")))
        is_usable = file.is_relative_to(root) and os.path.isfile(file)  # noqa: PTH113
        return read_text(file, "file", _MAX_FILE_BYTES) if is_usable else None

    names = [file.name for file in root.glob(f"{FOLDER}/*")]
    return list_jobs(read_file, names, origin_name(repository), repository.guess_default_branch() or "main")
