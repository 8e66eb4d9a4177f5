from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import common_options, config_here, issues_option, open_workspace
from dawnpatrol.views import output
from gateways import clock
from gateways.errors import UsageError
from routines.patrol.starting_state import load_starting_state
from state.config.project import Config
from state.markup import count
from state.models.issue import Issue
from triage.evidence import assemble
from triage.issues.duplicates import same_issues, similar_issues
from triage.issues.kinds import kind_of
from triage.sources.comments import read_comments
from triage.sources.issue_file import read_issue_file
from triage.sources.tracker import Tracker


@click.command()
@issues_option
@common_options
def duplicates(issues_file: Path | None, repo: str | None, local: bool, as_json: bool) -> None:
    """Suggest which open issues repeat older ones. It changes nothing.

    \b
    Examples:
      dawnpatrol duplicates
      gh issue list --limit 1000 --json number,title,body | dawnpatrol duplicates --issues -
    """
    config, issues = (config_here(), read_issue_file(issues_file)) if issues_file else _configured_issues(repo, local)
    similar = similar_issues(issues)
    same = {found.number: found for found in same_issues(issues)}
    possibly_same = {number: [other.number for other in others if other.near] for number, others in similar.items()}
    if as_json:
        originals = {number: found.original for number, found in same.items()}
        entries = [
            {
                "number": issue.number,
                "kind": kind_of(issue, config.kinds),
                "similar": [other.number for other in similar.get(issue.number, [])],
                "possibly_same": [n for n in possibly_same.get(issue.number, []) if n != originals.get(issue.number)],
                "duplicate_of": originals.get(issue.number),
            }
            for issue in issues
        ]
        output.print_json({"issues": entries})
        return

    titles = {issue.number: issue.title for issue in issues}
    pairs = {n: (best[0].number, "is possibly the same") for n, best in similar.items() if best and best[0].near}
    pairs |= {number: (found.original, found.why) for number, found in same.items()}
    if rows := [(n, titles[n], why, older, titles[older]) for n, (older, why) in sorted(pairs.items(), reverse=True)]:
        output.print_table(("Issue", "Title", "Evidence", "Original", "Its title"), rows)
    counts = f"{count(len(issues), 'open issue')}: {count(len(same), 'duplicate')}"
    output.say(f"{counts}, and {len(pairs) - len(same)} possibly the same")


def _configured_issues(repo: str | None, local: bool) -> tuple[Config, list[Issue]]:
    workspace = open_workspace(repo, local=local, clone_needed=False)
    config = workspace.config
    if workspace.github is None:
        if config.issues is None:
            raise UsageError("There are no issues to read", "Pass --issues or --repo, or set `issues` in the config.")
        return config, read_issue_file(workspace.root / config.issues)

    state = load_starting_state(workspace).stored.state
    listed = Tracker(workspace.github, config).read(state, clock.now())
    comments = read_comments(workspace.github, listed.cursor, listed.issues)
    issues = assemble(state, [listed, comments], clock.now()).issues
    return config, sorted(issues.values(), key=lambda issue: issue.number)
