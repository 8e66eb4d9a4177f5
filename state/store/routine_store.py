"""The routines' logbook in the state commit."""

import random
import time
from collections.abc import Callable

from gateways.git import Git
from state.models.routine_state import FORMAT_VERSION, RoutineState
from state.models.run_record import RunRecord
from state.models.triage_state import TriageState
from state.store.commit import LOGBOOK_FILE, MOST_SWAPS, RUNS_FILE, StateCommit, StateRef, kept_changing
from state.store.versions import from_versioned, refusing_damage, to_versioned

_PAUSE_SECONDS = 0.1


class RoutineStore:
    def __init__(self, git: Git, ref: StateRef, commit: str | None) -> None:
        self._git, self._ref = git, ref
        self._commit, self.book = StateCommit(), RoutineState()
        self._load(commit)

    def refresh(self) -> None:
        self._load(self._ref.read())

    def update(self, change: Callable[[RoutineState], RoutineState], subject: str) -> None:
        """`change` is called again on what another run stored first, so it decides on the newest state."""
        for tries in range(2 * MOST_SWAPS):
            if (book := change(self.book)) == self.book:
                return
            content = to_versioned(book, FORMAT_VERSION).encode(errors="replace")
            commit = self._commit.with_files(self._git, {LOGBOOK_FILE: content}, subject)
            assert commit.id is not None
            if self._ref.swap(self._commit.id, commit.id):
                self._commit, self.book = commit, book
                return
            time.sleep(random.uniform(0, _PAUSE_SECONDS * tries))
            self.refresh()
        raise kept_changing(self._ref)

    def triage_runs(self) -> tuple[RunRecord, ...]:
        with refusing_damage(self._ref.name):
            return TriageState.from_files(self._commit.read(self._git, RUNS_FILE)).runs

    def _load(self, commit: str | None) -> None:
        if commit == self._commit.id:
            return
        opened = StateCommit.open(self._git, self._ref.name, commit)
        if not opened.has_same(self._commit, LOGBOOK_FILE):
            content = opened.read(self._git, LOGBOOK_FILE).get(LOGBOOK_FILE)
            with refusing_damage(self._ref.name):
                self.book = (
                    RoutineState()
                    if content is None
                    else from_versioned(RoutineState, content, LOGBOOK_FILE, FORMAT_VERSION)
                )
        self._commit = opened
