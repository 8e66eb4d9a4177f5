"""Read earlier runs of Actions, to learn what became of failures that only their drafts tell of."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from gateways.github import GitHub
from state.config.project import Config
from state.models.finding import Recalled
from state.models.ledger import ActionsCursor
from triage.evidence import CiJob, JobStatus, PastRunsRead, SuiteRun
from triage.findings.fingerprint import key_of_job, key_of_label
from triage.sources.actions_jobs import JobReader
from triage.sources.job_lists import JobLists
from triage.sources.run_history import RunHistory
from triage.sources.workflow_run import CiRule, WorkflowRun
from triage.sources.workflows import suite_of

_MOST_RUNS = _MOST_LOGS = 30
_GREENS_OF_A_WORKFLOW = 3
_REDS_BEFORE_A_DRAFT = 5


@dataclass(frozen=True)
class PastRuns:
    github: GitHub
    config: Config
    branch: str
    name: str = "past runs"

    def read(self, cursor: ActionsCursor, recalled: Sequence[Recalled], now: datetime) -> PastRunsRead:
        """Read the runs that may show a pass, and for a draft that does not describe its failure, those before it."""
        history = RunHistory(self.github, CiRule(self.branch, self.config.events, now))
        listed, _ = history.recent(ActionsCursor(), workflows=1)
        if cursor.marks and not history.seen and any(mark.event != "merge_group" for mark in cursor.marks.values()):
            return PastRunsRead(self.name, "GitHub listed no runs, although there are some.", "failed")
        runs = sorted((run for run in listed if run.result), key=lambda run: run.order, reverse=True)
        origins = _red_before_drafts(runs, recalled)
        wanted = {key for one in recalled for key in (*one.failure.jobs, *one.failure.labels)}
        reader, logs_left = JobReader(JobLists(self.github, history.seen), self.config, "", now), _MOST_LOGS
        read = []
        for run in list(dict.fromkeys([*_possible_passes(runs, recalled), *origins]))[:_MOST_RUNS]:
            suite, jobs = suite_of(cursor.first_ids.get(run.workflow, run.workflow)), []
            for job in reader.lists.latest(run):
                label, reading = f"{run.name} / {job.name}", None
                result: JobStatus = "red" if job.is_red else "green" if job.conclusion == "success" else "inconclusive"
                is_wanted = not wanted.isdisjoint((key_of_job(suite, job.key), key_of_label(label)))
                if logs_left and (run in origins if job.is_red else result == "green" and is_wanted):
                    reading, logs_left = reader.reading(run, job), logs_left - 1
                jobs.append(CiJob(job.key, label, result, job.url, reading, job.steps))
            at, green = run.created_at, run.result == "green"
            read.append(SuiteRun(suite, run.key, run.commit, at, tuple(jobs), green, red_since=at, event=run.event))
        return PastRunsRead(self.name, "read for earlier drafts", runs=tuple(sorted(read, key=lambda run: run.at)))


def _possible_passes(runs: Sequence[WorkflowRun], recalled: Sequence[Recalled]) -> list[WorkflowRun]:
    """Pick each workflow's newest run, and then its latest green ones since the drafts. `runs` is newest first."""
    since = min(one.red_until for one in recalled)
    newest: dict[int, WorkflowRun] = {}
    greens: dict[int, list[WorkflowRun]] = {}
    for run in runs:
        newest.setdefault(run.workflow, run)
        if run.result == "green" and run.created_at > since:
            greens.setdefault(run.workflow, []).append(run)
    return [*newest.values(), *(run for own in greens.values() for run in own[:_GREENS_OF_A_WORKFLOW])]


def _red_before_drafts(runs: Sequence[WorkflowRun], recalled: Sequence[Recalled]) -> list[WorkflowRun]:
    red = [run for run in runs if run.result == "red"]
    times = sorted((one.opened_at for one in recalled if not one.failure.signature), reverse=True)
    return [run for at in times for run in [run for run in red if run.created_at <= at][:_REDS_BEFORE_A_DRAFT]]
