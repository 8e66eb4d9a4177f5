import sys
from collections import Counter

import click

from dawnpatrol.commands.helpers.options import common_options
from dawnpatrol.doctor import CHECKS, SECONDS_FOR_EACH, run_check
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult
from dawnpatrol.views import output
from gateways.clock import Deadline
from gateways.errors import UsageError
from state.markup import count, one_line

_LABELS = {"ok": "ok", "problem": "problem", "unknown": "could not check"}
_LONGEST_LINE = 4000


@click.command()
@common_options
@click.option("--run-tests", is_flag=True, help="Also run `setup` and the test command, in a throw-away checkout.")
def doctor(repo: str | None, local: bool, as_json: bool, run_tests: bool) -> None:
    """Check the set-up, and say how to fix it. It changes nothing.

    Exits 0 if it finds no problem, 1 if it does, and 2 if the config is wrong.

    \b
    Examples:
      dawnpatrol doctor
      dawnpatrol doctor --run-tests
    """
    context = DoctorContext(Deadline(SECONDS_FOR_EACH), repo, local=local, run_tests=run_tests)
    results: dict[str, CheckResult] = {}
    for name in CHECKS:
        results[name] = run_check(name, context)
        if not as_json:
            _print(name, results[name])
    counts = Counter(result.status for result in results.values())
    checks = [{"name": name, "status": r.status, "detail": r.detail, "remedy": r.remedy} for name, r in results.items()]
    summary = f"\n{count(counts['problem'], 'problem')}, {counts['ok']} ok, {counts['unknown']} not checked."
    output.print_result({"checks": checks}, summary, as_json=as_json)
    sys.exit(UsageError.exit_code if context.config.or_none() is None else 1 if counts["problem"] else 0)


def _print(name: str, result: CheckResult) -> None:
    lead = f"{_LABELS[result.status]:<{len(_LABELS['unknown'])}}  {name:<{max(map(len, CHECKS))}}  "
    output.say(lead + one_line(result.detail, _LONGEST_LINE))
    if result.remedy:
        output.say(" " * len(lead) + one_line(result.remedy, _LONGEST_LINE))
