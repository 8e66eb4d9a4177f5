"""What a runner tells a job about itself, as contexts and as variables."""

import hashlib
from fnmatch import fnmatchcase

from lanes.checkout.set_up.record import Files
from lanes.replay.workflow.document import table
from lanes.replay.workflow.expressions import Contexts
from lanes.replay.workflow.job import Job


def run_time_contexts(job: Job, files: Files) -> Contexts:
    def hash_files(*patterns: str) -> str:
        """Hash the tracked files that match. It differs from GitHub's hash, and is empty when that is."""
        spellings = {each for pattern in patterns for each in (pattern, pattern.replace("**/", ""))}
        found = [blob for name, blob in files.items() if any(fnmatchcase(name, each) for each in spellings)]
        return hashlib.sha256("".join(found).encode()).hexdigest() if found else ""

    return {**job.contexts, "hashFiles": hash_files}


def default_variables(contexts: Contexts) -> dict[str, str]:
    found = {"CI": "true", "GITHUB_ACTIONS": "true"}
    for prefix in ("github", "runner"):
        values = table(contexts[prefix])
        found |= {f"{prefix}_{name}".upper(): text for name, text in values.items() if text and isinstance(text, str)}
    return found
