"""The bench: throw-away checkouts in which a project's own code runs, confined where that is possible."""

from lanes.bench.checkout import Checkout
from lanes.bench.errors import PatchError, SetupError
from lanes.bench.results import Outcome, Ran, SuiteResult
from lanes.bench.workbench import Workbench

__all__ = ["Checkout", "Outcome", "PatchError", "Ran", "SetupError", "SuiteResult", "Workbench"]
