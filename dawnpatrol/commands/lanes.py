import sys

import click

from dawnpatrol.commands.helpers.options import common_options, open_workspace
from dawnpatrol.views import output
from dawnpatrol.views.triage_view import lane_as_json
from lanes.core.remove_worktrees import finished_worktrees, reason_to_keep
from routines.core.workspace import Workspace
from routines.patrol.run import TriageRun
from routines.patrol.starting_state import load_starting_state
from state.models.finding import Lane


@click.command()
@click.option("--reap", is_flag=True, help="Remove finished lanes. A person's work is always kept.")
@common_options
def lanes(reap: bool, repo: str | None, local: bool, as_json: bool) -> None:
    """List the lanes, and reap the finished ones.

    It goes by what the last triage saw, and reads neither CI nor issues.

    \b
    Examples:
      dawnpatrol lanes
      dawnpatrol lanes --reap
    """
    workspace = open_workspace(repo, local=local)
    workspace.require_repository()
    outcome = TriageRun(workspace).perform(_reap) if reap else None
    rows = _rows(workspace.within(workspace.config.max_duration))
    reaped = sorted(outcome.effects.reaped) if outcome else []
    for error in outcome.troubles if outcome else ():
        output.say_error(error)
    if as_json:
        output.print_json({"lanes": rows, "reaped": reaped, "locked": bool(outcome and outcome.locked)})
    else:
        columns = ("Finding", "State", "Branch", "PR", "Worktree", "Note")
        if rows:
            output.print_table(columns, ([row[name.lower()] or "" for name in columns] for row in rows))
        else:
            output.say("There are no lanes.")
        if outcome:
            output.say("Another run is at work." if outcome.locked else f"Reaped: {', '.join(reaped) or 'nothing'}")
    sys.exit(outcome.exit_code if outcome else 0)


def _reap(run: TriageRun) -> None:
    run.close_lanes()
    run.remove_worktrees()


def _rows(workspace: Workspace) -> list[dict[str, object]]:
    connection = load_starting_state(workspace)
    repo, ledger = workspace.repo_context(connection.default_branch), connection.stored.state.ledger

    def row(name: str, state: str, lane: Lane, note: str) -> dict[str, object]:
        return {"finding": name, "state": state, **lane_as_json(lane, workspace, ledger), "note": note}

    rows = {f.lane.branch: row(f.id, f.state, f.lane, f.note) for f in ledger.live if f.lane}
    rows |= {old.lane.branch: row(old.finding, "finished", old.lane, old.reason) for old in ledger.lanes_to_clean}
    for worktree in finished_worktrees(repo, ledger):
        branch, reason = worktree.ownership.branch, reason_to_keep(repo.repository, worktree)
        name = branch.rpartition("finding-")[2].partition("-")[0]
        note = f"kept: {reason}" if reason else "ready to reap"
        rows[branch] = rows.get(branch, row(name, "finished", Lane(branch=branch), "")) | {"note": note}
    return list(rows.values())
