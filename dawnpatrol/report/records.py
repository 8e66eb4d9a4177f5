"""Read the stored state for a report, through git alone. Nothing is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from dawnpatrol.doctor.context import DoctorContext
from gateways import clock
from gateways.message import as_message
from routines.runner.history import in_one_list
from state.config.catalog import Catalog
from state.models.history import History
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.store.triage_store import load_history


@dataclass(frozen=True)
class StoredRecords:
    now: datetime
    web_url: str | None
    ledger: Ledger
    issues: Mapping[int, Issue]
    triages: tuple[RunRecord, ...]
    routine_state: RoutineState
    catalog: Catalog
    history: History
    history_error: str
    with_logs: bool

    @classmethod
    def read(cls, context: DoctorContext, *, with_logs: bool) -> "StoredRecords":
        # Each is asked for in turn, so that a failure is told with its own cause.
        repository, _, address = context.repository.get(), context.config.get(), context.address.get()
        if address:
            context.origin.get()
        stored = context.state.get()
        try:
            history, history_error = load_history(repository.git, stored.commit), ""
        except ValueError as error:
            history, history_error = History(), str(error)
        return cls(
            now=clock.now(),
            web_url=address.web_url if address else None,
            ledger=stored.state.ledger,
            issues=stored.state.issues,
            triages=stored.state.runs,
            routine_state=context.routine_state.get(),
            catalog=context.catalog.get(),
            history=history,
            history_error=history_error,
            with_logs=with_logs,
        )

    @cached_property
    def runs(self) -> list[RunRecord]:
        """The runs of every routine, oldest first."""
        return in_one_list(self.triages, self.routine_state)

    @cached_property
    def runs_by_routine(self) -> dict[str, list[RunRecord]]:
        """Each routine's runs, newest first. A routine that has never run has an entry too."""
        found: dict[str, list[RunRecord]] = {name: [] for name in (*self.catalog.routines, *self.catalog.broken)}
        for run in reversed(self.runs):
            found.setdefault(run.routine, []).append(run)
        return found

    def link(self, kind: str, name: object) -> str | None:
        return f"{self.web_url}/{kind}/{name}" if self.web_url and name else None

    def own_words(self, message: str) -> str:
        """Return a message without what it quotes, unless logs were asked for."""
        return str(message) if self.with_logs else as_message(message).own_words
