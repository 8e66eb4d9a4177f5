"""Read GitHub Actions: the new completed runs of each workflow on the default branch."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from gateways.github import GitHub
from state.config.project import Config
from state.markup import count
from state.models.ledger import ActionsCursor, Ledger, WorkflowMark
from state.models.triage_state import TriageState
from triage.evidence import LOCAL_SUITE, WORKFLOW_SUITE, CiRead
from triage.sources import until_failure, with_notices
from triage.sources.actions_runs import NewRunsReader, WorkflowRead
from triage.sources.cancelled_runs import red_among
from triage.sources.ignored_events import ignored_workflows
from triage.sources.job_lists import JobLists
from triage.sources.run_history import RunHistory
from triage.sources.workflow_run import RECENT, CiRule, WorkflowRun
from triage.sources.workflows import Workflow, list_workflows, successors, suite_of

_REQUESTS_FOR_DETAIL = 40
_REQUESTS_FOR_READING = 200
"""No detail is read once the requests so far, plus two for each red workflow, reach this."""
_LONGEST_PENDING = timedelta(days=3)
_FIRST_RUN_WITHIN = timedelta(days=8)
"""Long enough for a weekly workflow."""
_MOST_CANCELLED_RUNS = 3


@dataclass(frozen=True)
class Actions:
    github: GitHub
    config: Config
    branch: str
    head: str | None = None
    """The default branch's commit. Without it, the merge queue's runs are not looked for."""
    name: str = "actions"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        """Read each watched workflow's new runs. After a failure, those already read keep their runs and marks."""
        cursor = stored.ledger.actions
        cursor = cursor.but(own_paths=tuple(sorted({*cursor.own_paths, *self._own_path()})))
        return _Pass(self, stored.ledger.but(actions=cursor), now).read()

    def _own_path(self) -> list[str]:
        """Name the workflow that we run in, unless it is CI itself with triage as one more job."""
        path = os.environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0]
        prefix = f"{self.github.address.full_name}/"
        in_ci = os.environ.get("GITHUB_EVENT_NAME") in ("push", "pull_request")
        return [path.removeprefix(prefix)] if path.startswith(prefix) and not in_ci else []


class _Pass:
    """One reading of all workflows. Each is known by its first id, which outlasts a rename of its file."""

    def __init__(self, source: Actions, ledger: Ledger, now: datetime) -> None:
        self.source, self.ledger, self.now, self.cursor = source, ledger, now, ledger.actions
        self.red_jobs = [job for finding in ledger.live if finding.problem for job in finding.problem.red]
        self.workflows = list_workflows(source.github, source.config, self.cursor)
        self.watched = dict(self.workflows.watched)
        self.first_ids = dict(self.cursor.first_ids)
        self.history = RunHistory(source.github, CiRule(source.branch, source.config.events, now))
        self.job_lists = JobLists(source.github, self.history.seen)
        self.runs, self.reached_cursor = self.history.recent(self.cursor, len(self.watched))
        self.cancelled = dict(self.cursor.cancelled)

    def read(self) -> CiRead:
        since = _next_cursor(self.runs, self.history.seen, self.cursor.since)
        queue_head = self._add_queued_runs()
        awaited = self._follow_renames()
        finished, error = until_failure(self._read_workflows())
        runs = tuple(run for _, read in finished for run in read.runs)
        marks = {key: mark for key, mark in (self.cursor.marks | {n: r.mark for n, r in finished}).items() if mark}
        removed = {suite_of(first): "its red run does not count as CI" for first, read in finished if read.withdrawn}
        if error:
            cursor = self.cursor.but(marks=marks, first_ids=self.first_ids)
            return CiRead(self.source.name, error, "failed", runs=runs, removed_suites=removed, actions=cursor)

        # A deleted workflow may continue in a new one that has yet to finish a run, or that an empty list left out.
        unmatched = set(self.workflows.deleted) - self.watched.keys()
        empty_since = (self.cursor.empty_since or self.now) if unmatched and self.workflows.was_empty else None
        held = unmatched if awaited or (empty_since and self.now - empty_since < _FIRST_RUN_WITHIN) else set()
        kept = self.watched.keys() | held
        gone = {job.suite for job in self.red_jobs if job.suite.startswith(WORKFLOW_SUITE)} - set(map(suite_of, kept))
        removed |= dict.fromkeys(sorted(gone), "its workflow was removed, disabled or filtered out")
        listed = {workflow.id for workflow in self.watched.values()} - awaited
        listed |= {number for number in self.cursor.listed if self.first_ids.get(number, number) in held}
        jobless = tuple(first for first, read in finished if read.jobless)
        cursor = ActionsCursor(
            since=since,
            marks={first: mark for first, mark in marks.items() if first in kept},
            listed=tuple(sorted(listed)),
            own_paths=self.cursor.own_paths,
            first_ids={number: first for number, first in self.first_ids.items() if first in kept},
            cancelled={first: keys for first, keys in self.cancelled.items() if keys and first in kept},
            jobless=jobless,
            empty_since=empty_since,
            queue_head=self.cursor.queue_head if jobless else queue_head,
            events=self.source.config.events,
        )
        summary = f"{count(len(self.watched), 'workflow')}, {sum(mark.red for mark in cursor.marks.values())} red"
        notices = [*self._ignored_events(cursor), *(notice for _, read in finished for notice in read.notices)]
        return CiRead(
            self.source.name,
            with_notices(summary, notices),
            runs=runs,
            removed_suites=removed | {LOCAL_SUITE: "CI is read from GitHub now, and does not show it"},
            actions=cursor,
        )

    def _ignored_events(self, cursor: ActionsCursor) -> list[str]:
        names = {workflow.id: workflow.name for workflow in self.watched.values()}
        counted = {run.workflow for run in self.runs} | {self.watched[n].id for n in self.watched.keys() & cursor.marks}
        ignored = ignored_workflows(names, self.history.seen.values(), counted, only_red=True)
        return [f"{ignored.cause} {ignored.remedy}"] if ignored else []

    def _first_id(self, run: WorkflowRun) -> int:
        return run.workflow if run.workflow in self.watched else self.first_ids.get(run.workflow, run.workflow)

    def _add_queued_runs(self) -> str | None:
        """Add the merge queue's runs of the workflows that pushes do not start. Return the head that is done with."""
        head = self.source.head
        pushes = [(self._first_id(run), run.created_at) for run in self.runs if run.event == "push"]
        pushes += [(first, mark.created_at) for first, mark in self.cursor.marks.items() if mark.event in ("", "push")]
        others = self.watched.keys() - {first for first, at in pushes if self.now - at < RECENT}
        if not head or head == self.cursor.queue_head or not others:
            return head
        queued = [run for run in self.history.queued(head) if self._first_id(run) in others]
        self.runs += queued
        return head if all(run.conclusion for run in queued) else None

    def _follow_renames(self) -> set[int]:
        """Put each renamed workflow under its first id. Return the new ones whose first run may yet show a rename."""

        def runs_of(workflow: Workflow) -> list[WorkflowRun]:
            return [run for run in self.runs if run.workflow == workflow.id]

        def failing_jobs(workflow: Workflow) -> set[str]:
            red = [run for run in runs_of(workflow) if run.result == "red"]
            return {job.key for run in red[:1] for job in self.job_lists.latest(run) if job.is_red}

        for number, first in successors(self.workflows, self.cursor, self.red_jobs, failing_jobs).items():
            self.watched[first], self.first_ids[number] = self.watched.pop(number), first
        unmatched = set(map(suite_of, self.workflows.deleted.keys() - self.watched.keys()))
        if all(job.suite not in unmatched for job in self.red_jobs):
            return set()
        return {
            first
            for first, new in self.watched.items()
            if first == new.id and first not in self.cursor.listed and not any(run.result for run in runs_of(new))
            if new.created_at and self.now - new.created_at < _FIRST_RUN_WITHIN
        }

    def _read_workflows(self) -> Iterator[tuple[int, WorkflowRead]]:
        github, config = self.source.github, self.source.config
        newest = {self._first_id(run): run for run in sorted(self.runs, key=lambda run: run.order)}
        red = sum(run.result == "red" for run in newest.values())
        detail_limit = min(github.requests_made + _REQUESTS_FOR_DETAIL, _REQUESTS_FOR_READING - 2 * red)
        reader = NewRunsReader(self.job_lists, config, self.ledger.live, self.now, detail_limit)
        for first, workflow in self.watched.items():
            yield first, self._read_workflow(reader, first, workflow)

    def _read_workflow(self, reader: NewRunsReader, first: int, workflow: Workflow) -> WorkflowRead:
        cursor, config = self.cursor, self.source.config
        mark = self.history.with_event(cursor.marks[first]) if first in cursor.marks else None
        withdrawn = mark is not None and mark.red and not self._still_counts(mark)
        is_known = workflow.id in cursor.listed and first not in cursor.jobless and cursor.events == config.events
        covered = self.reached_cursor and (cursor.since is None or is_known) and not withdrawn
        mark = None if withdrawn else mark
        listed = [run for run in self.runs if self._first_id(run) == first]
        history = self._red_and_green(first, mark, self.history.of_workflow(workflow.id, mark, listed, covered=covered))
        new_runs = _new_runs(history, mark, config_changed=config.digest != self.ledger.config_digest)
        if not new_runs:
            return WorkflowRead(mark, withdrawn=withdrawn)
        read = reader.read(
            suite_of(first),
            workflow.name,
            mark,
            new_runs,
            was_jobless=first in cursor.jobless,
            last_green=_last_green(history),
        )
        if not withdrawn:
            return read
        if read.jobless:
            return replace(read, mark=cursor.marks[first])
        # These runs may be older than the withdrawn one, so they keep a finding red, but do not show that it passed.
        if new_runs[-1].result == "green":
            return WorkflowRead(read.mark, withdrawn=True)
        last = read.runs[-1]
        return replace(read, runs=[replace(last, jobs=tuple(job for job in last.jobs if job.result == "red"))])

    def _still_counts(self, mark: WorkflowMark) -> bool:
        return self.history.rule.allows(mark.event, mark.started_at or mark.created_at, green=False)

    def _red_and_green(self, first: int, mark: WorkflowMark | None, runs: list[WorkflowRun]) -> list[WorkflowRun]:
        """Keep the red and green runs. Of the cancelled ones since the last of those, the newest may be red too."""
        decided = [run for run in runs if run.result]
        cancelled = [run for run in runs if run.conclusion == "cancelled"]
        marked = [run for run in cancelled if mark and run.order == mark.order]
        known = [run.order for run in decided] + ([mark.order] if mark else [])
        newer = [run for run in cancelled if all(run.order > order for order in known)][-_MOST_CANCELLED_RUNS:]
        innocent = self.cursor.cancelled.get(first, ())
        failed = red_among(self.job_lists, [run for run in newer if run.key not in innocent], _last_green(decided))
        if newer:
            self.cancelled[first] = tuple(run.key for run in newer if run not in failed)
        red = (replace(run, result="red") for run in (*marked, *failed))
        return sorted([*decided, *red], key=lambda run: run.order)


def _last_green(runs: list[WorkflowRun]) -> WorkflowRun | None:
    return next((run for run in reversed(runs) if run.result == "green"), None)


def _new_runs(history: list[WorkflowRun], mark: WorkflowMark | None, *, config_changed: bool) -> list[WorkflowRun]:
    """Keep the runs after the mark, so that a stale list cannot bring an older result back."""
    if mark is None:
        return history
    read_again = mark.log_pending or config_changed
    return [run for run in history if run.order > mark.order or (read_again and run.order == mark.order)]


def _next_cursor(runs: list[WorkflowRun], seen: dict[int, WorkflowRun], since: datetime | None) -> datetime | None:
    """Return the time of the newest run seen, or that of an older run that counts and has yet to finish."""
    newest = max(filter(None, [since, *(run.created_at for run in seen.values())]), default=None)
    if newest is None:
        return None
    pending = (run.created_at for run in runs if not run.conclusion and newest - run.created_at < _LONGEST_PENDING)
    return min([newest, *pending])
