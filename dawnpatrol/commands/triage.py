import sys
from pathlib import Path

import click

from dawnpatrol.commands.helpers.finish_triage import finish_triage
from dawnpatrol.commands.helpers.options import (
    FILE_OR_STDIN,
    DollarsType,
    DurationType,
    common_options,
    issues_option,
    open_workspace,
)
from routines.patrol.passes import run_passes
from routines.patrol.read_and_plan import InputFiles
from routines.patrol.run import TriageRun


@click.command()
@click.option("--max-lanes", type=click.IntRange(0), help="New lanes in this call.  [default: 2]")
@click.option("--max-open-prs", type=click.IntRange(0), help="Lanes that may wait for review at once.  [default: 5]")
@click.option(
    "--budget-runs",
    "--max-runs",
    "max_runs",
    type=click.IntRange(1),
    help="Passes of read, plan and act.  [default: 1]",
)
@click.option("--max-cost", type=DollarsType(0, 1e6), help="US dollars that agents may spend.  [default: 5]")
@click.option("--max-duration", type=DurationType(), help="Stop after this long, such as 90s or 1h.  [default: 30m]")
@click.option(
    "--stall-threshold",
    type=click.IntRange(1),
    help="Attempts without progress before a finding is blocked.  [default: 2]",
)
@click.option("--finding", metavar="ID", help="Open a lane for this finding only, even if it waits for a go-ahead.")
@click.option(
    "--ci", "ci_files", type=FILE_OR_STDIN, multiple=True, help="Read CI from a log or a test report. Repeatable."
)
@issues_option
@click.option("--dry-run", is_flag=True, help="Show the findings and the plan, and write nothing.")
@common_options
def triage(
    finding: str | None,
    repo: str | None,
    local: bool,
    ci_files: tuple[Path, ...],
    issues_file: Path | None,
    dry_run: bool,
    as_json: bool,
    **limits: float | None,
) -> None:
    """Read CI and issues, rank the findings, and open lanes for the top few.

    \b
    Examples:
      dawnpatrol triage --dry-run
      dawnpatrol triage --max-lanes 1 --json
      dawnpatrol triage --dry-run --ci job.log --issues issues.json
    """
    from_files = dry_run and not repo and bool(ci_files or issues_file)
    workspace = open_workspace(repo, local=local, token_needed=not from_files, clone_needed=not dry_run, **limits)
    files, only = InputFiles(ci_files, issues_file), (finding or "").strip().removeprefix("#") or None
    outcome = TriageRun(workspace, dry_run=dry_run).perform(lambda run: run_passes(run, files, only))
    sys.exit(finish_triage(outcome, workspace, as_json=as_json))
