"""Find the work that a person has taken. Only an assignee, a writer's open PR or a commit on the lane counts."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import OpenPull, TrackerCursor

CLAIM_LAPSES_AFTER = timedelta(days=14)


class Claims:
    def __init__(self, issues: Mapping[int, Issue], tracker: TrackerCursor, now: datetime) -> None:
        self._issues, self._writers, self._now = issues, tracker.writers, now
        self._active = {pull.number for pull in tracker.pulls if is_active(pull.updated_at, now)}
        self._pulls: dict[int, list[OpenPull]] = defaultdict(list)
        for pull in tracker.pulls:
            if is_active(pull.updated_at, now):
                for number in pull.refers_to:
                    self._pulls[number].append(pull)

    def on(self, finding: Finding) -> str | None:
        """Say who has taken the finding, if anyone has."""
        if finding.lane and finding.lane.taken_over and finding.lane.is_open:
            return "a person has committed to its branch"
        fixing, problem = finding.work.fixing_pull, finding.problem
        if fixing and fixing.number in self._active and problem and problem.signature == fixing.signature:
            return fixing.claim
        for number in finding.issues:
            issue = self._issues[number]
            if issue.assignees and is_active(issue.updated_at, self._now):
                return f"assigned to {issue.assignees[0]}"
            for pull in self._pulls.get(number, ()):
                if self._writers.get(pull.author):
                    return f"{pull.author} has PR {pull.number} open for it"
        return None

    def pull_authors(self, finding: Finding) -> set[str]:
        """Return the people whose pull request is a claim if they can write."""
        return {pull.author for number in finding.issues for pull in self._pulls.get(number, ())}


def is_active(updated_at: datetime | None, now: datetime) -> bool:
    return updated_at is None or now - updated_at < CLAIM_LAPSES_AFTER
