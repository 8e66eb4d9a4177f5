"""Read GitHub Actions: the new completed runs of each workflow on the default branch."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from pathlib import PurePosixPath

from gateways.github import GitHub
from state.config.project import Config
from state.markup import count
from state.models.ledger import ActionsCursor, WorkflowMark
from state.models.triage_state import TriageState
from triage.evidence import LOCAL_SUITE, CiRead
from triage.sources import until_failure, with_notices
from triage.sources.actions_runs import NewRunsReader, WorkflowRead
from triage.sources.payloads import timestamp
from triage.sources.workflow_run import WorkflowRun

_FEWEST_SHARED_PAGES, _MOST_SHARED_PAGES, _WORKFLOWS_TO_A_PAGE = 3, 9, 5
"""Past its share of pages, asking each workflow for its own runs is cheaper. GitHub stops at 1,000 results anyway."""
_OWN_PAGES = 3
_REQUESTS_FOR_DETAIL = 40
_REQUESTS_FOR_READING = 200
"""No detail is read once the requests so far, plus two for each red workflow, reach this."""
_OVERLAP = timedelta(hours=1)
_LONGEST_PENDING = timedelta(days=3)
_RERUN_WINDOW = timedelta(days=30)
"""GitHub allows no rerun after this."""
_PREFIX = "workflow:"


@dataclass(frozen=True)
class Actions:
    github: GitHub
    config: Config
    branch: str
    name: str = "actions"

    def read(self, stored: TriageState, now: datetime) -> CiRead:
        """Read each watched workflow's new runs. After a failure, those already read keep their runs and marks."""
        ledger, cursor = stored.ledger, stored.ledger.actions
        own_paths = tuple(sorted({*cursor.own_paths, *self._own_path()}))
        names = self._workflows(own_paths)
        recent, reached_cursor = self._recent_runs(cursor, len(names)) if names else ([], True)
        by_workflow: dict[int, list[WorkflowRun]] = defaultdict(list)
        for run in recent:
            by_workflow[run.workflow].append(run)

        red = sum(runs[0].result == "red" for runs in by_workflow.values())
        detail_limit = min(self.github.requests_made + _REQUESTS_FOR_DETAIL, _REQUESTS_FOR_READING - 2 * red)
        red_jobs = [job for finding in ledger.live if finding.problem for job in finding.problem.red]
        reader = NewRunsReader(self.github, self.config, red_jobs, now, detail_limit)

        def read_workflows() -> Iterator[tuple[int, WorkflowRead]]:
            for workflow, name in names.items():
                mark = cursor.marks.get(workflow)
                covered = reached_cursor and (cursor.since is None or workflow in cursor.listed)
                history = self._history(workflow, mark, by_workflow[workflow], now, covered=covered)
                if new_runs := _new_runs(history, mark, config_changed=self.config.digest != ledger.config_digest):
                    yield workflow, reader.read(f"{_PREFIX}{workflow}", name, mark, new_runs)

        finished, error = until_failure(read_workflows())
        runs = tuple(run for _, read in finished for run in read.runs)
        marks = cursor.marks | {workflow: read.mark for workflow, read in finished}
        if error:
            return CiRead(self.name, error, "failed", runs=runs, actions=cursor.but(marks=marks))

        gone = {job.suite for job in red_jobs if job.suite.startswith(_PREFIX)} - {f"{_PREFIX}{n}" for n in names}
        removed = dict.fromkeys(sorted(gone), "its workflow was removed, disabled or filtered out")
        marks = {workflow: mark for workflow, mark in marks.items() if workflow in names}
        since = _next_cursor(recent, cursor.since)
        summary = f"{count(len(names), 'workflow')}, {sum(mark.red for mark in marks.values())} red"
        return CiRead(
            self.name,
            with_notices(summary, (notice for _, read in finished for notice in read.notices)),
            runs=runs,
            removed_suites=removed | {LOCAL_SUITE: "CI is read from GitHub now, and does not show it"},
            actions=ActionsCursor(since=since, marks=marks, listed=tuple(sorted(names)), own_paths=own_paths),
        )

    def _own_path(self) -> list[str]:
        """Name the workflow that we run in, unless it is CI itself with triage as one more job."""
        path = os.environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0]
        prefix = f"{self.github.address.full_name}/"
        in_ci = os.environ.get("GITHUB_EVENT_NAME") in ("push", "pull_request")
        return [path.removeprefix(prefix)] if path.startswith(prefix) and not in_ci else []

    def _workflows(self, own_paths: tuple[str, ...]) -> dict[int, str]:
        watched = {}
        for item in self.github.items("/actions/workflows", "workflows"):
            name, path = item.get("name") or "", item.get("path") or ""
            file = PurePosixPath(path).name
            ours = path in own_paths or file.startswith("dawnpatrol") or name.lower().startswith("dawnpatrol")
            is_active = item.get("state", "active") == "active"
            if is_active and not ours and self.config.watches("workflows", name, file, path):
                watched[item["id"]] = name or file
        return watched

    def _recent_runs(self, cursor: ActionsCursor, workflows: int) -> tuple[list[WorkflowRun], bool]:
        """List all workflows' runs, newest first, and say whether they reach back to the cursor."""
        query = {"branch": self.branch}
        if cursor.since:
            # A rerun keeps its place in the list, so the bound takes in the runs that we know.
            oldest = min([cursor.since - _OVERLAP, *(mark.created_at for mark in cursor.marks.values())])
            query["created"] = f">={timestamp(oldest)}"
        most_pages = min(max(workflows // _WORKFLOWS_TO_A_PAGE, _FEWEST_SHARED_PAGES), _MOST_SHARED_PAGES)
        runs: list[WorkflowRun] = []
        for number, page in enumerate(self.github.pages("/actions/runs", "workflow_runs", **query), start=1):
            runs += [WorkflowRun.parse(item, self.branch) for item in page]
            if cursor.since and runs and runs[-1].created_at < cursor.since:
                break
            if number == most_pages:
                return runs, False
        return runs, True

    def _history(
        self, workflow: int, mark: WorkflowMark | None, listed_runs: list[WorkflowRun], now: datetime, *, covered: bool
    ) -> list[WorkflowRun]:
        """List the red and green runs, oldest first, back to the last green or the last known one."""

        def far_enough() -> bool:
            return any(run.result == "green" or (mark and run.id == mark.run_id) for run in listed_runs)

        if not covered and not far_enough():
            pages = self.github.pages(f"/actions/workflows/{workflow}/runs", "workflow_runs", branch=self.branch)
            for page in islice(pages, _OWN_PAGES):
                listed_runs = listed_runs + [WorkflowRun.parse(item, self.branch) for item in page]
                if far_enough():
                    break
        elif mark and mark.red and not far_enough() and not any(run.result for run in listed_runs):
            may_have_rerun = now - mark.created_at < _RERUN_WINDOW
            if may_have_rerun and (item := self.github.find(f"/actions/runs/{mark.run_id}")):
                listed_runs = [WorkflowRun.parse(item, self.branch)]
        return sorted({run.id: run for run in listed_runs if run.result}.values(), key=lambda run: run.order)


def _new_runs(history: list[WorkflowRun], mark: WorkflowMark | None, *, config_changed: bool) -> list[WorkflowRun]:
    """Keep the runs after the mark, so that a stale list cannot bring an older result back."""
    if mark is None:
        return history
    known, read_again = (mark.created_at, mark.run_id, mark.attempt), mark.log_pending or config_changed
    return [run for run in history if run.order > known or (read_again and run.order == known)]


def _next_cursor(listed_runs: list[WorkflowRun], since: datetime | None) -> datetime | None:
    """Return the newest run's time, or that of an older run that has yet to finish."""
    newest = max(filter(None, [since, *(run.created_at for run in listed_runs)]), default=None)
    if newest is None:
        return None
    pending = (run.created_at for run in listed_runs if run.pending and newest - run.created_at < _LONGEST_PENDING)
    return min([newest, *pending])
