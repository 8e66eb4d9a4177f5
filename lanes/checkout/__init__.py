"""Throw-away checkouts in which a project's own code runs, confined where that is possible."""

from lanes.checkout.checkout import Checkout, SetupError
from lanes.checkout.factory import CheckoutFactory
from lanes.checkout.results import CommandResult, SuiteResult, TestOutcome
from lanes.checkout.work_tree import PatchError

__all__ = ["Checkout", "CheckoutFactory", "CommandResult", "PatchError", "SetupError", "SuiteResult", "TestOutcome"]
