"""Turn one workflow's new runs into evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gateways.github import GitHub
from state.config.project import Config
from state.models.ledger import WorkflowMark
from triage.evidence import CiJob, Snapshot, SuiteRun
from triage.sources import actions_history
from triage.sources.actions_jobs import JobReader
from triage.sources.artifacts import lacks_tests, read_reports, with_reports
from triage.sources.workflow_run import WorkflowRun

_Attempts = dict[int, tuple[CiJob, ...]]


@dataclass(frozen=True)
class NewsReader:
    github: GitHub
    config: Config
    snapshot: Snapshot
    thrifty_after: int
    """Past this many requests, history and reports that only add detail are left unread."""
    notices: list[str] = field(default_factory=list)
    """What was cut or left unread at a limit."""

    def read(self, suite: str, name: str, mark: WorkflowMark | None, news: Sequence[WorkflowRun]) -> WorkflowMark:
        """Add the runs to the snapshot, all of them or none, and return the mark that they lead to."""
        live = [finding.problem for finding in self.snapshot.ledger.live if finding.problem]
        red_here = [seen for problem in live for seen in problem.red if seen.suite == suite]
        reader = JobReader(self.github, self.config, name, self.snapshot.now, {s.job for s in red_here if s.tests})
        read = {run: self._attempts(reader, run, mark) for run in actions_history.must_read(news, bool(red_here))}
        log_pending = reader.log_pending
        for runs in actions_history.worth_reading(news, self.snapshot.now, first_look=mark is None):
            if self._can_afford:
                read |= {run: self._attempts(reader, run, mark) for run in runs if run not in read}

        has_reports = bool(mark and mark.has_reports)
        for run in dict.fromkeys([*read, news[-1]]):
            jobs = read[run][run.attempt] if run in read else ()
            self.notices.extend(f"{job.label}: {text}" for job in jobs if job.reading for text in job.reading.notices)
            if not self._wants_reports(jobs, mark, is_newest=run is news[-1]):
                continue
            reports, notices = read_reports(self.github, self.config, run.id)
            self.notices.extend(notices)
            if reports:
                attempts = read.get(run) or self._attempts(reader, run, mark)
                read[run] = attempts | {run.attempt: with_reports(attempts[run.attempt], reports)}
                has_reports = True
        return self._add(suite, mark, news, read).but(log_pending=log_pending, has_reports=has_reports)

    def _attempts(self, reader: JobReader, run: WorkflowRun, mark: WorkflowMark | None) -> _Attempts:
        return reader.attempts(run, after=mark.attempt if mark and mark.run_id == run.id else 0)

    def _add(
        self, suite: str, mark: WorkflowMark | None, news: Sequence[WorkflowRun], read: Mapping[WorkflowRun, _Attempts]
    ) -> WorkflowMark:
        unread_reds: list[WorkflowRun] = []
        for run in news:
            before, mark = mark, actions_history.moved(mark, run)
            # Red runs that were not read are taken to have failed like the next one that was.
            unread_reds = [*unread_reds, run] if mark.red else []
            first = unread_reds[0] if unread_reds else run
            for attempt, jobs in read.get(run, {} if mark.red else {run.attempt: ()}).items():
                is_latest = attempt == run.attempt
                self.snapshot.runs.append(
                    SuiteRun(
                        suite=suite,
                        run=f"{run.id}.{attempt}",
                        commit=run.commit,
                        at=run.created_at,
                        jobs=jobs,
                        green=is_latest and not mark.red,
                        red_since=first.created_at,
                        first_red=first.commit,
                        last_green=before.last_green if before else None,
                        last_green_at=before.last_green_at if before else None,
                        earlier_greens=before.greens if before else (),
                        stands_for=max(len(unread_reds), 1),
                        names_every_job=is_latest and run in read and run.conclusion != "startup_failure",
                    )
                )
                unread_reds = []
        assert mark is not None
        return mark

    @property
    def _can_afford(self) -> bool:
        return self.github.requests_made < self.thrifty_after

    def _wants_reports(self, jobs: tuple[CiJob, ...], mark: WorkflowMark | None, *, is_newest: bool) -> bool:
        if self.config.artifacts == ():
            return False
        if any(map(lacks_tests, jobs)):
            return True
        if any(job.result == "red" for job in jobs):
            return is_newest and self._can_afford
        # A green run's reports show skipped and flaky tests. One look at a new workflow tells whether it has any.
        known_to_have = bool(self.config.artifacts) or (mark is not None and mark.has_reports)
        return (known_to_have and (is_newest or bool(jobs))) or (
            is_newest and self._can_afford and (mark is None or bool(jobs))
        )
