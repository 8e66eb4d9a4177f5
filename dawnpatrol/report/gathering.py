"""Turn the stored state into the facts of a report."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.report.approvals import approvals_in
from dawnpatrol.report.charts import charts_of
from dawnpatrol.report.facts import ReportFacts
from dawnpatrol.report.findings import findings_in
from dawnpatrol.report.lanes import lanes_in
from dawnpatrol.report.needs import check_heartbeats, first_of_each_kind, needs_in
from dawnpatrol.report.records import StoredRecords
from dawnpatrol.report.routines import routines_in
from dawnpatrol.report.subjects import jobs_in, stalled_subjects, subjects_in
from routines.runner.outbox import Outbox


def gather(context: DoctorContext, *, with_logs: bool, with_output: bool, flags: str) -> ReportFacts:
    """Gather a report's facts. `flags` are added to each suggested command, to point it at the same state."""
    records = StoredRecords.read(context, with_logs=with_logs)
    repository, address = context.repository.get(), context.address.get()
    heartbeat = check_heartbeats(context, records)
    outbox, jobs = Outbox(repository) if with_output else None, jobs_in(records, Outbox(repository))
    needs = needs_in(records, [*heartbeat.needs, *approvals_in(records, outbox), *stalled_subjects(jobs)])
    read_in_full = (run for run in records.triages if run.triage_status in ("empty", "worked", "unchanged"))
    return ReportFacts(
        project=address.full_name if address else repository.main_root.name,
        url=records.web_url,
        generated_at=records.now,
        state_at=max(filter(None, _moments(records)), default=None),
        triaged_at=max((run.started_at for run in read_in_full), default=None),
        with_logs=with_logs,
        with_output=with_output,
        needs=tuple(
            need.but(command=f"{need.command} {flags}") if need.command and flags else need
            for need in first_of_each_kind(needs)
        ),
        need_count=len(needs),
        not_checked=(*_not_checked(records), *heartbeat.not_checked),
        states=Counter(finding.state for finding in records.ledger.findings if finding.episode),
        findings=tuple(findings_in(records)),
        lanes=tuple(lanes_in(records)),
        lane_count=sum(finding.lane is not None for finding in records.ledger.live),
        routines=tuple(routines_in(records, heartbeat.workflow_due, outbox)),
        subjects=tuple(subjects_in(jobs)),
        subject_count=len(jobs),
        charts=tuple(charts_of(records)),
    )


def _moments(records: StoredRecords) -> Iterator[datetime | None]:
    yield from (command.at for command in records.ledger.commands)
    for run in records.runs:
        yield from (run.started_at, run.ended_at, run.approval.at if run.approval else None)
        yield from (delivery.tried_at for delivery in run.deliveries)


def _not_checked(records: StoredRecords) -> Iterator[str]:
    last = next((run for run in reversed(records.triages) if run.sources), None)
    if last is None:
        yield "CI and issues: no triage has read them."
    for source in last.sources if last else ():
        if source.status == "skipped":
            yield f"The source {source.name} was skipped: {records.own_words(source.detail)}."
    if records.history_error:
        yield f"Earlier steps and drafts: history.json could not be read ({records.history_error})."
