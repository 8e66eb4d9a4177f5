"""One triage run, from its lock to its record. It ends on the record whatever happens in between."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from gateways import clock
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from lanes.core.context import RepoContext
from routines.core.open_state import Connection, connect
from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome
from routines.patrol.state_writer import LockedError, StateWriter
from state.models.ledger import Ledger
from state.models.run_record import RunRecord, Usage, new_run_id

SECONDS_TO_FINISH = 30
"""For publishing and recording, after the deadline."""


class Run:
    connection: Connection

    def __init__(
        self, workspace: Workspace, deadline: Deadline, *, dry_run: bool = False, resuming: RunRecord | None = None
    ) -> None:
        """`resuming` is the record of a run that an earlier job began."""
        self.workspace, self.deadline, self.config = workspace, deadline, workspace.config
        now = clock.now()
        record = resuming or RunRecord(run_id=new_run_id(now), status="running", started_at=now)
        self.outcome = Outcome(record, dry_run, passes=record.usage.passes)
        self._earlier = record.usage
        self._began = time.monotonic() - (now - record.started_at).total_seconds()
        self._custody = None if dry_run else StateWriter(workspace.require_repository(), record)

    @property
    def custody(self) -> StateWriter:
        assert self._custody is not None, "a dry run writes nothing"
        return self._custody

    @property
    def site(self) -> RepoContext:
        assert self.connection.site is not None, "only a dry run works outside a repository"
        return self.connection.site

    @property
    def ledger(self) -> Ledger:
        return self.outcome.memory.ledger

    @ledger.setter
    def ledger(self, ledger: Ledger) -> None:
        self.outcome.memory = replace(self.outcome.memory, ledger=ledger)

    def allow_finishing(self) -> None:
        if not self.deadline.remaining:
            self.outcome.stopped_by = "max-duration"
        self.deadline.reset(max(self.deadline.remaining, SECONDS_TO_FINISH))

    def perform(self, body: Callable[["Run"], None]) -> Outcome:
        try:
            self._attempt(lambda: self._begin_and(body))
        except BaseException as error:
            # Our own bug or a signal: the record is still written before it goes on up.
            self.outcome.effects.errors.append(f"{type(error).__name__}: {error}")
            self.outcome.interrupted = not isinstance(error, Exception)
            with suppress(DawnpatrolError, LockedError):
                self._end()
            raise
        else:
            # If the end cannot be stored, the second try notes that in the journal alone.
            if not self._attempt(self._end):
                self._end()
            return self.outcome
        finally:
            if self._custody:
                self._custody.release()

    def usage(self) -> Usage:
        outcome, github, effects = self.outcome, self.workspace.github, self.outcome.effects
        return Usage(
            passes=outcome.passes,
            seconds=round(time.monotonic() - self._began, 2),
            api_requests=self._earlier.api_requests + (github.requests_made if github else 0),
            api_writes=self._earlier.api_writes + (github.writes_made if github else 0),
            lanes_opened=len(effects.opened),
            lanes_reaped=self._earlier.lanes_reaped + len(effects.reaped),
            attempts=sum(result.agent_attempts for result in effects.results),
            cost=effects.cost,
            overshoot=round(max(effects.overshoot, (effects.cost or 0) - self.config.max_cost), 6),
            stopped_by=outcome.stopped_by,
        )

    def _attempt(self, step: Callable[[], None]) -> bool:
        try:
            step()
        except LockedError:
            self.outcome.locked = True
        except DawnpatrolError as error:
            self.outcome.fail(error)
        else:
            return True
        return False

    def _begin_and(self, body: Callable[["Run"], None]) -> None:
        if self._custody:
            self._custody.begin()
        self.connection = connect(self.workspace)
        self.outcome.memory = self.outcome.before = self.connection.memory
        if self._custody:
            self._custody.attach(self.connection)
            self.outcome.earlier = self._custody.earlier
        body(self)

    def _end(self) -> None:
        self.allow_finishing()
        self.outcome.conclude(clock.now(), self.usage())
        if self._custody and self.outcome.handed_on:
            self._custody.hand_on()
        elif self._custody:
            self._custody.end(self.outcome.memory, self.outcome.record)
