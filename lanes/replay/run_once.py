"""Replay a job once, for a person."""

import logging
import tempfile
from dataclasses import dataclass
from typing import Literal

from lanes.checkout import CheckoutFactory
from lanes.replay.checkout import ReplayCheckout, ReplayFactory
from lanes.replay.replay import Replay
from lanes.replay.set_up import StepError, step_output
from state.markup import one_line

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Replayed:
    result: Literal["passed", "failed", "timed-out"]
    step: str
    """The step that it ended with."""
    code: int
    output: str


def run_once(plain: CheckoutFactory, replay: Replay, commit: str) -> Replayed:
    with ReplayFactory.open(plain, replay, saves_set_up=False) as checkouts, checkouts.checkout(commit) as checkout:
        assert isinstance(checkout, ReplayCheckout)
        try:
            checkout.set_up()
        except StepError as error:
            return Replayed("failed", error.step, error.code, error.output)
        log.info("Replaying: %s", one_line(replay.step_name))
        with tempfile.TemporaryFile() as output:
            done = checkout.run_check(output)
            text = step_output(output)
    result: Literal["passed", "failed"] = "failed" if done.code else "passed"
    return Replayed("timed-out" if done.timed_out else result, replay.step_name, done.code, text)
