"""GitHub Actions: the latest completed run of each workflow on the default branch."""

import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from pathlib import PurePosixPath

from gateways.github import GitHub
from state.config.project import Config
from state.markup import count
from triage.evidence import LOCAL_SUITE, Snapshot
from triage.sources import with_notices
from triage.sources.actions_news import NewsReader
from triage.sources.payloads import timestamp
from triage.sources.workflow_run import WorkflowRun

_FEWEST_SHARED_PAGES, _MOST_SHARED_PAGES, _WORKFLOWS_TO_A_PAGE = 3, 9, 5
"""Past its share of pages, asking each workflow for its own runs is cheaper. GitHub stops at 1,000 results anyway."""
_OWN_PAGES = 3
_REQUESTS_FOR_DETAIL = 40
_REQUESTS_FOR_READING = 200
"""Detail gives way where the issue list, and each red workflow's jobs and log, take this many."""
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

    def read(self, snapshot: Snapshot) -> str:
        cursor = snapshot.ledger.actions
        own_paths = tuple(sorted({*cursor.own_paths, *self._own_path()}))
        names = self._workflows(own_paths)
        seen, reached_cursor = self._recent_runs(snapshot, len(names)) if names else ([], True)
        by_workflow: dict[int, list[WorkflowRun]] = defaultdict(list)
        for run in seen:
            by_workflow[run.workflow].append(run)

        red = sum(runs[0].result == "red" for runs in by_workflow.values())
        thrifty_after = min(self.github.requests_made + _REQUESTS_FOR_DETAIL, _REQUESTS_FOR_READING - 2 * red)
        reader = NewsReader(self.github, self.config, snapshot, thrifty_after)
        for workflow, name in names.items():
            covered = reached_cursor and (cursor.since is None or workflow in cursor.listed)
            history = self._history(snapshot, workflow, by_workflow[workflow], covered=covered)
            self._advance(reader, workflow, name, history)

        gone = {suite for suite in snapshot.red_suites if suite.startswith(_PREFIX)} - {f"{_PREFIX}{n}" for n in names}
        snapshot.removed_suites |= dict.fromkeys(gone, "its workflow was removed, disabled or filtered out")
        snapshot.removed_suites[LOCAL_SUITE] = "CI is read from GitHub now, and does not show it"
        marks = {workflow: mark for workflow, mark in snapshot.ledger.actions.marks.items() if workflow in names}
        since = _next_cursor(seen, cursor.since)
        cursor = cursor.but(since=since, marks=marks, listed=tuple(sorted(names)), own_paths=own_paths)
        snapshot.ledger = snapshot.ledger.but(actions=cursor)
        summary = f"{count(len(names), 'workflow')}, {sum(mark.red for mark in marks.values())} red"
        return with_notices(summary, reader.notices)

    def _own_path(self) -> list[str]:
        """The workflow that we run in, unless it is CI itself with triage as one more job."""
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
            if (
                item.get("state", "active") == "active"
                and not ours
                and self.config.watches("workflows", name, file, path)
            ):
                watched[item["id"]] = name or file
        return watched

    def _recent_runs(self, snapshot: Snapshot, workflows: int) -> tuple[list[WorkflowRun], bool]:
        """All workflows' runs, newest first, and whether they reach back to the cursor."""
        cursor = snapshot.ledger.actions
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
        self, snapshot: Snapshot, workflow: int, seen: list[WorkflowRun], *, covered: bool
    ) -> list[WorkflowRun]:
        """The runs that prove something, oldest first, back to the last green or the last known one."""
        mark = snapshot.ledger.actions.marks.get(workflow)

        def far_enough() -> bool:
            return any(run.result == "green" or (mark and run.id == mark.run_id) for run in seen)

        if not covered and not far_enough():
            pages = self.github.pages(f"/actions/workflows/{workflow}/runs", "workflow_runs", branch=self.branch)
            for page in islice(pages, _OWN_PAGES):
                seen = seen + [WorkflowRun.parse(item, self.branch) for item in page]
                if far_enough():
                    break
        elif mark and mark.red and not far_enough() and not any(run.result for run in seen):
            may_have_rerun = snapshot.now - mark.created_at < _RERUN_WINDOW
            if may_have_rerun and (item := self.github.find(f"/actions/runs/{mark.run_id}")):
                seen = [WorkflowRun.parse(item, self.branch)]
        return sorted({run.id: run for run in seen if run.result}.values(), key=lambda run: run.order)

    def _advance(self, reader: NewsReader, workflow: int, name: str, history: list[WorkflowRun]) -> None:
        snapshot = reader.snapshot
        cursor = snapshot.ledger.actions
        mark = cursor.marks.get(workflow)
        # A stale list must not bring an older result back.
        known = (mark.created_at, mark.run_id, mark.attempt) if mark else None
        again = mark is not None and (mark.log_pending or self.config.digest != snapshot.ledger.config_digest)
        news = [run for run in history if known is None or run.order > known or (again and run.order == known)]
        if not news:
            return
        mark = reader.read(f"{_PREFIX}{workflow}", name, mark, news)
        snapshot.ledger = snapshot.ledger.but(actions=cursor.but(marks=cursor.marks | {workflow: mark}))


def _next_cursor(seen: list[WorkflowRun], since: datetime | None) -> datetime | None:
    """The newest run's time, held back by any run that has yet to finish."""
    newest = max(filter(None, [since, *(run.created_at for run in seen)]), default=None)
    if newest is None:
        return None
    return min(
        [newest, *(run.created_at for run in seen if run.pending and newest - run.created_at < _LONGEST_PENDING)]
    )
