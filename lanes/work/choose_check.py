"""Try the checks that might show a finding's failure, and keep the first that does."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from gateways.clock import Deadline
from lanes.checkout import CheckoutFactory
from lanes.core.context import RepoContext
from lanes.core.step_results import LaneReproduction
from lanes.replay.checkout import ReplayFactory
from lanes.replay.failed_job import failed_job
from lanes.replay.replay import CannotReplayError, Replay, runnable_here
from lanes.verifier import Verifier
from lanes.work.check_command import checks_entry, suite_command
from lanes.work.reproduce import may_replay, reproduce
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget

_LONGEST_REASON = 400


@dataclass(frozen=True)
class ChosenCheck:
    target: VerifyTarget
    verifier: Verifier
    reproduction: LaneReproduction


_Tried = TypeVar("_Tried", bound=ChosenCheck)


def choose_check(
    context: RepoContext, finding: Finding, target: VerifyTarget, base: str, deadline: Deadline
) -> AbstractContextManager[ChosenCheck]:
    """Choose by whether a check fails on the base as CI did."""

    def on_the_base(checkouts: CheckoutFactory, candidate: VerifyTarget) -> ChosenCheck:
        verifier = Verifier(checkouts, base, candidate)
        return ChosenCheck(candidate, verifier, reproduce(context.config, finding, candidate, verifier))

    return choose_check_by(on_the_base, context, finding, target, base, deadline)


@contextmanager
def choose_check_by(
    try_check: Callable[[CheckoutFactory, VerifyTarget], _Tried],
    context: RepoContext,
    finding: Finding,
    target: VerifyTarget,
    base: str,
    deadline: Deadline,
) -> Iterator[_Tried]:
    """Try a matching `checks` entry, the failed job's own steps, and then the test command."""
    factory = CheckoutFactory.for_lanes(context.repository, context.config, deadline)
    tried: list[_Tried] = []

    def shows_it(checkouts: CheckoutFactory, candidate: VerifyTarget) -> bool:
        tried.append(try_check(checkouts, candidate))
        return tried[-1].reproduction.reproduced in ("fails", "sometimes")

    with ExitStack() as cleanup:
        plain = cleanup.enter_context(factory.sharing_set_up())
        entry = checks_entry(finding.problem, context.config)
        is_found, replay = bool(entry) and shows_it(plain, target.but(command=entry)), None
        if not is_found and isinstance(replay := _replay_or_why_not(context, finding, base, deadline), Replay):
            is_found = shows_it(cleanup.enter_context(ReplayFactory.open(plain, replay)), replay.as_target(target))
        command = suite_command(finding.problem, context.config, context.repository.root)
        if not is_found and (not tried or command not in (None, entry)):
            is_found = shows_it(plain, target.but(command=command))
        yield tried[-1] if is_found else _most_telling(tried, replay if isinstance(replay, str) else "")


def _replay_or_why_not(context: RepoContext, finding: Finding, base: str, deadline: Deadline) -> Replay | str:
    if not (finding.problem and may_replay(finding, context.config)):
        return ""
    failed = failed_job(context, finding.problem, base)
    try:
        return runnable_here(failed.replays, deadline) if failed.replays else failed.why_not
    except CannotReplayError as error:
        return error.message


def _most_telling(tried: list[_Tried], why_no_replay: str) -> _Tried:
    """Pick the first that could run, and lead its result with what kept the job from running."""
    chosen = next((each for each in tried if each.reproduction.reproduced != "cannot-run"), tried[0])
    stopped = (each.reproduction.detail for each in tried[: tried.index(chosen)] if each.target.job)
    if not (reason := one_line(why_no_replay or next(stopped, ""), _LONGEST_REASON)):
        return chosen
    return replace(chosen, reproduction=replace(chosen.reproduction, detail=f"{reason} {chosen.reproduction.detail}"))
