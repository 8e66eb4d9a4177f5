"""Look for a drift within a share of a lane's time, and hold the packages still for a bisection of commits."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from lanes.checkout import Checkout, CheckoutFactory
from lanes.drift.moves import GreenVersions, NotKnownError, Release
from lanes.drift.npm_packages import uses_npm
from lanes.drift.prove import NO_PACKAGES, Drift, prove
from lanes.drift.python_packages import uses_python
from lanes.drift.trials import InstalledPackages, Trials, green_versions
from lanes.verifier import Verifier
from state.markup import count, one_line
from state.models.finding import Problem
from state.models.receipt import VerifyTarget

log = logging.getLogger(__name__)

_SHARE_OF_TIME_LEFT = 1 / 2


def find_drift(verifier: Verifier, problem: Problem, target: VerifyTarget) -> Drift:
    """Search on the verifier's base. Whatever stops the search becomes its `why_not`."""
    checkouts = replace(
        verifier.checkouts, deadline=Deadline(verifier.checkouts.deadline.remaining * _SHARE_OF_TIME_LEFT)
    )
    named = [(each.registry, each.name, each.before) for each in problem.changes if each.before]
    green = GreenVersions([each for each in named if each[0] in ("pypi", "npm")], problem.last_green_at)
    drift, trials = Drift(), None
    try:
        if not _may_have_packages(checkouts, verifier.base):
            raise NotKnownError(NO_PACKAGES)
        # Also if one commit was green and then red, since the base may be a later one.
        if problem.last_green and problem.last_green != verifier.base:
            green = replace(green, only=_not_set_by_commits(checkouts, problem.last_green, verifier.base, target))
        with checkouts.checkout(verifier.base) as checkout:
            checkout.set_up()
            trials = Trials(
                checkout, target, verifier.ci_failure(checkout), needs_suite=verifier.reproduce().needs_suite
            )
            prove(trials, green, drift)
    except OutOfTimeError:
        drift.why_not = "the search ran out of time"
    except DawnpatrolError as error:
        drift.why_not = one_line(error.message, 250)
    log.info("The search for a drift made %s", count(trials.packages.installs if trials else 0, "install"))
    return drift


@contextmanager
def held_still(checkout: Checkout, drift: Drift, problem: Problem, target: VerifyTarget) -> Iterator[None]:
    """Put back the green version of each package that moved, unless this commit asks for another than the base."""
    named = [(move.registry, move.name, move.before) for move in drift.moves]
    only = {(move.registry, move.name, move.after) for move in drift.moves}
    packages = InstalledPackages(checkout, target)
    packages.put(green_versions(packages.moves(GreenVersions(named, problem.last_green_at, only=only))))
    yield
    # The next commit's set-up builds on this one.
    packages.put({})


def _may_have_packages(checkouts: CheckoutFactory, base: str) -> bool:
    """Look before any other commit is set up, or the check is run."""
    with checkouts.checkout(base) as checkout:
        if uses_npm(checkout) or uses_python(checkout):
            return True
        checkout.set_up()
        return uses_python(checkout)


def _not_set_by_commits(checkouts: CheckoutFactory, good: str, base: str, target: VerifyTarget) -> set[Release]:
    """List what the last green commit installs today. Any other version is a later commit's doing."""
    with checkouts.checkout(good) as checkout:
        checkout.set_up()
        releases = InstalledPackages(checkout, target).releases
    # The base's workflow and config set up every commit, so a version that they now name is installed there too.
    diff = checkouts.repository.git.run("diff-tree", "-r", "--patch", "--unified=0", good, base, "--", ".github")
    added = [line for line in diff.stdout.decode(errors="replace").splitlines() if line.startswith("+")]
    return {each for each in releases if not any(_asks_for_a_version(line, each[1]) for line in added)}


def _asks_for_a_version(line: str, name: str) -> bool:
    return bool(re.search(rf"(?i)(?<![\w-]){re.sub('[-_.]', '[-_.]', name)}(?:\[[^]]*\])? *(?:[=~>]=|>|@)", line))
