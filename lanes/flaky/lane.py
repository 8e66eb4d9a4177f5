"""A flaky test's lane: experiment, and give the fixers the command under which it fails."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.message import quoting
from lanes.checkout import CheckoutFactory, SetupError
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.step_results import Bisection, LaneProgress, LaneReproduction, LaneStatus
from lanes.fixers import try_fixers
from lanes.fixers.task import FixTask
from lanes.flaky.diagnose import Diagnosis, diagnose
from lanes.verifier import Verifier
from lanes.verifier.same_failure import CiFailure
from lanes.work.check_command import checks_entry, suite_command
from lanes.work.existing_fixes import lane_patch
from lanes.work.lane_result import lane_result
from state.markup import one_line
from state.models.finding import Finding
from state.models.flaky import LONGEST_COMMAND, LONGEST_SUMMARY
from state.models.receipt import VerifyTarget
from state.models.work import OUT_OF_TIME, LaneResult, Reproduced
from triage.plan.planner import LaneOrder

_SHARE_FOR_EXPERIMENTS = 0.4
"""Of the lane's time, where a fixer and the proof of its patch come after them."""
# Never `fails`, which would count as a lane's confirmation that CI is broken.
_REPRODUCED: dict[str, Reproduced] = {
    "flaky": "sometimes",
    "always-fails": "differs",
    "never-fails": "passes",
    "missing": "missing",
    "cannot-run": "cannot-run",
}


@dataclass(frozen=True)
class StudiedTest:
    diagnosis: Diagnosis
    verifier: Verifier | None = None
    """None if it cannot be run here, always fails, or fails otherwise than in CI."""


def work_flaky_lane(
    context: RepoContext, order: LaneOrder, base: str, budget: SharedBudget, deadline: Deadline
) -> LaneResult:
    """Diagnose the test, and try the fixers. An error keeps the diagnosis, and what was paid."""
    began, finding, progress = time.monotonic(), order.finding, LaneProgress()
    found = Diagnosis(finding.work.flaky_test, "cannot-run", "The experiments could not be made.")
    try:
        with study_flaky_test(context, finding, base, deadline) as studied:
            found, verifier = studied.diagnosis, studied.verifier
            if verifier and found.result == "flaky" and context.config.has_fixer:
                lane, shown = finding.lane, _for_fixers(found)
                draft = lane_patch(context, lane.head) if lane and lane.has_patch and lane.head else b""
                task = FixTask(context, verifier, budget, order, verifier.target, shown, None, draft, progress)
                try_fixers(replace(task, cause=found.cause))
    except OutOfTimeError:
        progress.status = replace(progress.status, stop="done", note=OUT_OF_TIME)
    except (DawnpatrolError, OSError) as error:
        progress.status = LaneStatus(error=quoting(f"Finding {finding.id}", str(error)))
    command = found.command if found.result == "flaky" and len(found.command or "") <= LONGEST_COMMAND else None
    reproduction = LaneReproduction(_REPRODUCED[found.result], one_line(found.summary, LONGEST_SUMMARY), command)
    result = lane_result(base, reproduction, Bisection(), progress.tried, progress.status)
    return result.but(cause=found.cause, seconds=round(time.monotonic() - began, 1))


@contextmanager
def study_flaky_test(context: RepoContext, finding: Finding, base: str, deadline: Deadline) -> Iterator[StudiedTest]:
    """Experiment on the finding's test, and give a verifier for the command under which it failed."""
    config, test, root = context.config, finding.work.flaky_test, context.repository.root
    suite = checks_entry(finding.problem, config) or suite_command(finding.problem, config, root)
    if suite is None:
        yield StudiedTest(Diagnosis(test, "cannot-run", "It was not run here: set `test` in the config."))
        return
    with CheckoutFactory.for_lanes(context.repository, config.but(test=suite), deadline).sharing_set_up() as checkouts:
        seconds = deadline.remaining * (_SHARE_FOR_EXPERIMENTS if config.has_fixer else 1)
        try:
            found = diagnose(replace(checkouts, deadline=Deadline(seconds)), base, suite, test)
        except SetupError as error:
            found = Diagnosis(test, "cannot-run", error.message)
        found = _compared_with_ci(found, finding)
        # A verify job may not meet a rare failure that the work job met. The patch is then unverified, and not refused.
        command = suite if found.result == "never-fails" else found.likeliest_command
        target = VerifyTarget(command=command, tests=(test,), is_flaky=True)
        yield StudiedTest(found, Verifier(checkouts, base, target) if target.command else None)


def _compared_with_ci(found: Diagnosis, finding: Finding) -> Diagnosis:
    """Give no fixer a failure that is not CI's, and do not call its cause proven."""
    failures = finding.problem.failures if finding.problem else ()
    if not (failures and found.last_failure):
        return found
    match = CiFailure(failures).match(found.last_failure, [found.test])
    if match.result != "differs":
        return found
    summary = one_line(f"{found.summary} {match.detail}", LONGEST_SUMMARY)
    cause = found.cause and found.cause.but(summary=summary, proven=False)
    return replace(found, summary=summary, cause=cause, likeliest_command=None)


def _for_fixers(found: Diagnosis) -> LaneReproduction:
    run = found.last_failure
    excerpt, output = (run.reading.excerpt, run.output) if run else ("", "")
    return LaneReproduction("fails", found.summary, found.likeliest_command, excerpt, output)
