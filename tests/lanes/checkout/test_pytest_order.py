"""Running pytest's tests in an order of our choosing."""

import pytest

from lanes.flaky.conditions import CommandWriter, Conditions
from tests.lanes.flaky.cart import COMMAND, FILES, POLLUTER, VICTIM


@pytest.mark.slow
def test_a_project_that_spreads_its_tests_gets_a_command_that_does_not(checkouts_for):
    checkouts = checkouts_for(FILES | {"pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 1\n"})
    with checkouts.checkout("HEAD") as checkout:
        writer = CommandWriter("pytest", COMMAND, (VICTIM,), checkout.run_tests(COMMAND, [VICTIM]).pytest)
        run = checkout.run_pytest_in_order(writer.suite_in_one_order, [POLLUTER, VICTIM])
    assert (run.pytest.order, run.outcomes[VICTIM]) == ((POLLUTER, VICTIM), "failed")
    assert writer.under(Conditions()).endswith(f" -n 0 {VICTIM}")
