"""Check that scheduled runs still start, as `doctor` does, but from the stored state alone."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.heartbeat import check_heartbeat, next_due
from dawnpatrol.doctor.result import CannotCheckError
from dawnpatrol.doctor.schedules import check_schedules
from dawnpatrol.doctor.workflow import has_triage_workflow, needed_files
from dawnpatrol.report.facts import NeedFacts
from dawnpatrol.report.records import StoredRecords
from gateways.errors import DawnpatrolError


@dataclass
class HeartbeatChecks:
    needs: list[NeedFacts] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    workflow_due: datetime | None = None
    """When the triage workflow's schedule is next due."""


def check_heartbeats(context: DoctorContext, records: StoredRecords) -> HeartbeatChecks:
    found, checks = HeartbeatChecks(), {"routines": check_schedules}
    if records.web_url and has_triage_workflow(context.root):
        with suppress(CannotCheckError, DawnpatrolError):
            schedules = [entry for file in needed_files(context) for entry in file.schedules]
            found.workflow_due = next_due(schedules, records.now) if schedules else None
        # With no run on record, that check would ask GitHub for the workflow's age.
        checks |= {"triage": check_heartbeat} if records.triages else {}
    for subject, check in checks.items():
        try:
            result = check(context)
        except (CannotCheckError, DawnpatrolError) as error:
            found.not_checked.append(f"The heartbeat of {subject}: {records.own_words(str(error))}")
            continue
        if result.status == "problem":
            title, detail = f"The heartbeat of {subject} seems dead", result.overdue or result.detail
            found.needs.append(
                NeedFacts(kind="heartbeat", title=title, detail=detail, basis="inferred", command="dawnpatrol doctor")
            )
        elif result.status != "ok":
            found.not_checked.append(f"The heartbeat of {subject}: {result.detail}")
    return found
