"""Reject a patch that adds a credential."""

import re
from collections.abc import Iterator

from gateways.secrets import MASK, redact
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.patch import Patched
from state.config.project import Config
from state.models.receipt import Check

_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40}")
_REMEDY = "Remove it, and revoke it if it is real."


def check(patched: Patched, config: Config) -> Iterator[Check]:
    for change in patched.changes:
        path = redact(change.path)
        if change.old is None and path != change.path:
            yield Check(name="secret", result="rejected", detail=f"A file's name holds a secret. {_REMEDY}", path=path)
        elif change.new and (line := _first_secret(change, patched)):
            detail = f"The patch adds what looks like a secret to {path}. {_REMEDY}"
            yield Check(name="secret", result="rejected", detail=detail, path=path, line=line)


def _first_secret(change: FileChange, patched: Patched) -> int | None:
    if redact(change.new_text) == change.new_text:
        return None
    for number in sorted(change.added):
        # What was only moved is public already.
        secrets = _secrets_in(change.lines[number - 1])
        if any(all(secret not in other.old_text for other in patched.changes) for secret in secrets):
            return number
    # One that spans lines, such as a private key's body.
    masked = redact(change.new_text)
    hidden = [number for number in sorted(change.added) if change.lines[number - 1] not in masked]
    bodies = (number for number in hidden if _KEY_BODY.search(change.lines[number - 1]))
    return next((number for number in bodies if not _secrets_in(change.lines[number - 1])), None)


def _secrets_in(line: str) -> list[str]:
    masked = redact(line)
    if masked == line:
        return []
    first, *others = masked.split(MASK)
    secrets, position = [], len(first)
    for index, kept in enumerate(others, 1):
        end = len(line) - len(kept) if index == len(others) else line.find(kept, position + 1)
        secrets.append(line[position:end])
        position = end + len(kept)
    return secrets
