"""The growth of `.git` under hourly runs with 2,000 issues, one of which is new each hour."""

import json
from datetime import UTC, datetime, timedelta

from benchmarks.performance.measuring import Figure, require
from benchmarks.performance.stage import staged
from benchmarks.performance.writing import Writer

ISSUES, RUNS, RUNS_IN_A_YEAR = 2000, 24, 365 * 24


def _megabytes(folder, pattern="**/*"):
    return sum(path.stat().st_size for path in folder.glob(pattern) if path.is_file()) / 1e6


def _figures(where, clone, next_hour):
    """Growth is taken between the first and the last run that packed, and multiplied up to a year."""
    git_dir, loose, packed = clone.path / ".git", [], {}
    for run in range(RUNS):
        packs = set(git_dir.glob("objects/pack/*.pack"))
        status = next_hour().status
        require(status == "worked", f"Run {run + 1} was {status}")
        loose.append(_megabytes(git_dir, "objects/??/*"))
        if packs != set(git_dir.glob("objects/pack/*.pack")):
            packed[run] = _megabytes(git_dir) - loose[-1]
    require(len(packed) > 1, "The state was packed less than twice")
    first, last = min(packed), max(packed)
    growth = (packed[last] - packed[first]) / (last - first)
    yield Figure(f"Most MB of loose objects: {where}", max(loose), 15)
    detail = f"extrapolated from {growth * 1000:.1f} kB a run, over {last - first} runs"
    yield Figure(f"MB after a year: {where}", packed[first] + max(loose) + growth * RUNS_IN_A_YEAR, 100, detail)


def measure(folder):
    with staged(folder) as hosted:
        hub, writer, local = hosted.hub, Writer(1), hosted.maintainer
        for age in range(ISSUES, 0, -1):
            hub.add_issue(**writer.issue(), created_at=hub.now - timedelta(hours=age))
        hosted.ci()
        clone = hosted.clone()
        clone.git("fetch", "--quiet", "--unshallow")

        def next_hour_on_github():
            hub.advance(timedelta(hours=1))
            hub.add_issue(**writer.issue())
            offset = (hub.now - datetime.now(UTC)).total_seconds()
            return clone.triage("--max-lanes=0", env={"DAWNPATROL_CLOCK_OFFSET": str(offset)})

        issues, file = [], folder / "issues.json"

        def next_hour_from_a_file():
            for _ in range(1 if issues else ISSUES):
                issue = writer.issue()
                issues.append({"number": len(issues) + 1, "title": issue["title"], "body": issue["body"]})
            file.write_text(json.dumps(issues))
            return local.triage("--max-lanes=0", "--issues", file)

        yield from _figures("with GitHub", clone, next_hour_on_github)
        yield from _figures("without GitHub", local, next_hour_from_a_file)
