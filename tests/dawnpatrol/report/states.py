"""Stored states that would take too many mornings to bring about."""

from datetime import UTC, datetime, timedelta

from state.models.command import Command
from state.models.finding import Finding, IssueLink, JobResult, Lane, Problem
from state.models.history import Draft, History, HistoryStep
from state.models.ledger import Ledger
from state.models.receipt import Check, Receipt
from state.models.routine_state import RoutineState, ScheduleCursor
from state.models.run_record import RunRecord, SourceStatus, Usage
from state.models.triage_state import TriageState
from state.models.work import Attempt, LaneResult, Work
from state.store.triage_files import to_files
from state.store.versions import to_versioned

NOW = datetime.now(UTC)
HOSTILE = (
    "</title><script>window.ran=1</script><img src=//x.invalid/a onerror=window.ran=1>\"'{{7*7}}`<img>`" + "W" * 150
)
QUOTED = "words-of-a-command"
NIGHTLY = {".github/routines/nightly.md": '---\nschedule: "0 3 * * *"\nrun: "true"\n---\n'}


def ago(**span):
    return NOW - timedelta(**span)


def store(project, memory, history=None, book=None):
    """As a commit on the local ref, with the checkout left as it was."""
    files = to_files(memory) | {
        "history.json": to_versioned(history or History()),
        "logbook.json": to_versioned(book or RoutineState()),
    }
    project.git("switch", "--quiet", "--orphan", "scratch")
    project.git("update-ref", "refs/dawnpatrol/local", project.commit(files))
    project.git("switch", "--quiet", "main")


def red(name, url="https://ci.example/1", **more):
    seen = JobResult(suite="CI", job="test", label=HOSTILE, run="1", url=url)
    problem = Problem(
        title=QUOTED,
        failure_class="build",
        signature="s",
        excerpt=f"{QUOTED} {HOSTILE}",
        job_results=(seen,),
        since=ago(days=3),
    )
    return Finding(id=name, title=QUOTED, changed_at=ago(days=1), problem=problem, **more)


def drafted(name, pr, verdict):
    check = Check(name="sign", result=verdict, detail=f"It looks odd: {QUOTED}", path=HOSTILE, code=QUOTED)
    receipt = Receipt(
        verdict=verdict,
        checks=(check,),
        base="a" * 40,
        patch_digest="",
        confined=False,
        platform="",
        commands=(QUOTED,),
    )
    attempt = Attempt(fixer="agent", by_agent=True, outcome=verdict, note=QUOTED)
    lane = Lane(branch=f"triage/finding-{name}", has_patch=True, verdict=verdict, finished=True, pr=pr)
    work = Work(result=LaneResult(base="a" * 40, receipt=receipt, attempts=(attempt,), note=QUOTED))
    return red(name, state="awaiting-review", lane=lane, work=work)


def issue(number, title):
    return Finding(id=str(number), title=title, changed_at=ago(days=9), links=(IssueLink(number=number),))


def run(days, status="worked", sources=(), **usage):
    record = RunRecord(run_id=f"r{days}", routine="triage", started_at=ago(days=days), sources=sources)
    return record.with_triage_status(status, "").with_usage(Usage(**usage))


def troubled():
    """Paused and behind, with hostile text wherever outsiders can put it. It goes with `NIGHTLY`."""
    findings = (
        drafted("f1", 21, "unverified"),
        drafted("f2", 22, "suspect"),
        red("f3", url="javascript:window.ran=1", state="stalled", note=f"Setup failed: {QUOTED}", flaky="came back"),
        issue(4, HOSTILE),
    )
    unread = (
        SourceStatus(name="ci", status="failed", detail=f"It cannot start: {QUOTED}"),
        SourceStatus(name="issues", status="skipped"),
    )
    runs = (run(40, attempts=1, cost=9), run(6, attempts=1, cost=1.25), run(4, attempts=2), run(2, "degraded", unread))
    drafts = (
        Draft(pr=10, finding="f0", red_at=ago(hours=90), opened_at=ago(hours=88), verdict="proven", fate="merged"),
        Draft(pr=11, finding="f0", red_at=ago(hours=80), opened_at=ago(hours=50), verdict="proven", fate="closed"),
        Draft(pr=12, finding="9", opened_at=ago(hours=40), fate="reaped"),
        Draft(pr=13, finding="8", opened_at=ago(hours=40), fate="reaped"),
        Draft(pr=14, finding="7", opened_at=ago(hours=40)),
        Draft(pr=22, finding="f2", red_at=ago(hours=30), opened_at=ago(hours=25), verdict="suspect"),
    )
    ledger = Ledger(findings=findings, commands=(Command(id="1", verb="pause", by=HOSTILE, at=ago(days=1)),))
    history = History(steps=(HistoryStep(finding="f2", at=ago(hours=30), what="red", note="b" * 40),), drafts=drafts)
    book = RoutineState(cursors={"nightly": ScheduleCursor(timetable="0 3 * * * (UTC)", at=ago(days=5))})
    return TriageState(ledger, runs=runs), history, book
