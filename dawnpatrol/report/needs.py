"""What waits for a person, the most pressing first."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import get_args

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.heartbeat import check_heartbeat, next_due
from dawnpatrol.doctor.result import CannotCheckError
from dawnpatrol.doctor.schedules import check_schedules
from dawnpatrol.doctor.workflow import has_triage_workflow, needed_files
from dawnpatrol.report.facts import Basis, NeedFacts
from dawnpatrol.report.findings import title_of
from dawnpatrol.report.lanes import objection
from dawnpatrol.report.records import StoredRecords
from dawnpatrol.report.routines import has_failed, note_on
from gateways.errors import DawnpatrolError
from state.config.routine_files import path_of
from state.markup import count
from state.models.delivery import Delivery
from state.models.finding import Finding
from state.models.run_record import TRIAGE

MOST_OF_A_KIND = 15
_ORDER = get_args(NeedFacts.model_fields["kind"].annotation)
_TO_REVIEW = {
    "proven": "Proven: the check fails on the base and passes with the patch.",
    "unverified": "Unverified: no existing check could judge this patch.",
}


def needs_in(records: StoredRecords, others: Iterable[NeedFacts]) -> list[NeedFacts]:
    """Return all that waits for a person, with `others` among it."""
    about_findings = (need for finding in records.ledger.live if (need := _need_for(records, finding)))
    found = [*_pause(records), *others, *_failures(records), *_deliveries(records)]
    return sorted([*found, *about_findings], key=lambda need: _ORDER.index(need.kind))


def first_of_each_kind(needs: Iterable[NeedFacts]) -> Iterator[NeedFacts]:
    counts: Counter[str] = Counter()
    for need in needs:
        counts[need.kind] += 1
        if counts[need.kind] <= MOST_OF_A_KIND:
            yield need


def _command(*words: str) -> str:
    return shlex.join(["dawnpatrol", *words])


def _pause(records: StoredRecords) -> Iterator[NeedFacts]:
    title = "Triage is paused"
    switches = [command for command in records.ledger.commands if command.verb in ("pause", "resume")]
    switch = max(switches, key=lambda command: command.at, default=None)
    last = records.triages[-1] if records.triages else None
    if switch and records.ledger.paused:
        detail = f"{switch.by} paused it. CI is not read until it resumes."
        yield NeedFacts(kind="pause", title=title, detail=detail, since=switch.at, command=_command("resume"))
    elif last and last.triage_status == "paused" and not (switch and switch.at > last.started_at):
        detail = "Its last run ended as paused. See whether DAWNPATROL_PAUSED is set."
        yield NeedFacts(kind="pause", title=title, detail=detail, since=last.started_at)


def _failures(records: StoredRecords) -> Iterator[NeedFacts]:
    for name, error in records.catalog.broken.items():
        title, detail = f"{path_of(name)} is not valid", records.own_words(error)
        yield NeedFacts(kind="failure", title=title, detail=detail, command=_command("doctor"))
    for name in records.catalog.routines:
        # A subject's failed run is tried again, and its job is listed once no tick does that.
        runs = (run for run in records.runs_by_routine[name] if run.job is None)
        last = next((run for run in runs if run.status not in ("locked", "skipped", "running")), None)
        if last is None:
            continue
        again = _command(TRIAGE) if name == TRIAGE else _command("run", name)
        for source in last.sources:
            if source.status == "failed":
                title, detail = f"{name} could not read {source.name}", records.own_words(source.detail)
                yield NeedFacts(kind="source", title=title, detail=detail, since=last.started_at, command=again)
        if has_failed(last) and not last.missing:
            title = f"The last run of {name} ended as {last.triage_status or last.status}"
            yield NeedFacts(
                kind="failure", title=title, detail=note_on(records, last), since=last.started_at, command=again
            )


def _deliveries(records: StoredRecords) -> Iterator[NeedFacts]:
    failed: dict[tuple[str, str], list[Delivery]] = defaultdict(list)
    for run in records.routine_state.runs:
        for delivery in run.pending:
            if delivery.error:
                failed[run.routine, delivery.label].append(delivery)
    for (routine, label), deliveries in failed.items():
        yield NeedFacts(
            kind="delivery",
            title=f"{count(len(deliveries), 'message')} from {routine} did not reach {label}",
            detail=records.own_words(deliveries[-1].error),
            since=deliveries[0].tried_at,
            command=_command("deliver"),
        )


def _need_for(records: StoredRecords, finding: Finding) -> NeedFacts | None:
    lane = finding.lane
    is_ready = finding.state == "awaiting-review" and lane is not None and lane.is_open
    if not is_ready and finding.state != "stalled":
        return None
    need = partial(NeedFacts, title=title_of(records, finding), finding=finding.id, since=finding.changed_at)
    if lane and lane.pr:
        need = partial(need, url=records.link("pull", lane.pr), link=f"Draft {lane.pr}")
    if not (lane and is_ready):
        return need(kind="stalled", detail=records.own_words(finding.note), command=_command("retry", finding.id))
    if lane.pr_refused:
        url = records.link("compare", f"{lane.branch}?expand=1")
        return need(kind="refused", detail=lane.pr_refused, url=url, link="Open it by hand")
    if lane.verdict == "suspect":
        receipt = finding.work.result.receipt if finding.work.result else None
        signs = [objection(records, c) for c in (receipt.checks if receipt else ()) if c.result == "suspect"]
        detail = " ".join(["The check passes, but the patch may be gaming it.", *(f"{sign}." for sign in signs[:1])])
        return need(kind="suspect", basis="inferred", detail=detail)
    detail = _TO_REVIEW.get(lane.verdict or "", "A hand-over: it holds a brief, and no patch.")
    basis: Basis = "not checked" if lane.verdict == "unverified" else "observed"
    return need(kind="draft", basis=basis, detail=detail)


@dataclass
class HeartbeatChecks:
    needs: list[NeedFacts] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    workflow_due: datetime | None = None
    """When the triage workflow's schedule is next due."""


def check_heartbeats(context: DoctorContext, records: StoredRecords) -> HeartbeatChecks:
    """Check that scheduled runs still start, as `doctor` does, but from the stored state alone."""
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
