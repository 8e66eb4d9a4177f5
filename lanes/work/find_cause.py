"""Find what broke a check: a commit, or else a dependency's release."""

from contextlib import suppress
from dataclasses import replace

from gateways.errors import DawnpatrolError
from lanes.core.context import RepoContext
from lanes.core.step_results import Bisection
from lanes.drift.find_drift import find_drift, held_still
from lanes.drift.wording import dependency_cause, not_known
from lanes.verifier import Verifier
from lanes.work.find_culprit import find_culprit
from state.models.finding import Problem
from state.models.receipt import VerifyTarget
from state.root_cause import no_commit_changed


def find_cause(context: RepoContext, verifier: Verifier, problem: Problem, target: VerifyTarget) -> Bisection:
    """Bisect the commits. If that is in doubt, try the green versions, and bisect the commits again with those."""
    is_same_commit = no_commit_changed(problem)
    bisection = find_culprit(context, verifier, problem, target)
    has_set_up = target.job is not None or context.config.setup is not None
    if not (context.config.bisect_steps and has_set_up and (is_same_commit or bisection.may_be_drift)):
        return bisection
    if is_same_commit and context.hosting and problem.last_green and problem.last_green != verifier.base:
        # Bisecting has fetched no history, and the search must see what later commits asked for.
        with suppress(DawnpatrolError):
            context.hosting.remote.deepen(problem.last_green, 1)
    drift = find_drift(verifier, problem, target)
    if cause := dependency_cause(drift, problem):
        return Bisection(cause=cause)
    if drift.clears_commits:
        return Bisection(detail=not_known(drift))
    if drift.moves and not is_same_commit:
        held = find_culprit(context, verifier, problem, target, lambda each: held_still(each, drift, problem, target))
        bisection = held if held.culprit else bisection
    if bisection.culprit:
        return bisection
    return replace(bisection, detail=f"{bisection.detail} {not_known(drift)}".strip())
