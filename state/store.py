"""Triage's memory in the state commit."""

from dataclasses import dataclass

from gateways.git import Git
from state.memory import Memory
from state.state_commit import MOST_SWAPS, TRIAGE_FILES, StateCommit, StateRef, kept_changing
from state.versions import refusing_damage


@dataclass(frozen=True)
class Stored:
    """One version of the state."""

    commit: StateCommit
    memory: Memory


def load(git: Git, ref_name: str, commit: str | None) -> Stored:
    opened = StateCommit.open(git, ref_name, commit)
    with refusing_damage(ref_name):
        return Stored(opened, Memory.from_files(opened.read(git, *TRIAGE_FILES)))


class Store:
    def __init__(self, git: Git, ref: StateRef, stored: Stored) -> None:
        self._git, self._ref = git, ref
        self.stored = stored

    def try_save(self, memory: Memory, subject: str) -> bool:
        """False if another triage saved first. What a routine saved meanwhile is carried along."""
        base = self.stored.commit
        files = memory.to_files(self.stored.memory if base.entries.keys() >= set(TRIAGE_FILES) else None)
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

    def save(self, memory: Memory, subject: str) -> Memory:
        """Reload and reapply until the swap holds. Returns what was stored."""
        for _ in range(MOST_SWAPS):
            if self.try_save(memory, subject):
                return memory
            base, self.stored = self.stored, load(self._git, self._ref.name, self._ref.read())
            memory = memory.reapplied(base.memory, self.stored.memory)
        raise kept_changing(self._ref)
