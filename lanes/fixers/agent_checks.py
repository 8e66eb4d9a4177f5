"""Run the check on an agent's edits while it works, in a checkout of its own that has no key."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from gateways import check_server, process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.secrets import redact
from lanes.agents import CheckTool
from lanes.checkout import Checkout, SuiteResult
from lanes.fixers.task import FixTask
from lanes.verifier.inspection import forbidden, read_patch
from lanes.verifier.results import is_green
from lanes.verifier.target_passes import objection_to
from state.markup import count
from triage.readers.text import clip_middle

log = logging.getLogger(__name__)

_MOST_CHARACTERS = 12_000


def checks_allowed(task: FixTask) -> int:
    return task.context.config.max_checks_per_attempt if task.target.command else 0


@contextmanager
def check_tool(task: FixTask, edited: Checkout, seconds: float) -> Iterator[CheckTool | None]:
    """Offer the tool to the agent that this thread starts next. Its runs end when the agent's time does."""
    if checks_allowed(task):
        with check_server.serving(_Checks(task, edited, Deadline(seconds)).answer) as program:
            yield CheckTool(program)
    else:
        yield None


class _Checks:
    def __init__(self, task: FixTask, edited: Checkout, deadline: Deadline) -> None:
        self._task, self._edited, self._left = task, edited, checks_allowed(task)
        self._checkouts = replace(task.verifier.checkouts, deadline=deadline)
        self._before = task.verifier.reproduce() if task.order.finding.problem else None
        self._agents_thread = threading.get_ident()

    def answer(self) -> tuple[bool, str]:
        """Return whether the check passed, and what to tell the agent."""
        if not self._left:
            return False, "The check was not run: no runs are left. Finish your edits without it."
        self._left -= 1
        log.info("Finding %s: running the check for the agent", self._task.order.finding.id)
        try:
            passed, text = self._check()
        except (DawnpatrolError, OSError) as error:
            passed, text = False, f"The check could not be run. {error}"
        return passed, f"{clip_middle(redact(text), _MOST_CHARACTERS).rstrip()}\n\n{count(self._left, 'run')} left."

    def _check(self) -> tuple[bool, str]:
        task, base = self._task, self._task.verifier.base
        assert task.target.command is not None
        # We read its files with our rights. Left running, it could swap one for a link to a file that it cannot see.
        with process.paused(self._agents_thread):
            patch = self._edited.tree.changes()
        git = self._checkouts.repository.git
        if patch and (refusals := forbidden(read_patch(git, base, patch), task.context.config)):
            reasons = (refusal.detail for refusal in refusals)
            return False, "\n".join(["The check was not run, since this patch would be refused.", *reasons])
        before, tests = self._before, task.target.tests
        only = () if before and before.needs_suite else tests
        with self._checkouts.checkout(base) as checkout:
            checkout.tree.apply(patch)
            checkout.set_up()
            run = checkout.run_tests(task.target.command, only, hash_seed=task.target.hash_seed)
            # The exit code alone would call a skipped test passed, and blame the edits for another finding's test.
            objection = before and objection_to(run, tests, before, checkout.tree.absent_submodules())
        passed = not objection if before else is_green(run)
        ending = _ending(run, objection.check.detail if objection else "", passed=passed)
        return passed, f"{ending}\n$ {run.command}\n{run.output}"


def _ending(run: SuiteResult, objection: str, *, passed: bool) -> str:
    if run.timed_out:
        return "The check did not finish in time."
    if passed and run.code:
        return f"The check passed: the failing tests now pass. The command exits with {run.code} for another reason."
    return "The check passed." if passed else f"The check failed, with exit code {run.code}. {objection}".strip()
