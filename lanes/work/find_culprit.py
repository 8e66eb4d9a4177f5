"""Find the commit that broke a check, between the last green and the first red."""

from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.checkout import Checkout, CheckoutFactory, SetupError
from lanes.core.context import RepoContext
from lanes.core.step_results import Bisection
from state.markup import count, one_line
from state.models.finding import Problem
from state.models.receipt import VerifyTarget
from state.models.work import Culprit

_SHARE_OF_TIME_LEFT = 1 / 3


def find_culprit(context: RepoContext, checkouts: CheckoutFactory, problem: Problem, target: VerifyTarget) -> Bisection:
    """Bisect within a share of the lane's time, so that the fixers have the rest."""
    deadline = Deadline(checkouts.deadline.remaining * _SHARE_OF_TIME_LEFT)
    try:
        return _bisect(context, replace(checkouts, deadline=deadline), problem, target)
    except OutOfTimeError:
        return Bisection(detail="Not known: bisecting ran out of time.")


def _bisect(context: RepoContext, checkouts: CheckoutFactory, problem: Problem, target: VerifyTarget) -> Bisection:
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

    with checkouts.checkout(bad) as checkout:
        low, high = 0, len(suspects) - 1
        while low < high:
            middle = (low + high) // 2
            fails = _fails_at(checkout, suspects[middle], target)
            if fails is None:
                span = f"{count(high - low + 1, 'commit')} from {suspects[low][:7]} to {suspects[high][:7]}"
                return Bisection(detail=f"One of {span}; not all could be tested.")
            low, high = (low, middle) if fails else (middle + 1, high)
        # Test the two ends here as well: a new dependency release breaks old commits too.
        if low == 0 and _fails_at(checkout, good, target) is not False:
            return Bisection(detail="No commit is to blame: the last green one does not pass here either.")
        if low == len(suspects) - 1 and not _fails_at(checkout, bad, target):
            return Bisection(detail="No commit is to blame: the first red one does not fail here.")
    subject = context.repository.git.run("log", "-1", "--format=%s", suspects[low]).stdout.decode(errors="replace")
    return Bisection(Culprit(commit=suspects[low], subject=one_line(subject, 120)))


def _between(context: RepoContext, good: str, bad: str, most: int) -> list[str] | None:
    """List the default branch's own commits after `good` up to `bad`, oldest first."""
    for depth in (0, min(32, most + 1), most + 1):
        if context.hosting and depth:
            context.hosting.remote.deepen(bad, depth)
        chain = (context.repository.git.ask("rev-list", "--first-parent", f"--max-count={most + 1}", bad) or "").split()
        if good in chain:
            return chain[: chain.index(good)][::-1]
    return None


def _fails_at(checkout: Checkout, commit: str, target: VerifyTarget) -> bool | None:
    """Run the target at a commit. Return None if it cannot be tested there."""
    assert target.command is not None
    checkout.tree.switch(commit)
    try:
        checkout.set_up()
    except SetupError:
        return None
    result = checkout.run_tests(target.command, target.tests)
    if result.timed_out or not result.started:
        return None
    outcomes = {result.outcome_of(test) for test in target.tests}
    if "failed" in outcomes or "passed" in outcomes:
        return "failed" in outcomes
    if not target.tests:
        return result.code != 0
    # A test that does not exist yet is not failing. One whose suite is broken for another reason says nothing.
    is_broken = result.code == 2 and any(failure.test or failure.runner for failure in result.reading.failures)
    return None if is_broken else False
