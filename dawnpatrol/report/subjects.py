"""Each subject's job, and the stage at which it stands."""

from collections.abc import Iterator, Sequence

from dawnpatrol.report.facts import NeedFacts, StageFacts, SubjectFacts, Tone
from dawnpatrol.report.records import StoredRecords
from routines.runner.local_routines import LocalRoutines
from routines.runner.outbox import Outbox
from routines.subjects.overview import JobOverview, overviews

_MOST_OPEN, _MOST_ENDED = 100, 12
_TONES: dict[str, Tone] = {
    "passed": "good",
    "done": "good",
    "running": "info",
    "sending": "info",
    "awaiting-approval": "info",
    "held": "warn",
    "rejected": "warn",
    "expired": "warn",
    "failed": "bad",
    "undelivered": "bad",
}


def jobs_in(records: StoredRecords, outbox: Outbox) -> list[JobOverview]:
    # As a clone that is no run's home, it goes by the stored state alone.
    local = LocalRoutines(records.catalog, outbox, "", (), bool(records.web_url))
    return overviews(local, records.routine_state, records.now)


def subjects_in(jobs: Sequence[JobOverview]) -> list[SubjectFacts]:
    ongoing, ended = [job for job in jobs if not job.ended_at], [job for job in jobs if job.ended_at]
    return [
        SubjectFacts(
            subject=job.subject,
            mode=job.mode,
            routine=job.routine,
            stage=job.stage,
            status=job.status,
            tone=_TONES.get(job.status, "quiet"),
            note=job.note,
            since=job.ended_at or job.opened_at,
            stages=tuple(
                StageFacts(name=s.routine, status=s.status, tone=_TONES.get(s.status, "quiet")) for s in job.stages
            ),
        )
        for job in (*ongoing[:_MOST_OPEN], *ended[:_MOST_ENDED])
    ]


def stalled_subjects(jobs: Sequence[JobOverview]) -> Iterator[NeedFacts]:
    """Yield the jobs that no tick moves on."""
    for job in jobs:
        if job.status == "held" or (job.status == "failed" and job.command):
            title = f"{job.stage} for {job.subject}"
            yield NeedFacts(kind="stalled", title=title, detail=job.note, command=job.command or "dawnpatrol subjects")
