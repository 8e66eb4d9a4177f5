from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import FILE_OR_STDIN, config_here, json_option
from dawnpatrol.views import output
from gateways.errors import DawnpatrolError
from gateways.secrets import redact
from state.markup import count, one_line
from state.models.reading import Reading
from triage.sources.ci_file import read_file

_MOST_LISTED = 20


@click.command()
@click.argument("file", type=FILE_OR_STDIN)
@json_option
def explain(file: Path, as_json: bool) -> None:
    """Say what failed in a CI log or a test report. FILE may be - for standard input.

    \b
    Examples:
      dawnpatrol explain junit.xml
      gh run view --log-failed | dawnpatrol explain -
    """
    reading = read_file(file, config_here().patterns)
    if reading.outcome == "unreadable":
        raise DawnpatrolError(f"Cannot read {file}: {' '.join(reading.notices)}")
    if as_json:
        output.print_json(_as_json(reading))
    else:
        _print(reading)


def _as_json(reading: Reading) -> dict[str, object]:
    failures = [
        {"test": f.test and redact(f.test), "message": redact(f.message), "class": f.failure_class, "tool": f.runner}
        for f in reading.failures
    ]
    return {
        "outcome": reading.outcome,
        "class": reading.failure_class,
        "excerpt": redact(reading.excerpt),
        "failures": failures,
        "flaky": [redact(test) for test in reading.flaky],
        "notices": reading.notices,
    }


def _print(reading: Reading) -> None:
    for notice in reading.notices:
        output.say(f"Note: {notice}")
    verdicts = {"passed": "Nothing failed.", "unknown": "It shows neither a failure nor a pass."}
    output.say(verdicts.get(reading.outcome, f"Class: {reading.failure_class}"))
    failing = [f"{failure.test}: {one_line(failure.message, 120)}" for failure in reading.failures if failure.test]
    for noun, lines in (("failing test", failing), ("flaky test", reading.flaky)):
        if lines:
            rest = [f"and {len(lines) - _MOST_LISTED} more"] if lines[_MOST_LISTED:] else []
            output.say("\n  ".join([f"\n{count(len(lines), noun)}:", *lines[:_MOST_LISTED], *rest]))
    if reading.excerpt:
        output.say(f"\n{reading.excerpt}")
