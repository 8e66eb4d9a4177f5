"""The test runners whose tests can be selected and told apart.

Each is reached through the environment, not the command line, so it makes no difference what starts it.
"""

from lanes.checkout.runners.cargo import Cargo
from lanes.checkout.runners.go import Go
from lanes.checkout.runners.javascript import Jest, Vitest
from lanes.checkout.runners.protocol import Runner
from lanes.checkout.runners.pytest import Pytest

RUNNERS: dict[str, Runner] = {runner.name: runner for runner in (Pytest(), Jest(), Vitest(), Go(), Cargo())}
