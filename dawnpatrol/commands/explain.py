from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import FILE_OR_STDIN, config_here, json_option
from dawnpatrol.views import output
from gateways.errors import DawnpatrolError
from gateways.secrets import redact
from state.markup import count, one_line
from state.models.reading import Reading
from triage.read_file import read_against, read_file

_MOST_LISTED = 20


@click.command()
@click.argument("file", type=FILE_OR_STDIN)
@click.option(
    "--against", type=FILE_OR_STDIN, metavar="GREEN", help="A log of the same job when it passed. Adds what changed."
)
@json_option
def explain(file: Path, against: Path | None, as_json: bool) -> None:
    """Say what failed in a CI log or a test report. FILE may be - for standard input.

    \b
    Examples:
      dawnpatrol explain junit.xml
      dawnpatrol explain red.log --against green.log
      gh run view --log-failed | dawnpatrol explain -
    """
    patterns = config_here().patterns
    reading, changes = read_against(file, against, patterns) if against else (read_file(file, patterns), [])
    if reading.outcome == "unreadable":
        raise DawnpatrolError(f"Cannot read {file}: {' '.join(reading.notices)}")
    if as_json:
        output.print_json(
            _as_json(reading) | ({"changes": [change.as_json() for change in changes]} if against else {})
        )
        return
    _print(reading)
    if changes:
        output.say(f"\n{count(len(changes), 'change')} since the green log:")
        rows = [(change.kind, change.name, change.before or "-", change.after or "-") for change in changes]
        output.print_table(("Kind", "Name", "Green", "Red"), rows)
    elif against:
        output.say("\nNo version that both logs name has changed.")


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
