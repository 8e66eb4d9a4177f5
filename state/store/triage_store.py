"""Load and save triage's state."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from gateways.git import Git
from state.models import history
from state.models.history import History
from state.models.triage_state import TriageState
from state.store.commit import HISTORY_FILE, PAGE_FILE, TRIAGE_FILES, StateCommit, StateRef, commit_files
from state.store.triage_files import from_files, to_files
from state.store.versions import from_versioned, refusing_damage, to_versioned

log = logging.getLogger(__name__)

Merge = Callable[[TriageState, TriageState, TriageState], TriageState]
"""Gives what to save after a race, from our state, the one that we started from, and the one that won."""


@dataclass(frozen=True)
class StoredTriage:
    """Triage's state as one commit has it."""

    commit: StateCommit
    state: TriageState


def load(ref: StateRef, commit: StateCommit) -> StoredTriage:
    files = commit.read(ref.git, *(name for name in TRIAGE_FILES if name != PAGE_FILE))
    with refusing_damage(ref.name):
        return StoredTriage(commit, from_files(files))


def load_history(git: Git, commit: StateCommit) -> History:
    """Load the report's history. Raises ValueError if it is damaged or newer."""
    content = commit.read(git, HISTORY_FILE).get(HISTORY_FILE)
    try:
        return History() if content is None else from_versioned(History, content, HISTORY_FILE)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def save(ref: StateRef, base: StoredTriage, state: TriageState, subject: str, merge: Merge) -> StoredTriage:
    """Save `state` over `base`, and return what was stored. What a routine saved meanwhile is carried along."""

    def files_for(commit: StateCommit) -> dict[str, bytes]:
        nonlocal base, state
        if not commit.has_same(base.commit, *TRIAGE_FILES):
            theirs = load(ref, commit)
            base, state = theirs, merge(state, base.state, theirs.state)
        is_whole = commit.entries.keys() >= set(TRIAGE_FILES)
        return to_files(state, base.state if is_whole else None) | _history_file(ref, base, state)

    commit = commit_files(ref, base.commit, files_for, subject)
    return StoredTriage(commit, state)


def _history_file(ref: StateRef, base: StoredTriage, state: TriageState) -> dict[str, bytes]:
    """Add what changed to the history. A quiet run neither reads nor writes it."""
    before, after = base.state.ledger, state.ledger
    steps, drafts = history.new_steps(before, after), history.changed_drafts(before, after, state.reaped)
    if not steps and not drafts:
        return {}
    try:
        extended = load_history(ref.git, base.commit).extended(steps, drafts, after)
    except ValueError as error:
        remedy = f"Upgrade dawnpatrol, or delete that file from {ref.name}."
        log.warning("%s was left as it is, and lacks this run: %s. %s", HISTORY_FILE, error, remedy)
        return {}
    return {HISTORY_FILE: to_versioned(extended).encode(errors="replace")}
