"""Replay a project's real CI history through `dawnpatrol triage`, and count how often it interrupts people.

    python -m benchmarks.history HISTORY.jsonl.gz

Each line is a workflow run with GitHub's own fields and its `jobs`. A failed job has a `log` and its `failed_classes`.
There is no source tree, so no lane reproduces anything. A morning is run at 06:00 UTC after each day with a run.
"""

import argparse
import gzip
import json
import sys
import tempfile
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from benchmarks.performance.stage import staged
from tests.support.fake_github import Job

MOST_DRAFTS, MOST_NOTICES, LASTING_RUNS = 8, 40, 3
MORNING = timedelta(hours=6)


def load(path):
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def morning_after(run):
    day = (datetime.fromisoformat(run["updated_at"]) - MORNING).replace(hour=0, minute=0, second=0)
    return day + timedelta(days=1) + MORNING


def add_run(hosted, run, shift):
    """Push a commit, and give it the run's results. `shift` moves the run's time."""
    jobs = {
        job["name"]: Job(
            job["conclusion"], job.get("log", ""), steps={step["name"]: step["conclusion"] for step in job["steps"]}
        )
        for job in run["jobs"]
    }
    at = datetime.fromisoformat(run["created_at"]) + shift
    hosted.hub.advance(max(at - hosted.hub.now, timedelta()))
    hosted.push()
    added = hosted.hub.add_run(run["name"], jobs, event=run["event"], path=run["path"])
    # A run that was started again lists its first attempt's jobs, and its last attempt's conclusion.
    if run["run_attempt"] > 1 and run["conclusion"] == "success":
        hosted.hub.rerun(added, {name: Job() for name, job in jobs.items() if job.conclusion != "success"})


def lasting_breaks(runs):
    """Yield each class that fails in three runs in a row, with the first and the third of them."""
    failing = [{name for job in run["jobs"] for name in job.get("failed_classes", ())} for run in runs]
    for name in sorted(set().union(*failing)):
        for is_red, streak in groupby(zip(runs, failing, strict=True), key=lambda pair: name in pair[1]):
            red = [run for run, _ in streak]
            if is_red and len(red) >= LASTING_RUNS:
                yield name, red[0], red[LASTING_RUNS - 1]


def texts_that_notify(hub):
    """Map each issue, pull request and comment to its text."""
    items = (hub.issues | hub.pulls).values()
    threads = {("thread", item.number): f"{item.title}\n{item.body}" for item in items}
    return threads | {("comment", comment.id): comment.body for item in items for comment in item.comments}


def replay(hosted, runs):
    """Yield each notice's morning and text."""
    hub, seen = hosted.hub, {}
    shift = timedelta(days=(hub.now - datetime.fromisoformat(runs[0]["created_at"])).days + 1)
    for morning, due in groupby(sorted(runs, key=morning_after), key=morning_after):
        for run in due:
            add_run(hosted, run, shift)
        hub.advance(morning + shift - hub.now)
        hosted.morning()
        now = texts_that_notify(hub)
        yield from ((morning, text) for key, text in now.items() if key not in seen)
        seen = now


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--show", action="store_true", help="print each notice, and the last inbox")
    options = parser.parse_args()
    runs = load(options.history)
    with tempfile.TemporaryDirectory() as folder, staged(Path(folder)) as hosted:
        notices = list(replay(hosted, runs))
        drafts = len(hosted.hub.pulls)
        if options.show:
            print(*(f"{morning:%Y-%m-%d} {text[:400]}" for morning, text in notices), hosted.inbox.body, sep="\n\n")
    breaks = list(lasting_breaks(runs))
    late = [
        f"{name}, red from {first['created_at']}"
        for name, first, third in breaks
        if not any(morning_after(first) <= at <= morning_after(third) and name in text for at, text in notices)
    ]
    print(
        f"Runs: {len(runs)}\nDrafts: {drafts} (target {MOST_DRAFTS})\nNotices: {len(notices)} (target {MOST_NOTICES})"
    )
    print(f"Lasting breaks announced in time: {len(breaks) - len(late)} of {len(breaks)}", *late, sep="\n  late: ")
    return drafts > MOST_DRAFTS or len(notices) > MOST_NOTICES or bool(late)


if __name__ == "__main__":
    sys.exit(main())
