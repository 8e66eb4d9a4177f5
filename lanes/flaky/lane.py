"""A flaky test's lane: experiment, and give the fixers the command under which it fails."""

import time
from contextlib import AbstractContextManager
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
from lanes.replay.checkout import ReplayFactory
from lanes.verifier import Verifier
from lanes.verifier.same_failure import CiFailure
from lanes.work.choose_check import ChosenCheck, choose_check_by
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
class StudiedTest(ChosenCheck):
    """A check under which the experiments were made. Its target is the command under which the test failed."""

    diagnosis: Diagnosis

    @property
    def can_judge_a_patch(self) -> bool:
        """False if the test cannot be run here, always fails, or fails otherwise than in CI."""
        return self.target.command is not None


def work_flaky_lane(
    context: RepoContext, order: LaneOrder, base: str, budget: SharedBudget, deadline: Deadline
) -> LaneResult:
    """Diagnose the test, and try the fixers. An error keeps the diagnosis, and what was paid."""
    began, finding, progress = time.monotonic(), order.finding, LaneProgress()
    reproduction = LaneReproduction("cannot-run", "The experiments could not be made.")
    cause, was_replayed = None, False
    try:
        with study_flaky_test(context, finding, base, deadline) as studied:
            found, reproduction = studied.diagnosis, studied.reproduction
            cause, was_replayed = found.cause, studied.target.job is not None
            if studied.can_judge_a_patch and found.result == "flaky" and context.config.has_fixer:
                lane, shown = finding.lane, _for_fixers(found)
                draft = lane_patch(context, lane.head) if lane and lane.has_patch and lane.head else b""
                task = FixTask(context, studied.verifier, budget, order, studied.target, shown, None, draft, progress)
                try_fixers(replace(task, cause=cause))
    except OutOfTimeError:
        progress.status = replace(progress.status, stop="done", note=OUT_OF_TIME)
    except (DawnpatrolError, OSError) as error:
        progress.status = LaneStatus(error=quoting(f"Finding {finding.id}", str(error)))
    result = lane_result(base, reproduction, Bisection(), progress.tried, progress.status)
    return result.but(cause=cause, was_replayed=was_replayed, seconds=round(time.monotonic() - began, 1))


def study_flaky_test(
    context: RepoContext, finding: Finding, base: str, deadline: Deadline
) -> AbstractContextManager[StudiedTest]:
    """Experiment on the finding's test under each check that any lane would try, until it is seen to be flaky."""
    test = finding.work.flaky_test
    for_experiments = Deadline(deadline.remaining * (_SHARE_FOR_EXPERIMENTS if context.config.has_fixer else 1))

    def study(checkouts: CheckoutFactory, check: VerifyTarget) -> StudiedTest:
        checkouts = _with_suite(checkouts, check.command)
        found = _diagnosed(replace(checkouts, deadline=for_experiments), base, check.command, test)
        found = _compared_with_ci(found, finding)
        # A verify job may not meet a rare failure that the work job met. The patch is then unverified, and not refused.
        target = check.but(command=check.command if found.result == "never-fails" else found.likeliest_command)
        return StudiedTest(target, Verifier(checkouts, base, target), _for_the_record(found), found)

    wanted = VerifyTarget(command=None, tests=(test,), is_flaky=True)
    return choose_check_by(study, context, finding, wanted, base, deadline)


def _with_suite(checkouts: CheckoutFactory, suite: str | None) -> CheckoutFactory:
    if isinstance(checkouts, ReplayFactory):
        return checkouts.for_any_test_command()
    return replace(checkouts, config=checkouts.config.but(test=suite))


def _diagnosed(checkouts: CheckoutFactory, base: str, suite: str | None, test: str) -> Diagnosis:
    if suite is None:
        return Diagnosis(test, "cannot-run", "It was not run here: set `test` in the config.")
    try:
        return diagnose(checkouts, base, suite, test)
    except SetupError as error:
        return Diagnosis(test, "cannot-run", error.message)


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


def _for_the_record(found: Diagnosis) -> LaneReproduction:
    command = found.command if found.result == "flaky" and len(found.command or "") <= LONGEST_COMMAND else None
    return LaneReproduction(_REPRODUCED[found.result], one_line(found.summary, LONGEST_SUMMARY), command)
