"""Read what came back on our drafts: a writer's review, a new CI failure, or a conflict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from gateways.secrets import redact
from state.config.project import Config
from state.markup import count, shortened
from state.models.finding import DraftCi, Finding
from state.models.ledger import Ledger
from state.models.work import Revision
from triage.evidence import CiJob, DraftFeedback, FeedbackRead, LanePull, SuiteRun
from triage.findings import causes
from triage.findings.fingerprint import without_matrix_cell
from triage.plan.fixable import has_built_in_fixer
from triage.sources import until_failure
from triage.sources.actions_jobs import JobReader
from triage.sources.job_lists import JobLists
from triage.sources.payloads import login
from triage.sources.people import can_write
from triage.sources.workflow_run import RED_CONCLUSIONS, WorkflowRun
from triage.sources.workflows import suite_of

_MOST_CHARACTERS = 6000


@dataclass(frozen=True)
class Feedback:
    github: GitHub
    config: Config
    name: str = "feedback"

    def read(
        self, ledger: Ledger, pulls: Mapping[int, LanePull], runs: Sequence[SuiteRun], now: datetime
    ) -> FeedbackRead:
        """Read each open draft. `runs` are the default branch's new ones, whose failures are not a draft's fault."""
        drafts, error = until_failure(self._drafts(ledger, pulls, runs, now))
        detail = error or f"{count(sum(draft.revision is not None for _, draft in drafts), 'revision')} asked for"
        return FeedbackRead(self.name, detail, "failed" if error else "ok", drafts=dict(drafts))

    def _drafts(
        self, ledger: Ledger, pulls: Mapping[int, LanePull], runs: Sequence[SuiteRun], now: datetime
    ) -> Iterator[tuple[str, DraftFeedback]]:
        for finding in ledger.live:
            lane, work = finding.lane, finding.work
            pull = pulls.get(lane.pr or 0) if lane else None
            if not lane or not pull or pull.state != "open" or pull.head != lane.head or not lane.finished:
                continue
            if work.revision or len(work.revised_for) >= self.config.max_revisions:
                continue
            revision, ci = self._conflict(finding, pull), lane.ci
            if not self.config.has_fixer:
                # A fix mode or a pin can be tried again on a new base, but it cannot answer a review.
                if revision and has_built_in_fixer(finding):
                    yield finding.id, DraftFeedback(revision, ci, pull.updated_at)
                continue
            # A quiet morning allows two requests for a lane, and the pull request itself was one.
            awaits_ci = lane.has_patch and ci != "settled"
            if not revision and (pull.updated_at != lane.pr_updated_at or not awaits_ci):
                revision = self._review(finding, pull)
            if not revision and awaits_ci:
                revision, ci = self._lane_ci(pull, ledger, runs, now)
            yield finding.id, DraftFeedback(revision, ci, pull.updated_at)

    def _conflict(self, finding: Finding, pull: LanePull) -> Revision | None:
        key = f"conflict:{pull.head[:12]}"
        return Revision(key=key, kind="conflict") if pull.conflicts and key not in finding.work.revised_for else None

    def _review(self, finding: Finding, pull: LanePull) -> Revision | None:
        verdicts = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
        reviews = (item for item in self.github.items(f"/pulls/{pull.number}/reviews") if item["state"] in verdicts)
        wanted = [
            item
            for author, item in {login(item.get("user")): item for item in reviews}.items()
            if item["state"] == "CHANGES_REQUESTED"
            and item.get("commit_id") in (None, pull.head)
            and not any(str(item["id"]) in key.split(":")[1:] for key in finding.work.revised_for)
            and author
            and can_write(self.github, author)
        ]
        if not wanted:
            return None
        ids = [item["id"] for item in wanted]
        remarks = [item.get("body") or "" for item in wanted]
        remarks += [
            f"{item.get('path')}, line {item.get('line') or item.get('original_line')}: {item.get('body')}"
            for item in self._line_comments(pull.number)
            if item.get("pull_request_review_id") in ids
        ]
        text = shortened(redact("\n\n".join(filter(None, remarks))), _MOST_CHARACTERS)
        return Revision(key=":".join(map(str, ["review", *ids])), kind="review", text=text)

    def _line_comments(self, number: int) -> list[Json]:
        try:
            return list(self.github.items(f"/pulls/{number}/comments"))
        except GitHubError as error:
            if error.is_missing:
                return []
            raise

    def _lane_ci(
        self, pull: LanePull, ledger: Ledger, runs: Sequence[SuiteRun], now: datetime
    ) -> tuple[Revision | None, DraftCi | None]:
        items = next(self.github.pages("/actions/runs", "workflow_runs", head_sha=pull.head))
        items = [item for item in items if item["head_sha"] == pull.head]
        if any("action_required" in (item.get("conclusion"), item.get("status")) for item in items):
            return None, "awaits-approval"
        if not items or any(item.get("status") != "completed" for item in items):
            return None, None
        newest = {item["workflow_id"]: item for item in sorted(items, key=lambda item: item["id"])}
        red = (item for item in newest.values() if item.get("conclusion") in (*RED_CONCLUSIONS, "cancelled"))
        text = "\n\n".join(line for item in red for line in self._new_failures(item, ledger, runs, now))
        revision = Revision(key=f"ci:{pull.head[:12]}", kind="ci", text=shortened(redact(text), _MOST_CHARACTERS))
        return revision if text else None, "settled"

    def _new_failures(self, item: Json, ledger: Ledger, runs: Sequence[SuiteRun], now: datetime) -> list[str]:
        """Describe the failures of a draft's run that the default branch does not have."""
        name, path = item.get("name") or "CI", item.get("path") or ""
        if not self.config.watches("workflows", name, PurePosixPath(path).name, path):
            return []
        known = {name for finding in ledger.live if finding.problem for name in finding.names}
        known |= {key for run in runs for job in run.jobs for cause in _causes(job, run.suite) for key in cause.keys}
        run, lists = replace(WorkflowRun.parse(item), result="red"), JobLists(self.github, {})
        if run.conclusion == "cancelled" and all(job.conclusion != "timed_out" for job in lists.latest(run)):
            return []
        if not lists.latest(run) and not run.file_is_invalid:
            return []
        jobs = JobReader(lists, self.config, name, now).attempts(run, after=run.attempt)[run.attempt]
        suite = suite_of(ledger.actions.first_ids.get(run.workflow, run.workflow))
        return [
            f"{job.label}: {cause.title}\n{cause.failures[0].detail or cause.failures[0].message}"
            for job in jobs
            if job.result == "red"
            for cause in _causes(job, suite)
            if not known.intersection(cause.keys) and cause.failures[0].failure_class != "infra"
        ]


def _causes(job: CiJob, suite: str) -> list[causes.Cause]:
    return causes.group(job.reading.failures if job.reading else (), f"{suite} {without_matrix_cell(job.name)}")
