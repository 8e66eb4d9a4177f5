"""Triage's memory in the state commit."""

import logging
from dataclasses import dataclass

from gateways.git import Git
from state.models import history
from state.models.history import History
from state.models.triage_state import TriageState
from state.store.commit import HISTORY_FILE, MOST_SWAPS, PAGE_FILE, TRIAGE_FILES, StateCommit, StateRef, kept_changing
from state.store.versions import from_versioned, refusing_damage, to_versioned

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stored:
    """One version of the state."""

    commit: StateCommit
    memory: TriageState


def load(git: Git, ref_name: str, commit: str | None) -> Stored:
    opened = StateCommit.open(git, ref_name, commit)
    with refusing_damage(ref_name):
        return Stored(
            opened, TriageState.from_files(opened.read(git, *(name for name in TRIAGE_FILES if name != PAGE_FILE)))
        )


def load_history(git: Git, commit: StateCommit) -> History:
    """Raises ValueError if it is damaged or newer."""
    content = commit.read(git, HISTORY_FILE).get(HISTORY_FILE)
    try:
        return History() if content is None else from_versioned(History, content, HISTORY_FILE, history.FORMAT_VERSION)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


class TriageStore:
    def __init__(self, git: Git, ref: StateRef, stored: Stored) -> None:
        self._git, self._ref = git, ref
        self.stored = stored

    def try_save(self, memory: TriageState, subject: str) -> bool:
        """False if another triage saved first. What a routine saved meanwhile is carried along."""
        base = self.stored.commit
        files = memory.to_files(self.stored.memory if base.entries.keys() >= set(TRIAGE_FILES) else None)
        files |= self._history_file(memory)
        for _ in range(MOST_SWAPS):
            commit = base.with_files(self._git, files, subject)
            assert commit.id is not None
            if self._ref.swap(base.id, commit.id):
                self.stored = Stored(commit, memory)
                return True
            base = StateCommit.open(self._git, self._ref.name, self._ref.read())
            if not base.has_same(self.stored.commit, *TRIAGE_FILES):
                break
        return False

    def save(self, memory: TriageState, subject: str) -> TriageState:
        """Reload and reapply until the swap holds. Returns what was stored."""
        for _ in range(MOST_SWAPS):
            if self.try_save(memory, subject):
                return memory
            base, self.stored = self.stored, load(self._git, self._ref.name, self._ref.read())
            memory = memory.reapplied(base.memory, self.stored.memory)
        raise kept_changing(self._ref)

    def _history_file(self, memory: TriageState) -> dict[str, bytes]:
        """A quiet run neither reads nor writes it."""
        before, after = self.stored.memory.ledger, memory.ledger
        steps, drafts = history.new_steps(before, after), history.changed_drafts(before, after, memory.reaped)
        if not steps and not drafts:
            return {}
        try:
            extended = load_history(self._git, self.stored.commit).extended(steps, drafts, after)
        except ValueError as error:
            remedy = f"Upgrade dawnpatrol, or delete that file from {self._ref.name}."
            log.warning("%s was left as it is, and lacks this run: %s. %s", HISTORY_FILE, error, remedy)
            return {}
        return {HISTORY_FILE: to_versioned(extended, history.FORMAT_VERSION).encode(errors="replace")}
