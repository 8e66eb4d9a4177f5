"""The morning patrol: passes of read, plan and act, ending on the record whatever happens."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gateways import clock
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from lanes.working import work_lanes
from routines import effects as act
from routines.custody import Custody, LockedError
from routines.effects import Effects
from routines.inbox import InboxUpdate
from routines.outcome import Outcome, differs
from routines.survey import Inputs, choose_sources, survey
from routines.workspace import Connection, Workspace, connect
from state.memory import Memory
from state.run_record import RunRecord, Usage, new_run_id
from state.work import LaneResult
from triage.plan import Allowance, LaneOrder, Plan, make_plan
from triage.snapshot import Snapshot
from triage.understand import watched_issues

_SECONDS_TO_RECORD_THE_END = 30


@dataclass(frozen=True)
class Request:
    inputs: Inputs = field(default_factory=Inputs)
    dry_run: bool = False
    only: str | None = None
    reap_only: bool = False


class Patrol:
    def __init__(self, workspace: Workspace, request: Request, deadline: Deadline) -> None:
        self._workspace, self._request, self._deadline = workspace, request, deadline
        self._began = time.monotonic()
        now = clock.now()
        self._outcome = Outcome(RunRecord(run_id=new_run_id(now), status="running", started_at=now), request.dry_run)

    def run(self) -> Outcome:
        if self._request.dry_run:
            return self._guarded(None)
        with Custody(self._workspace.require_repository(), self._outcome.record) as custody:
            return self._guarded(custody)

    def _guarded(self, custody: Custody | None) -> Outcome:
        outcome = self._outcome
        try:
            if custody:
                custody.begin()
            connection = connect(self._workspace)
            outcome.memory = outcome.before = connection.memory
            if custody:
                custody.attach(connection)
            if custody and self._request.reap_only:
                self._reap_only(connection, custody)
            else:
                self._passes(connection, custody)
        except LockedError:
            outcome.locked = True
        except DawnpatrolError as error:
            outcome.fail(error)
        except BaseException as error:
            # Our own bug or a signal: the record is still written before it goes on up.
            outcome.effects.errors.append(f"{type(error).__name__}: {error}")
            outcome.interrupted = not isinstance(error, Exception)
            with suppress(DawnpatrolError):
                self._end(custody)
            raise
        try:
            self._end(custody)
        except LockedError:
            outcome.locked = True
            self._end(custody)
        except DawnpatrolError as error:
            outcome.fail(error)
            self._end(custody)
        return outcome

    def _passes(self, connection: Connection, custody: Custody | None) -> None:
        outcome, config = self._outcome, self._workspace.config
        sources = choose_sources(self._workspace, connection, self._request.inputs)
        new_lanes = config.max_lanes
        while True:
            outcome.passes += 1
            start = outcome.memory
            dollars = config.max_cost - (outcome.effects.cost or 0)
            seconds = self._deadline.remaining + _SECONDS_TO_RECORD_THE_END
            allowance = Allowance(new_lanes, dollars, seconds, outcome.record.run_id, self._request.only)
            snapshot, plan = survey(self._workspace, connection, start, sources, allowance)
            outcome.sources, outcome.plan = snapshot.sources, plan
            outcome.memory = replace(start, ledger=plan.ledger, issues=snapshot.issues)
            new_lanes -= sum(not order.resumed for order in plan.orders)
            if custody is None:
                return
            if outcome.passes > 1 and plan.orders and not custody.reserve(outcome.memory):
                outcome.memory = start
                return
            self._act(connection, custody, snapshot, plan)
            if not self._deadline.remaining:
                outcome.stopped_by = "max-duration"
            elif snapshot.degraded or outcome.effects.errors or not differs(start.ledger, outcome.memory.ledger):
                return
            elif outcome.passes == config.max_runs:
                outcome.stopped_by = "budget-runs"
            if outcome.stopped_by:
                return

    def _reap_only(self, connection: Connection, custody: Custody) -> None:
        outcome, site = self._outcome, connection.site
        assert site is not None
        custody.checkpoint(outcome.memory)
        outcome.memory = replace(outcome.memory, ledger=act.reap(site, outcome.memory.ledger, outcome.effects))
        act.tidy_worktrees(site, outcome.memory.ledger, outcome.effects)

    def _act(self, connection: Connection, custody: Custody, snapshot: Snapshot, plan: Plan) -> None:
        outcome, site = self._outcome, connection.site
        assert site is not None
        effects, ledger = outcome.effects, plan.ledger
        reaping = not snapshot.degraded
        if plan.orders or (ledger.leftovers and reaping):
            custody.checkpoint(outcome.memory)
        if reaping:
            ledger = act.reap(site, ledger, effects)
        outcome.memory = replace(outcome.memory, ledger=ledger)
        if plan.orders:
            with effects.step():
                base = site.base()
                due = [order for order in plan.orders if order.finding.work.due]
                results = work_lanes(site, due, base, plan.dollars) if due else {}
                self._publish(connection, custody, plan.orders, base, results)
        if reaping:
            act.tidy_worktrees(site, outcome.memory.ledger, effects)
        self._update_inbox(connection, custody, snapshot.inboxes, effects)

    def _publish(
        self,
        connection: Connection,
        custody: Custody,
        orders: Sequence[LaneOrder],
        base: str,
        results: Mapping[str, LaneResult],
    ) -> None:
        outcome, site = self._outcome, connection.site
        assert site is not None
        effects = outcome.effects
        outcome.memory = replace(
            outcome.memory, ledger=act.enter_results(site, orders, results, outcome.memory.ledger, effects)
        )
        if (
            any(result.ran_out_of_time for result in results.values())
            and self._deadline.remaining < site.config.max_duration / 2
        ):
            outcome.stopped_by = "max-duration"
        if results:
            self._deadline.reset(max(self._deadline.remaining, _SECONDS_TO_RECORD_THE_END))
        if any(result.attempts for result in results.values()):
            outcome.memory = custody.save(outcome.memory)
        ledger = act.publish_lanes(site, orders, base, outcome.memory.ledger, effects, with_worktrees=True)
        # Planned again with nothing allowed, only to explain the findings as they now stand.
        issues = watched_issues(outcome.memory.issues, site.config)
        ledger = make_plan(ledger, issues, site.config, Allowance(0, blind=True), clock.now()).ledger
        outcome.memory = replace(outcome.memory, ledger=ledger)
        connection.lane_heads |= {f.lane.branch: f.lane.head for f in effects.opened if f.lane and f.lane.head}

    def _update_inbox(self, connection: Connection, custody: Custody, listed: Sequence[int], effects: Effects) -> None:
        if connection.site is None or connection.site.hosting is None:
            return
        outcome = self._outcome
        memory: Memory = outcome.memory
        update = InboxUpdate(connection.site.hosting, self._workspace.config, memory.ledger, outcome.troubles, listed)
        if update.is_due:
            custody.checkpoint(memory)
            # When GitHub cannot be read, that it cannot be written either is no second fault.
            with suppress(DawnpatrolError) if outcome.degraded else effects.step():
                outcome.memory = replace(memory, ledger=memory.ledger.but(inbox=update.carry_out()))

    def _end(self, custody: Custody | None) -> None:
        outcome, github = self._outcome, self._workspace.github
        if not self._deadline.remaining:
            outcome.stopped_by = "max-duration"
        self._deadline.reset(max(self._deadline.remaining, _SECONDS_TO_RECORD_THE_END))
        usage = Usage(
            passes=outcome.passes,
            seconds=round(time.monotonic() - self._began, 2),
            api_requests=github.requests_made if github else 0,
            api_writes=github.writes_made if github else 0,
            lanes_opened=len(outcome.effects.opened),
            lanes_reaped=len(outcome.effects.reaped),
            attempts=sum(result.agent_attempts for result in outcome.effects.results),
            cost=outcome.effects.cost,
            overshoot=round(
                max(outcome.effects.overshoot, (outcome.effects.cost or 0) - self._workspace.config.max_cost), 6
            ),
            stopped_by=outcome.stopped_by,
        )
        outcome.conclude(clock.now(), usage)
        if custody:
            custody.end(outcome.memory, outcome.record)
