import sys
from pathlib import Path
from urllib.parse import urlsplit

import click

from dawnpatrol.commands.helpers.options import json_option, repo_option
from dawnpatrol.commands.helpers.page_file import check_page_path, write_page
from dawnpatrol.report.backtest_facts import facts_of
from dawnpatrol.report.backtest_page import render_backtest
from dawnpatrol.views import backtest_view, output
from dawnpatrol.views.progress_bar import progress_bar
from gateways import clock
from gateways.clock import Deadline
from gateways.errors import INTERRUPTED, UsageError
from gateways.github import GitHub
from gateways.github_address import find_address, repository_in
from routines.backtest.run import MOST_DAYS, run_backtest
from routines.core.without_clone import CONFIG_PATHS, read_config
from routines.core.workspace import Workspace, find_repository
from state.config.project import load_config

_SECONDS = 24 * 3600
"""In effect none: the rate limit ends a long backtest first."""


@click.command()
@click.option("--days", type=click.IntRange(1, MOST_DAYS), default=30, show_default=True, help="Mornings to replay.")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Also write an HTML page with a timeline.")
@repo_option
@json_option
def backtest(days: int, out: Path | None, repo: str | None, as_json: bool) -> None:
    """Show what dawnpatrol would have done with a repository's recent CI.

    It replays GitHub Actions' history a morning at a time, and lists each notice and draft, what later healed, the
    flakiest tests and the cost. It needs only a read token: it writes nothing to GitHub, runs no lane and uses no
    model. With --repo it needs no clone.

    \b
    Examples:
      dawnpatrol backtest
      dawnpatrol backtest --repo OWNER/NAME --days 90 --out backtest.html
    """
    check_page_path(out)
    workspace = _open_without_clone(repo)
    assert workspace.github is not None
    with output.held_warnings() as warnings, progress_bar("Listing runs", "Replaying mornings") as on_morning:
        result = run_backtest(workspace.github, workspace.config, days, clock.now(), workspace.deadline, on_morning)
    facts = facts_of(result, workspace.github.address, warnings)
    for error in facts.errors:
        output.say_error(error)
    page = out.resolve() if out and facts.mornings else None
    # The text comes first, so that a page which cannot be written does not cost the result.
    if not as_json:
        backtest_view.print_text(facts)
    if page:
        write_page(page, render_backtest(facts))
        output.say(f"Wrote {page}", aside=True)
    if as_json:
        output.print_json(backtest_view.as_json(facts, result, workspace, page))
    sys.exit(INTERRUPTED if result.was_interrupted else int(bool(facts.errors)))


def _open_without_clone(repo: str | None) -> Workspace:
    """Find the repository. A config here replaces its own, unless this is a clone of another project."""
    deadline = Deadline(_SECONDS)
    clone = find_repository(deadline)
    origin = clone.git.ask("config", "--get", "remote.origin.url") if clone else None
    if (address := find_address(repo, origin, deadline)) is None:
        remedy = "Run it in a clone whose origin is on GitHub, or pass --repo OWNER/NAME."
        raise UsageError("A backtest needs a repository on GitHub, and none is known here", remedy)
    if not address.token:
        remedy = "Set GITHUB_TOKEN or run `gh auth login`. It only needs to read."
        raise UsageError(f"There is no token for {address.full_name} on GitHub", remedy)
    cloned = repository_in(origin, urlsplit(address.server_url).hostname or "")
    is_another = cloned.lower() != address.full_name.lower() if cloned else bool(clone and repo)
    root, github = clone.root if clone else Path.cwd(), GitHub(address, deadline)
    has_config = not is_another and any((root / path).exists() for path in CONFIG_PATHS)
    return Workspace(root, None, load_config(root) if has_config else read_config(github), github, deadline)
