"""Apply a command from the terminal. It takes no lock, so that `pause` works while a run is at work."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from gateways import clock
from gateways.errors import UsageError
from routines.core.workspace import Workspace
from routines.patrol.starting_state import load_starting_state
from routines.patrol.state_writer import write_loop_state
from state.models.command import Command
from state.models.triage_state import TriageState
from state.store import triage_store
from triage.findings.steering import steer
from triage.findings.update import watched_issues
from triage.plan.planner import explain_again


def give_command(workspace: Workspace, verb: str, words: Sequence[str]) -> Command:
    """Apply and store a command, and return it with its reply."""
    repository, config = workspace.require_repository(), workspace.config
    command = Command(
        id=f"terminal:{secrets.token_hex(6)}", verb=verb, words=tuple(words), by=repository.user(), at=clock.now()
    )

    def applied_to(state: TriageState) -> TriageState:
        ledger = steer(state.ledger, watched_issues(state.issues, config), config.kinds, command)
        if ledger.commands[-1].refused:
            raise UsageError(ledger.commands[-1].reply, "`dawnpatrol triage` lists the findings.")
        return replace(state, ledger=explain_again(ledger, state.issues, config, command.at))

    start = load_starting_state(workspace)
    assert start.ref is not None
    subject, ours = f"Record a {verb} from the terminal", applied_to(start.stored.state)
    stored = triage_store.save(start.ref, start.stored, ours, subject, lambda _, __, won: applied_to(won))
    write_loop_state(repository, stored.state)
    return stored.state.ledger.commands[-1]
