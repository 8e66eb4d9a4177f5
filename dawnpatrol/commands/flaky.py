import sys

import click

from dawnpatrol.commands.helpers.job_options import commit_named
from dawnpatrol.commands.helpers.options import DurationType, common_options, open_workspace, repository_here
from dawnpatrol.views import flaky_view, output
from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import UsageError
from lanes.checkout import CheckoutFactory
from lanes.flaky.conditions import guess_test_command
from lanes.flaky.diagnose import RUNS_ALONE, Diagnosis, diagnose
from routines.patrol.starting_state import load_starting_state
from state.config.project import CONFIG_PATH, load_config

_LONGEST_ID = 1000
_EXIT_CODES = {"missing": 2, "cannot-run": 1}


@click.command()
@click.argument("test", required=False)
@click.option("--command", metavar="CMD", help="What runs all the tests. Default: `test` in the config, or a guess.")
@click.option("--base", default="HEAD", show_default=True, metavar="REV", help="The commit to experiment on.")
@click.option(
    "--runs", type=click.IntRange(2, 10_000), default=RUNS_ALONE, show_default=True, help="The most seeds to try alone."
)
@click.option("--max-duration", type=DurationType(), default="10m", show_default=True, help="Stop after this long.")
@common_options
def flaky(
    test: str | None,
    command: str | None,
    base: str,
    runs: int,
    max_duration: float,
    repo: str | None,
    local: bool,
    as_json: bool,
) -> None:
    """List the flaky tests, or find out why one fails.

    With TEST, it runs that test alone, after other tests, under other seeds, in other time zones and under CPU load,
    in a checkout of its own. It prints a command that fails every time, if it finds one.

    \b
    Examples:
      dawnpatrol flaky
      dawnpatrol flaky tests/test_cart.py::test_total
      dawnpatrol flaky TestTotal --command "go test ./cart" --max-duration 2m
    """
    if test is None:
        workspace = open_workspace(repo, local=local, clone_needed=False)
        flaky_view.print_list(load_starting_state(workspace).stored.state.ledger, as_json=as_json)
        return
    found = _experiment(test.strip(), (command or "").strip(), base, runs, Deadline(max_duration))
    flaky_view.print_diagnosis(found, as_json=as_json)
    if found.result == "missing":
        output.say_error(f"There is no such test in {base}. Give its id as the runner prints it, and commit it first.")
    sys.exit(_EXIT_CODES.get(found.result, 0))


def _experiment(test: str, command: str, base: str, runs: int, deadline: Deadline) -> Diagnosis:
    if not test or test.startswith(("-", "@")) or len(test) > _LONGEST_ID:
        remedy = f"Give the id as the runner prints it, in at most {_LONGEST_ID:,} characters."
        raise UsageError(f"{test[:80]!r} is not a test's id", remedy)
    repository = repository_here()
    commit, config = commit_named(repository, base), load_config(repository.root)
    if not (suite := command or config.test or guess_test_command(repository.root, test)):
        raise UsageError("There is no test command", f"Give --command, or set `test` in {CONFIG_PATH}.")
    if why := sandbox.why_unavailable():
        output.say_warning(f"The tests run unconfined, with your rights. {why}")
    checkouts = CheckoutFactory(repository.until(deadline), config.but(test=suite), deadline, confined=not why)
    return diagnose(checkouts, commit, suite, test, runs)
