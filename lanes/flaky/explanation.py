"""What an experiment that succeeds returns."""

from typing import NamedTuple

from lanes.flaky.conditions import Conditions
from state.models.cause import RootCause


class Explanation(NamedTuple):
    cause: RootCause
    failing: Conditions
    fails_every_time: bool = True
    is_last_resort: bool = False
    """CI seldom fails in this way, so the experiments go on, and any other explanation wins."""
