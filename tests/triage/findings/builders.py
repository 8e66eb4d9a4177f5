"""Plain values in place of the sources. Each default is the ordinary case, so a test names only what it changes."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from state.config.project import Config
from state.markers import LaneMarker
from state.models.command import Command
from state.models.finding import Finding, IssueLink, Lane
from state.models.issue import Issue
from state.models.ledger import Ledger, TrackerCursor
from state.models.reading import Failure, Reading
from state.models.triage_state import TriageState
from triage.evidence import (
    CiJob,
    CiRead,
    CommentsRead,
    IssuesRead,
    LanePull,
    PastRunsRead,
    PullsRead,
    SourceResult,
    SuiteRun,
    assemble,
)
from triage.findings.failure_keys import failure_keys
from triage.findings.update import update_findings

NOW = datetime(2026, 3, 10, 6, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
CONFIG = Config()
SLUG, PORT = "tests/test_slug.py::test_trailing_hyphen", "tests/test_config.py::test_port_is_int"
UNREAD = SourceResult("statuses", "GitHub answered 500.", "failed")


def failure(test=SLUG, message="assert 1 == 2", **changes):
    return Failure(**{"test": test, "message": message, "runner": "pytest"} | changes)


def job(*failing, name="test", **reading):
    """A job whose log shows these tests or failures. It is green if there are none."""
    failures = tuple(failure(case) if isinstance(case, str) else case for case in failing)
    log = Reading(outcome="failed" if failures else "passed", failures=failures, **reading)
    return CiJob(name, f"CI / {name}", "red" if failures else "green", reading=log)


def run(number, *jobs, at=NOW, **changes):
    """A run of CI on a commit of its own."""
    green = all(job.result != "red" for job in jobs)
    return replace(SuiteRun("workflow:1", f"{number}.1", f"commit{number}", at, jobs, green, red_since=at), **changes)


def ci(*runs, source="actions", **changes):
    return CiRead(source, runs=runs, **changes)


def past(*runs):
    return PastRunsRead("past runs", runs=runs)


def issue(number, **changes):
    usual = {"title": f"Crash number {number}", "author": "ann", "updated_at": NOW - DAY}
    return Issue(number=number, **usual | changes)


def listed(*issues, **cursor):
    return IssuesRead("issues", issues={issue.number: issue for issue in issues}, cursor=TrackerCursor(**cursor))


def commands(*lines, thread=1, at=NOW, **changes):
    """Comments by a maintainer, one for each line."""
    found = (
        Command(id=f"{at} {line}", verb=verb, words=words, by="kim", at=at, thread=thread, **changes)
        for line in lines
        for verb, *words in [line.split()]
    )
    return CommentsRead("comments", since=at, commands=tuple(found))


def draft(finding_id, state="open", marker=None, **changes):
    """Pull request 7, opened by us for this finding."""
    marker = LaneMarker(**{"id": finding_id, "head": "ours"} | (marker or {}))
    closed_at = None if state == "open" else NOW
    pull = replace(LanePull(7, f"triage/finding-{finding_id}", "ours", marker, state, NOW, closed_at), **changes)
    return PullsRead("pulls", pulls={pull.number: pull})


def draft_about(finding, state="open", **changes):
    """With the marker that publishing gives this finding's draft."""
    marker = LaneMarker(id=finding.id, head="ours").about(failure_keys(finding.problem))
    return draft(finding.id, state, marker.model_dump(), **changes)


def morning(stored, *reads, now=NOW, **options):
    """The state after these reads are applied to `stored`, which is None on the first morning."""
    evidence = assemble(stored or TriageState(), reads, now, **options)
    return TriageState(update_findings(evidence, CONFIG), evidence.issues)


def only(stored):
    (finding,) = stored.ledger.findings
    return finding


def states(stored):
    return {finding.id: finding.state for finding in stored.ledger.findings}


def changed(stored, finding=None, **changes):
    return replace(stored, ledger=stored.ledger.replacing((finding or only(stored)).but(**changes)))


def red(*jobs):
    """The state after a first morning with a red run."""
    return morning(None, ci(run(1, *jobs or [job(SLUG)])))


def with_draft(stored, finding=None, state="awaiting-review", **lane):
    """The finding with a finished lane, whose draft is pull request 7."""
    finding = finding or only(stored)
    usual = {"head": "ours", "pushed": True, "finished": True, "pr": 7, "pr_state": "open"}
    return changed(stored, finding, state=state, lane=Lane(branch=f"triage/finding-{finding.id}", **usual | lane))


def reported(*numbers):
    """The state with a finding for each of these open issues."""
    issues = {number: issue(number) for number in numbers}
    findings = (
        Finding(
            id=str(number),
            changed_at=NOW - DAY,
            links=(IssueLink(number=number, text_digest=issue.text_digest, updated_at=issue.updated_at),),
        )
        for number, issue in issues.items()
    )
    return TriageState(Ledger(findings=tuple(findings), config_digest=CONFIG.digest), issues)
