"""Find the commit that broke a check, between the last green and the first red."""

from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.checkout import Checkout, CheckoutFactory, SetupError
from lanes.core.context import RepoContext
from state.markup import count, one_line
from state.models.finding import Problem
from state.models.receipt import VerifyTarget
from state.models.work import Culprit


def find_culprit(
    site: RepoContext, bench: CheckoutFactory, problem: Problem, target: VerifyTarget
) -> tuple[Culprit | None, str]:
    """The culprit, or else a sentence on how far the search got."""
    steps, good, bad = site.config.bisect_steps, problem.last_green, problem.first_red
    if not (steps and good and bad and target.command) or good == bad:
        return None, ""
    try:
        suspects = _between(site, good, bad, most=2**steps)
    except OutOfTimeError:
        raise
    except DawnpatrolError as error:
        return None, f"Not bisected: {error}"
    if suspects is None:
        return None, f"Not bisected: the last green commit is not among the {2**steps} before the first red one."

    with bench.checkout(bad) as checkout:
        low, high = 0, len(suspects) - 1
        while low < high:
            middle = (low + high) // 2
            fails = _fails_at(checkout, suspects[middle], target)
            if fails is None:
                span = f"{count(high - low + 1, 'commit')} from {suspects[low][:7]} to {suspects[high][:7]}"
                return None, f"One of {span}; not all could be tested."
            low, high = (low, middle) if fails else (middle + 1, high)
        # CI's word for the two ends is not enough: a new dependency release breaks old commits too.
        if low == 0 and _fails_at(checkout, good, target) is not False:
            return None, "No commit is to blame: the last green one does not pass here either."
        if low == len(suspects) - 1 and not _fails_at(checkout, bad, target):
            return None, "No commit is to blame: the first red one does not fail here."
    subject = site.repository.git.run("log", "-1", "--format=%s", suspects[low]).stdout.decode(errors="replace")
    return Culprit(commit=suspects[low], subject=one_line(subject, 120)), ""


def _between(site: RepoContext, good: str, bad: str, most: int) -> list[str] | None:
    """The default branch's own commits after `good` up to `bad`, oldest first."""
    for depth in (0, min(32, most + 1), most + 1):
        if site.hosting and depth:
            site.hosting.remote.deepen(bad, depth)
        line = (site.repository.git.ask("rev-list", "--first-parent", f"--max-count={most + 1}", bad) or "").split()
        if good in line:
            return line[: line.index(good)][::-1]
    return None


def _fails_at(checkout: Checkout, commit: str, target: VerifyTarget) -> bool | None:
    """None where that commit cannot say."""
    assert target.command is not None
    checkout.switch(commit)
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
    return (
        None
        if any(failure.test or failure.runner for failure in result.reading.failures) and result.code == 2
        else False
    )
