"""The test runners whose tests can be selected and told apart.

Each is reached through the environment, not the command line, so it makes no difference what starts it.
"""

from lanes.bench.runners.cargo import Cargo
from lanes.bench.runners.go import Go
from lanes.bench.runners.jest import Jest
from lanes.bench.runners.protocol import Runner
from lanes.bench.runners.pytest import Pytest
from lanes.bench.runners.vitest import Vitest

RUNNERS: dict[str, Runner] = {runner.name: runner for runner in (Pytest(), Jest(), Vitest(), Go(), Cargo())}
