"""List the runs that count as CI, in as few requests as will reach back to what is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice

from gateways.github import GitHub, Json
from state.models.ledger import ActionsCursor, WorkflowMark
from triage.sources.payloads import timestamp
from triage.sources.workflow_run import QUEUE_EVENT, CiRule, WorkflowRun

_FEWEST_SHARED_PAGES, _MOST_SHARED_PAGES, _WORKFLOWS_TO_A_PAGE = 3, 9, 5
"""Past its share of pages, asking each workflow for its own runs is cheaper. GitHub stops at 1,000 results anyway."""
_OWN_PAGES = 3
_OVERLAP = timedelta(hours=1)
_RERUN_WINDOW = timedelta(days=30)
"""GitHub allows no rerun after this."""


@dataclass(frozen=True)
class RunHistory:
    github: GitHub
    rule: CiRule
    seen: dict[int, WorkflowRun] = field(default_factory=dict)
    """Every run that was listed, whether or not it counts."""

    def recent(self, cursor: ActionsCursor, workflows: int) -> tuple[list[WorkflowRun], bool]:
        """List all workflows' runs, newest first, and say whether they reach back to the cursor."""
        if not workflows:
            return [], True
        query = {"branch": self.rule.branch}
        if cursor.since:
            # A rerun keeps its place in the list, so the bound takes in the runs that we know.
            oldest = min([cursor.since - _OVERLAP, *(mark.created_at for mark in cursor.marks.values())])
            query["created"] = f">={timestamp(oldest)}"
        most_pages = min(max(workflows // _WORKFLOWS_TO_A_PAGE, _FEWEST_SHARED_PAGES), _MOST_SHARED_PAGES)
        runs: list[WorkflowRun] = []
        for number, page in enumerate(self.github.pages("/actions/runs", "workflow_runs", **query), start=1):
            runs += self._that_count(page)
            if cursor.since and page and self.seen[page[-1]["id"]].created_at < cursor.since:
                break
            if number == most_pages:
                return runs, False
        return runs, True

    def queued(self, head: str) -> list[WorkflowRun]:
        """List the merge queue's runs of the default branch's head. Its other runs may be of code that never merged."""
        page = next(self.github.pages("/actions/runs", "workflow_runs", head_sha=head, event=QUEUE_EVENT))
        return [run for run in map(WorkflowRun.parse, page) if (run.commit, run.event) == (head, QUEUE_EVENT)]

    def of_workflow(
        self, workflow: int, mark: WorkflowMark | None, listed: Sequence[WorkflowRun], *, covered: bool
    ) -> list[WorkflowRun]:
        """List one workflow's runs, oldest first, back to the last green or the last known one."""
        runs = list(listed)

        def far_enough() -> bool:
            return any(run.result == "green" or (mark and run.id == mark.run_id) for run in runs)

        if not covered and not far_enough():
            pages = self.github.pages(f"/actions/workflows/{workflow}/runs", "workflow_runs", branch=self.rule.branch)
            for page in islice(pages, _OWN_PAGES):
                runs += self._that_count(page)
                if far_enough():
                    break
        elif mark and mark.red and not far_enough() and not any(run.result for run in runs):
            may_have_rerun = self.rule.now - mark.created_at < _RERUN_WINDOW and mark.event != QUEUE_EVENT
            if may_have_rerun and (item := self.github.find(f"/actions/runs/{mark.run_id}")):
                runs += self._that_count([item])
        return sorted({run.id: run for run in runs}.values(), key=lambda run: run.order)

    def with_event(self, mark: WorkflowMark) -> WorkflowMark:
        """Give a red mark that was stored without its run's event that event."""
        if mark.event or not mark.red:
            return mark
        if mark.run_id not in self.seen and (item := self.github.find(f"/actions/runs/{mark.run_id}")):
            self._that_count([item])
        return mark.but(event=self.seen[mark.run_id].event if mark.run_id in self.seen else "push")

    def _that_count(self, items: Sequence[Json]) -> list[WorkflowRun]:
        self.seen.update({item["id"]: WorkflowRun.parse(item) for item in items})
        return [self.seen[item["id"]] for item in items if self.rule.counts(item)]
