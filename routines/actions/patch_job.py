"""The job that verifies a routine's patches, on a machine that its body never touched. It cannot write."""

import json
from pathlib import Path

from routines.actions.artifact import MOST_BYTES, PATCH_FILE, RECEIPT_FILE, RECEIPTS_FILE
from routines.core.job_files import read_job_file, write_job_file
from routines.core.workspace import Workspace
from routines.draft.judge import compare_checks
from state.config.catalog import load_catalog
from state.models.message_field import to_job_json
from state.models.receipt import Receipt


def verify_patches(workspace: Workspace, routine: str, folder: Path) -> tuple[list[Receipt], str]:
    """Judge each patch in a body's artifact against this checkout, and add its receipt there.

    Returns the receipts, and the digest of the list of them. Each names its patch, so no file here need be trusted.
    """
    seconds = load_catalog(workspace.root, workspace.config).get(routine).timeout
    base, receipts, digests = workspace.require_repository().git.commit_of("HEAD") or "", [], {}
    for file in sorted(folder.glob(f"*{PATCH_FILE}")):
        receipts.append(compare_checks(workspace.within(seconds), base, read_job_file(file, MOST_BYTES) or b""))
        name = file.name.removesuffix(PATCH_FILE) + RECEIPT_FILE
        digests[name] = write_job_file(folder / name, to_job_json(receipts[-1]))
    return receipts, write_job_file(folder / RECEIPTS_FILE, json.dumps(digests))
