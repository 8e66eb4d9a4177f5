"""One triage run, from its lock to its record. It ends on the record whatever happens in between."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial, reduce

from filelock import Timeout

from gateways import clock
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.hosting import Hosting
from gateways.message import quoting
from lanes.core.context import RepoContext
from lanes.core.cut_again import knows_default_branch, lanes_to_check
from lanes.publish.close_lane import close_lane
from lanes.publish.publish_lane import publish
from routines.core.locks import lock_named
from routines.core.recovery import abandoned_triages, triage_directory
from routines.core.workspace import Workspace
from routines.patrol import apply_plan
from routines.patrol.inbox import InboxUpdate
from routines.patrol.outcome import Effects, Outcome
from routines.patrol.read_and_plan import InputFiles, choose_sources, read_and_plan
from routines.patrol.starting_state import StartingState, load_starting_state
from routines.patrol.state_writer import LockedError, StateWriter, write_loop_state
from state.models.ledger import Ledger
from state.models.run_record import TRIAGE, RunRecord, Usage, new_run_id
from state.models.triage_state import TriageState
from state.models.work import LaneResult
from state.store.triage_files import write_runs
from triage.plan.planner import LaneOrder, Plan, PlanLimits, explain_again, make_plan
from triage.plan.reruns import doubtful_runs
from triage.sources.pulls import OverlongPull

SECONDS_TO_FINISH = 30
"""For publishing and recording, after the deadline."""


class TriageRun:
    """Calls each step with what it needs, and folds what it returns into `outcome`. It alone holds what changes."""

    _start: StartingState

    def __init__(self, workspace: Workspace, *, dry_run: bool = False, resuming: RunRecord | None = None) -> None:
        """`resuming` is the record of a run that an earlier job, or the runner, began."""
        now = clock.now()
        record = resuming or RunRecord(run_id=new_run_id(now), routine=TRIAGE, started_at=now)
        self.workspace = workspace
        self.outcome = Outcome(record.with_triage_status("running", ""), dry_run, passes=record.usage.passes)
        self._used_before = record.usage
        self._began = time.monotonic() - (now - record.started_at).total_seconds()
        self._directory = None if dry_run else triage_directory(workspace.require_repository(), record.run_id)
        self._locks = ExitStack()
        self._writer: StateWriter | None = None
        self._inboxes: Sequence[int] = ()
        self._overlong_heads: set[str] = set()
        self._has_commented = False

    @property
    def repo(self) -> RepoContext:
        return self.workspace.repo_context(self._start.default_branch)

    def perform(self, steps: Callable[["TriageRun"], None]) -> Outcome:
        """Take the lock, open the state, call `steps`, and store the ending."""
        try:
            self._attempt(lambda: self._open_and_run(steps))
        except BaseException as error:
            # Our own bug or a signal: the record is still written before it goes on up.
            self.note(Effects(errors=(quoting(type(error).__name__, str(error)),)))
            self.outcome = replace(self.outcome, interrupted=not isinstance(error, Exception))
            with suppress(DawnpatrolError, LockedError):
                self._end()
            raise
        else:
            # If the ending cannot be stored, the second try keeps that fact in the run's directory alone.
            if not self._attempt(self._end):
                self._end()
            return self.outcome
        finally:
            self._locks.close()

    def plan(self, files: InputFiles, limits: PlanLimits) -> Plan:
        sources = choose_sources(self.workspace, self._start, files)
        evidence, plan = read_and_plan(self.workspace, self._start, self.outcome.state, sources, limits, clock.now())
        state = replace(self.outcome.state, ledger=plan.ledger, issues=evidence.issues)
        self.outcome = replace(
            self.outcome, state=state, plan=plan, sources=tuple(evidence.sources), paused=evidence.paused
        )
        # By the next pass, the default branch may have moved.
        self._start, self._inboxes = replace(self._start, default_head=None), evidence.inboxes
        self._overlong_heads = {pull.head for pull in evidence.pulls.values() if isinstance(pull, OverlongPull)}
        return plan

    def count_pass(self) -> None:
        self.outcome = replace(self.outcome, passes=self.outcome.passes + 1)

    def reserve(self, unplanned: TriageState) -> bool:
        """Store the plan of a later pass. If another run has saved since, go back to the state before that plan."""
        assert self._writer is not None
        try:
            self._writer.reserve(self.outcome.state, self.workspace.deadline)
        except LockedError:
            self.outcome = replace(self.outcome, state=unplanned)
            return False
        return True

    def begin(self, plan: Plan) -> None:
        """Store the plan if it has work, and close the lanes that are over."""
        if plan.orders:
            self._before_first_effect()
        if self.outcome.has_read_everything:
            self.close_lanes()

    def rerun_doubtful_failures(self) -> None:
        outcome = self.outcome
        if not (self.workspace.config.rerun and self.workspace.github) or outcome.paused or outcome.degraded:
            return
        from routines.patrol.reruns import rerun  # slow to import, and off by default

        for run in doubtful_runs(outcome.state.ledger):
            self._before_first_effect()
            try:
                ledger = rerun(self.repo, self.outcome.state.ledger, run)
            except DawnpatrolError as error:
                self.note(Effects.of_error(error))
                continue
            ledger = explain_again(ledger, self.outcome.state.issues, self.workspace.config, clock.now())
            self._update_ledger(ledger, Effects())
            self.save()

    def close_lanes(self) -> None:
        if self.outcome.state.ledger.lanes_to_clean:
            self._before_first_effect()
            close = partial(close_lane, hosting) if (hosting := self.repo.hosting) else None
            state, effects = apply_plan.close_lanes(self.outcome.state, close)
            self.outcome = replace(self.outcome, state=state)
            self.note(effects)

    def record_results(self, orders: Sequence[LaneOrder], results: Mapping[str, LaneResult]) -> None:
        ledger, config, hosted = self.outcome.state.ledger, self.workspace.config, self.workspace.github is not None
        self._update_ledger(*apply_plan.record_results(ledger, orders, results, config, clock.now(), hosted=hosted))
        if any(result.attempts for result in results.values()):
            self.save()

    def publish(self, orders: Sequence[LaneOrder], base: str, *, with_worktrees: bool, cut_again: bool = False) -> None:
        state, repo = self.outcome.state, self.repo
        publish_one = partial(publish, repo, base=base, with_worktree=with_worktrees, cut_again=cut_again)
        ledger, effects = apply_plan.publish_lanes(
            repo.hosting, state.ledger, orders, publish_one, clock.now(), cut_again=cut_again
        )
        self._update_ledger(explain_again(ledger, state.issues, self.workspace.config, clock.now()), effects)
        heads = {f.lane.branch: f.lane.head for f in effects.opened if f.lane and f.lane.head}
        self._start = replace(self._start, lane_heads=self._start.lane_heads | heads)

    def describe_joined_drafts(self, base: str) -> None:
        """Rewrite the earlier drafts that this pass joined a finding to."""
        waiting = (finding for finding in self.outcome.state.ledger.live if finding.state != "working")
        if names := {finding.id for finding in waiting if finding.lane and finding.lane.needs_description}:
            self.publish(self.plan_for(names, PlanLimits(0)).orders, base, with_worktrees=False)

    def cut_lanes_again(self, *, with_worktrees: bool) -> set[str]:
        """Move the lanes whose base was dropped from the default branch to its head. Returns their findings' ids."""
        doubtful = lanes_to_check(self.outcome.state.ledger, self._overlong_heads, self._start.lane_heads)
        if not doubtful or not self.outcome.has_read_everything or not knows_default_branch(self.repo):
            return set()
        base = self.repo.base()
        if not (reopened := apply_plan.reopen_lanes_on_dropped_bases(self.repo, doubtful, base)):
            return set()
        self._before_first_effect()
        self._update_ledger(reduce(Ledger.replacing, reopened, self.outcome.state.ledger), Effects())
        names = {finding.id for finding in reopened}
        self.publish(self.plan_for(names, PlanLimits(0)).orders, base, with_worktrees=with_worktrees, cut_again=True)
        return names

    def plan_for(self, names: set[str], limits: PlanLimits) -> Plan:
        """Plan for these findings alone, on what was already read, and store that so that any run can finish it."""
        ledger, issues = self.outcome.state.ledger, self.outcome.state.issues
        chosen = ledger.but(findings=tuple(finding for finding in ledger.live if finding.id in names))
        plan = make_plan(chosen, issues, self.workspace.config, limits, clock.now())
        if plan.orders:
            ledger = reduce(Ledger.replacing, plan.ledger.findings, ledger).but(spending=plan.ledger.spending)
            self._update_ledger(ledger, Effects())
            self.save()
        return plan

    def finish_pass(self) -> None:
        """Remove finished worktrees, answer commands, and bring the inbox up to date."""
        if self.outcome.has_read_everything:
            self.remove_worktrees()
        if (hosting := self.repo.hosting) is None:
            return
        if apply_plan.unanswered_commands(self.outcome.state.ledger):
            self._before_first_effect()
            news = {} if self.outcome.paused else self._inbox_update(hosting).news
            ledger = self.outcome.state.ledger
            self._update_ledger(*apply_plan.answer_commands(hosting, self.workspace.config, ledger, news))
        if not self.outcome.paused:
            self._update_inbox(hosting)
        self._has_commented |= self.outcome.state.ledger.inbox.number in hosting.github.commented_on
        while hosting.github.commented_on:
            state = self.outcome.state.with_own_comment(hosting.github.commented_on.pop())
            self.outcome = replace(self.outcome, state=state)

    def remove_worktrees(self) -> None:
        self.note(apply_plan.remove_worktrees(self.repo, self.outcome.state.ledger))

    def save(self) -> None:
        assert self._writer is not None
        self.outcome = replace(self.outcome, state=self._writer.save(self.outcome.state, self.workspace.deadline))

    def resume(self) -> None:
        """Go on from an earlier job's effects, so that a lost race no longer stops the run."""
        assert self._writer is not None
        self._writer.has_acted = True

    def leave_for_later_job(self) -> None:
        """Leave the run stored as under way, for a later job to end."""
        self.outcome = replace(self.outcome, handed_on=True)

    def note(self, effects: Effects) -> None:
        self.outcome = replace(self.outcome, effects=self.outcome.effects + effects)

    def stop_for(self, limit: str) -> None:
        self.outcome = replace(self.outcome, stopped_by=limit)

    def allow_finishing(self) -> None:
        """Make sure that there is time to publish and to store the ending."""
        if not (remaining := self.workspace.deadline.remaining):
            self.stop_for("max-duration")
        self.workspace = self.workspace.within(max(remaining, SECONDS_TO_FINISH))

    def usage(self) -> Usage:
        github, effects, before = self.workspace.github, self.outcome.effects, self._used_before
        return Usage(
            passes=self.outcome.passes,
            seconds=round(time.monotonic() - self._began, 2),
            api_requests=before.api_requests + (github.requests_made if github else 0),
            api_writes=before.api_writes + (github.writes_made if github else 0),
            lanes_opened=len(effects.opened),
            lanes_reaped=before.lanes_reaped + len(effects.reaped),
            attempts=sum(result.agent_attempts for result in effects.results),
            cost=effects.cost,
            overshoot=round(max(effects.overshoot, (effects.cost or 0) - self.workspace.config.max_cost), 6),
            stopped_by=self.outcome.stopped_by,
        )

    def _update_ledger(self, ledger: Ledger, effects: Effects) -> None:
        self.outcome = replace(self.outcome, state=replace(self.outcome.state, ledger=ledger))
        self.note(effects)

    def _inbox_update(self, hosting: Hosting) -> InboxUpdate:
        ledger, troubles = self.outcome.state.ledger, self.outcome.troubles
        return InboxUpdate(hosting, self.workspace.config, ledger, troubles, self._inboxes, not self._has_commented)

    def _update_inbox(self, hosting: Hosting) -> None:
        outcome, update = self.outcome, self._inbox_update(hosting)
        if update.is_due:
            self._before_first_effect()
            try:
                self._update_ledger(update.carry_out(), Effects())
            except DawnpatrolError as error:
                # When GitHub cannot be read, that it cannot be written either is no second fault.
                self.note(Effects() if outcome.degraded else Effects.of_error(error))

    def _before_first_effect(self) -> None:
        assert self._writer is not None
        if not self._writer.has_acted and not self.reserve(self.outcome.state):
            self._writer = None
            raise LockedError

    def _attempt(self, step: Callable[[], None]) -> bool:
        try:
            step()
        except LockedError:
            self.outcome = replace(self.outcome, locked=True)
        except DawnpatrolError as error:
            self.note(Effects(errors=(error.message,), out_of_time=isinstance(error, OutOfTimeError)))
            self.outcome = replace(self.outcome, failure_code=error.exit_code)
        else:
            return True
        return False

    def _open_and_run(self, steps: Callable[["TriageRun"], None]) -> None:
        record = self.outcome.record
        if self._directory:
            self._directory.claim()
            self._locks.callback(self._directory.close)
            try:
                self._locks.enter_context(lock_named(self.workspace.require_checkout(), TRIAGE))
            except Timeout:
                raise LockedError from None
            self._directory.keep(write_runs([record]))
        if self.workspace.github:
            # What a routine posted earlier in this process is in the counts that this run reads.
            self.workspace.github.commented_on.clear()
        self._start = start = load_starting_state(self.workspace)
        state = start.stored.state
        self.outcome = replace(self.outcome, before=state.ledger, state=state)
        if self._directory and start.ref:
            earlier = abandoned_triages(self.workspace.require_checkout(), state.runs)
            self.outcome = replace(self.outcome, earlier=tuple(earlier))
            self._writer = StateWriter(start.ref, start.stored, record, earlier)
        steps(self)

    def _end(self) -> None:
        self.allow_finishing()
        self.outcome = outcome = self.outcome.concluded(clock.now(), self.usage())
        writer, self._writer = self._writer, None
        if self._directory is None:
            return
        if outcome.handed_on:
            self._remove_directories()
            return
        self._directory.keep(write_runs([outcome.record]))
        if writer:
            stored = writer.end(outcome.state, outcome.record, self.workspace.deadline)
            self._remove_directories()
            write_loop_state(self.workspace.require_checkout(), stored)

    def _remove_directories(self) -> None:
        for stored in (*self.outcome.earlier, self.outcome.record):
            triage_directory(self.workspace.require_checkout(), stored.run_id).remove()
