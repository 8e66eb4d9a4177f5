"""Find the commit that broke a check, between the last green and the first red."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.checkout import Checkout, SetupError, SuiteResult
from lanes.core.context import RepoContext
from lanes.core.step_results import Bisection
from lanes.drift.moves import NotKnownError
from lanes.verifier import Verifier
from state.markup import count, one_line
from state.models.finding import Problem
from state.models.receipt import VerifyTarget
from state.models.work import Culprit

Hold = Callable[[Checkout], AbstractContextManager[object]]
"""Keeps a checkout's packages at chosen versions while its check runs."""

_SHARE_OF_TIME_LEFT = 1 / 3


def find_culprit(
    context: RepoContext, verifier: Verifier, problem: Problem, target: VerifyTarget, hold: Hold = nullcontext
) -> Bisection:
    """Bisect within a share of the lane's time, so that the fixers have the rest."""
    try:
        return _bisect(context, verifier, problem, target, hold)
    except OutOfTimeError:
        return Bisection(detail="Not known: bisecting ran out of time.")


def _bisect(context: RepoContext, verifier: Verifier, problem: Problem, target: VerifyTarget, hold: Hold) -> Bisection:
    deadline = Deadline(verifier.checkouts.deadline.remaining * _SHARE_OF_TIME_LEFT)
    steps, good, bad = context.config.bisect_steps, problem.last_green, problem.first_red
    if not (steps and good and bad and target.command) or good == bad:
        return Bisection()
    try:
        suspects = _between(context, good, bad, most=2**steps)
    except OutOfTimeError:
        raise
    except DawnpatrolError as error:
        return Bisection(detail=f"Not bisected: {error}")
    if suspects is None:
        why = f"the last green commit is not among the {2**steps} before the first red one"
        return Bisection(detail=f"Not bisected: {why}.")

    with replace(verifier.checkouts, deadline=deadline).checkout(bad) as checkout:
        runs: dict[str, SuiteResult | None] = {}

        def fails_at(commit: str) -> bool | None:
            """Return None if the target cannot be tested at this commit."""
            run = runs[commit] = run_at(checkout, commit, target, hold)
            return fails_in(run, target.tests) if run else None

        low, high = 0, len(suspects) - 1
        while low < high:
            middle = (low + high) // 2
            fails = fails_at(suspects[middle])
            if fails is None:
                span = f"{count(high - low + 1, 'commit')} from {suspects[low][:7]} to {suspects[high][:7]}"
                return Bisection(detail=f"One of {span}; not all could be tested.", may_be_drift=True)
            low, high = (low, middle) if fails else (middle + 1, high)
        # Test the two ends here as well: a new dependency release breaks old commits too.
        if low == 0 and fails_at(good) is not False:
            detail = "No commit is to blame: the last green one does not pass here either."
            return Bisection(detail=detail, may_be_drift=True)
        if low == len(suspects) - 1 and not fails_at(bad):
            return Bisection(detail="No commit is to blame: the first red one does not fail here.")
        in_ci, run = verifier.ci_failure(checkout), runs[suspects[low]]
        differs = bool(run and in_ci.failures and in_ci.match(run, target.tests).result == "differs")
    subject = context.repository.git.run("log", "-1", "--format=%s", suspects[low]).stdout.decode(errors="replace")
    return Bisection(Culprit(commit=suspects[low], subject=one_line(subject, 120)), may_be_drift=differs)


def _between(context: RepoContext, good: str, bad: str, most: int) -> list[str] | None:
    """List the default branch's own commits after `good` up to `bad`, oldest first."""
    for depth in (0, min(32, most + 1), most + 1):
        if context.hosting and depth:
            context.hosting.remote.deepen(bad, depth)
        chain = (context.repository.git.ask("rev-list", "--first-parent", f"--max-count={most + 1}", bad) or "").split()
        if good in chain:
            return chain[: chain.index(good)][::-1]
    return None


def run_at(checkout: Checkout, commit: str, target: VerifyTarget, hold: Hold = nullcontext) -> SuiteResult | None:
    """Run the target at a commit. Return None if it does not start or finish there."""
    assert target.command is not None
    checkout.tree.switch(commit)
    try:
        checkout.set_up()
        with hold(checkout):
            result = checkout.run_tests(target.command, target.tests, hash_seed=target.hash_seed)
    except (SetupError, NotKnownError):
        return None
    return result if result.started and not result.timed_out else None


def fails_in(result: SuiteResult, tests: tuple[str, ...]) -> bool | None:
    """Tell whether any of the tests fails, or with none the command. Return None if the run does not show that."""
    outcomes = {result.outcome_of(test) for test in tests}
    if "failed" in outcomes or "passed" in outcomes:
        return "failed" in outcomes
    if not tests:
        return result.code != 0
    # A test that does not exist yet is not failing. One whose suite is broken for another reason says nothing.
    is_broken = result.code == 2 and any(failure.test or failure.runner for failure in result.reading.failures)
    return None if is_broken else False
