"""`dawnpatrol doctor`"""

import sys
from collections import Counter
from dataclasses import asdict

import click

from dawnpatrol.commands.helpers.options import json_option, local_option, repo_option
from dawnpatrol.doctor import CHECKS, Checkup
from dawnpatrol.doctor.result import CheckResult
from dawnpatrol.views import output
from gateways.errors import UsageError
from state.markup import count, one_line

_WORDS = {"ok": "ok", "problem": "problem", "unknown": "could not check"}
_LONGEST_LINE = 4000


@click.command()
@repo_option
@local_option
@json_option
@click.option("--run-tests", is_flag=True, help="Also run `setup` and the test command, in a throw-away checkout.")
def doctor(repo: str | None, local: bool, as_json: bool, run_tests: bool) -> None:
    """Check the set-up, and say how to mend it. It changes nothing.

    Exits 0 if it finds no problem, 1 if it does, and 2 if the config is wrong.

    \b
    Examples:
      dawnpatrol doctor
      dawnpatrol doctor --run-tests
    """
    checkup = Checkup(repo, local=local, run_tests=run_tests)
    results: dict[str, CheckResult] = {}
    for name, result in checkup.results():
        results[name] = result
        if not as_json:
            _print(name, result)
    counts = Counter(result.status for result in results.values())
    if as_json:
        output.print_json({"checks": [{"name": name, **asdict(result)} for name, result in results.items()]})
    else:
        output.say(f"\n{count(counts['problem'], 'problem')}, {counts['ok']} ok, {counts['unknown']} not checked.")
    sys.exit(UsageError.exit_code if checkup.config_is_wrong else 1 if counts["problem"] else 0)


def _print(name: str, result: CheckResult) -> None:
    lead = f"{_WORDS[result.status]:<{len(_WORDS['unknown'])}}  {name:<{max(map(len, CHECKS))}}  "
    output.say(lead + one_line(result.detail, _LONGEST_LINE))
    if result.remedy:
        output.say(" " * len(lead) + one_line(result.remedy, _LONGEST_LINE))
