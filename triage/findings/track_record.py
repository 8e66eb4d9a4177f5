"""Judge each failure by CI's history: how long it has lasted, and whether its first red run is news."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from state.models.ci_history import CiHistory, PastFailure
from state.models.finding import Finding, TrackRecord
from triage.findings import flakiness
from triage.findings.finding_set import FindingSet

_FEWEST_ONE_OFFS = 2
_RUNS_TO_A_ONE_OFF = 30
"""One-off failures are common in a job that has had two, and one for every so many runs."""


def judge_by_history(findings: FindingSet, history: CiHistory) -> None:
    """Bring each live failure's `track_record` and `flaky` up to date."""
    by_finding: dict[str, list[PastFailure]] = defaultdict(list)
    for failure in history.failures:
        if owner := findings.named(failure.finding):
            by_finding[owner.id].append(failure)
    one_offs = [failure for failure in history.failures if failure.was_one_off]
    live = [finding for finding in findings.with_problems() if finding.is_live and finding.id in by_finding]
    records = {finding.id: _track_record(by_finding[finding.id], one_offs, history) for finding in live}

    def place(finding: Finding) -> tuple[bool, int, str]:
        # A finding that has its draft stays the one that stands for its class.
        streak = records[finding.id].streak
        return not (finding.lane and finding.lane.pushed), -streak.runs if streak else 0, finding.id

    leads: dict[tuple[str, str], str] = {}
    for finding in sorted(live, key=place):
        record = records[finding.id]
        if (streak := record.streak) and streak.runs > 1 and streak.group:
            lead = leads.setdefault((streak.group, streak.group_first_run), finding.id)
            record = record.but(fails_with="" if lead == finding.id else lead)
        judged = flakiness.judged_by_history(finding, record.streak, one_offs)
        if judged is not finding or record != finding.track_record:
            findings.put(judged.but(track_record=record))


def _track_record(own: Sequence[PastFailure], one_offs: Sequence[PastFailure], history: CiHistory) -> TrackRecord:
    going = [failure for failure in own if failure.then == "unknown"]
    streaks = (failure.streak for failure in going)
    return TrackRecord(
        streak=max(streaks, key=lambda streak: (streak.runs, streak.group_runs), default=None),
        is_unusual=any(not _has_many_one_offs(failure, one_offs, history) for failure in going),
        spoiled=count_runs(own),
        runs=history.runs_of(*(failure.suite for failure in own)),
    )


def _has_many_one_offs(failure: PastFailure, one_offs: Sequence[PastFailure], history: CiHistory) -> bool:
    """Tell whether failures often heal unaided in this job, or in this class of tests under any job's name."""
    in_job = (each for each in one_offs if (each.suite, each.job) == (failure.suite, failure.job))
    in_group = (each for each in one_offs if each.streak.group and each.streak.group == failure.streak.group)
    enough = max(_FEWEST_ONE_OFFS, history.runs_of(failure.suite) / _RUNS_TO_A_ONE_OFF)
    return max(count_runs(in_job), count_runs(in_group)) >= enough


def count_runs(failures: Iterable[PastFailure]) -> int:
    return len({(failure.suite, failure.run) for failure in failures})
