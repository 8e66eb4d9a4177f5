"""A first morning with 10,000 issues and 50 red jobs, beside one with a tenth of each."""

import json
from datetime import timedelta
from functools import cache
from itertools import count

from benchmarks.performance.measuring import Figure, interleaved, ratio, require
from benchmarks.performance.stage import staged, timed_triage
from benchmarks.performance.writing import Writer
from tests.support.fake_github import Job

ISSUES, JOBS, ROUNDS = 10_000, 50, 2


@cache
def _material(share):
    writer = Writer(2)
    issues = [writer.issue() for _ in range(ISSUES // share)]
    failures = [writer.failure() for _ in range(JOBS // share)]
    for issue, (test, _) in zip(issues[::100], failures[::2], strict=False):
        issue["title"] = f"{test} fails on main"
    return issues, [Job("failure", writer.log(failure)) for failure in failures]


def fill(hosted, share, *, is_spread):
    """Each job passed on two pushes, and has failed on the three since."""
    hub, (issues, jobs) = hosted.hub, _material(share)
    for age, issue in enumerate(reversed(issues), start=1):
        hub.add_issue(**issue, number=len(issues) + 1 - age, created_at=hub.now - timedelta(hours=age))
    for is_red in (False, False, True, True, True):
        hosted.push()
        hub.advance(timedelta(hours=2))
        results = {f"part {number}": job if is_red else Job() for number, job in enumerate(jobs)}
        workflows = {name: {"test": job} for name, job in results.items()} if is_spread else {"CI": results}
        for workflow, its_jobs in workflows.items():
            hub.add_run(workflow, its_jobs)


def measure(folder):
    stages, requests = count(), {}

    def morning(share, *args, is_spread=False):
        with staged(folder / str(next(stages))) as hosted:
            fill(hosted, share, is_spread=is_spread)
            timing = timed_triage(hosted.hub, hosted.clone(), "worked", *args)
            findings = json.loads(timing.output)["findings"]
            found = sum(len(each["issues"]) for each in findings), sum(bool(each["tests"]) for each in findings)
            require(found == (ISSUES // share, JOBS // share), f"It listed {found} issues and failures")
            requests[share] = len(hosted.hub.requests)
            return timing

    timing = morning(1, is_spread=True)
    yield Figure(f"API requests: {JOBS} workflows, two lanes", requests[1], 250)
    yield Figure(f"Peak MB: {JOBS} workflows, two lanes", round(timing.megabytes), 500)
    # Two lanes take as long in a small project as in a large one, which would flatter the ratio.
    whole, tenth = interleaved(ROUNDS, lambda: morning(1, "--max-lanes=0"), lambda: morning(10, "--max-lanes=0"))
    yield Figure("API requests: one workflow, no lane", requests[1], 250)
    yield Figure("Peak MB: one workflow, no lane", round(whole.megabytes), 500)
    yield ratio("Time, to a tenth's", whole, tenth, 12)
