"""The parts of `action.yml` that need Python."""

import json
from contextlib import suppress
from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import config_here
from gateways.errors import UsageError
from lanes.agents.installs import PACKAGES


@click.group()
def single_job() -> None:
    """Used by action.yml."""


@single_job.command()
def agent() -> None:
    """Print the configured agent's package, if there is one."""
    # The triage step reports a wrong config, and sets the outputs.
    with suppress(UsageError):
        if (settings := config_here().agent) and settings.name:
            click.echo(PACKAGES[settings.name])


@single_job.command()
@click.argument("report", type=click.Path(path_type=Path))
def outputs(report: Path) -> None:
    """Print a report's step outputs. None of them holds outside text."""
    outcome = {"status": "failed"} | json.loads(report.read_bytes() or "{}")
    findings = outcome.get("findings", [])
    pulls = [finding["lane"]["pr"] for finding in findings if finding["lane"] and finding["lane"]["pr"]]
    click.echo(f"status={outcome['status']}\nrun-id={outcome.get('run_id') or ''}\nfindings={len(findings)}")
    click.echo(f"pull-requests={json.dumps(pulls)}\nreport={report}")


if __name__ == "__main__":
    single_job()
