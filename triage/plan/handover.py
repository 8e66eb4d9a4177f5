"""Decide whether a worked lane becomes a draft."""

from state.config.project import Config
from state.models.ci_history import LASTING_RUNS
from state.models.finding import Finding


def gets_draft(finding: Finding, config: Config, *, has_patch: bool) -> bool:
    """Tell whether to push the lane and open its draft. A lane that is pushed already stays so."""
    if has_patch or (finding.lane and finding.lane.pushed):
        return True
    if finding.flaky and finding.work.flaky_test:
        return False
    if config.handover == "pr":
        return True
    stands_alone = is_confirmed(finding) and not (finding.track_record and finding.track_record.fails_with)
    return config.handover == "confirmed" and (finding.work.go is not None or was_reproduced(finding) or stands_alone)


def is_held_back(finding: Finding, config: Config) -> bool:
    """Tell whether its lane was worked, and waits unpushed for the failure to be confirmed."""
    lane = finding.lane
    return config.handover == "confirmed" and lane is not None and lane.held_back and lane.finished


def is_confirmed(finding: Finding) -> bool:
    """Tell whether a lane, three runs in a row or a rerun of ours has shown that the failure is no one-off."""
    return was_reproduced(finding) or has_lasted(finding) or _failed_in_rerun(finding)


def _failed_in_rerun(finding: Finding) -> bool:
    red = finding.problem.red if finding.problem and not finding.flaky else ()
    attempts = (job.run.partition(".") for job in red)
    return any(run in map(str, finding.work.rerun.started) and attempt != "1" for run, _, attempt in attempts)


def was_reproduced(finding: Finding) -> bool:
    return finding.work.result is not None and finding.work.result.reproduced == "fails"


def has_lasted(finding: Finding) -> bool:
    """Tell whether it is red, and has failed in three runs in a row."""
    problem, record = finding.problem, finding.track_record
    if problem is None or not problem.red or finding.flaky:
        return False
    return bool(record.streak and record.streak.has_lasted) if record else problem.times_seen >= LASTING_RUNS
