"""Small values for the planner's tests. Each default is the ordinary case, so a test names only what it changes."""

from datetime import UTC, datetime, timedelta

from state.config.project import Config
from state.models.finding import Finding, IssueLink, JobResult, Lane, Problem
from state.models.issue import Issue
from state.models.ledger import Ledger, OpenPull, TrackerCursor
from state.models.work import Spend
from triage.plan.planner import PlanLimits, make_plan

NOW = datetime(2026, 3, 10, 6, tzinfo=UTC)
SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
DEFAULTS = Config()
AGENT = Config(agent={"command": "fix"})
CLAUDE = Config(agent="claude")
FIXER = Config(fixers={"run": "fix"})
WRITERS = {"writer": True, "stranger": False}


def issue(number=1, **changes):
    return Issue(**{"number": number, "title": f"Crash {number}", "author": "writer"} | changes)


def by_number(issues):
    return {issue.number: issue for issue in issues}


def links(*numbers, **changes):
    return tuple(IssueLink(number=number, **changes) for number in numbers)


def job(label="CI / test", **changes):
    return JobResult(**{"suite": "CI", "job": label, "label": label, "run": "1", "tests": ("test_a",)} | changes)


def problem(*jobs, **changes):
    usual = {"title": "test_a fails", "failure_class": "test", "signature": "one way", "since": NOW - DAY}
    return Problem(**usual | {"job_results": jobs or (job(),)} | changes)


def red(name="f1", **changes):
    """A finding that CI shows red."""
    return Finding(**{"id": name, "changed_at": NOW - DAY, "problem": problem()} | changes)


def reported(number=1, **changes):
    """A finding that only an issue reports."""
    return Finding(**{"id": str(number), "changed_at": NOW - DAY, "links": links(number)} | changes)


def lane(**changes):
    """A finished lane with an open draft and no patch."""
    return Lane(**{"branch": "triage/finding-f1", "finished": True, "pr": 7, "pr_state": "open"} | changes)


def pull(author="writer", refers_to=1, updated_at=NOW):
    return OpenPull(number=30, author=author, refers_to=(refers_to,), updated_at=updated_at)


def spend(finding="other", **changes):
    usual = {"id": "earlier/0", "round": "1.0", "at": NOW - HOUR, "until": NOW - SECOND, "attempts": 0, "dollars": 0}
    return Spend(**usual | {"finding": finding, "settled": True} | changes)


def ledger(*findings, pulls=(), backlog_ends=None, **changes):
    tracker = TrackerCursor(writers=WRITERS, pulls=pulls, backlog_ends=backlog_ends)
    return Ledger(findings=findings, tracker=tracker, **changes)


def plan(*findings, issues=(), config=DEFAULTS, now=NOW, new_lanes=9, dollars=5, only=None, blind=False, **stored):
    limits = PlanLimits(new_lanes, dollars, seconds=600, run_id="run", only=only, blind=blind)
    return make_plan(ledger(*findings, **stored), by_number(issues), config, limits, now)


def ordered(plan):
    return [order.finding.id for order in plan.orders]


def only_finding(plan):
    (finding,) = plan.ledger.findings
    return finding
