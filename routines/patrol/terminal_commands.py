"""A command from the terminal. It takes no lock, so that `pause` works while a run is at work."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.core.open_state import connect
from routines.core.workspace import Workspace
from routines.patrol.local_page import write_loop_state
from state.models.command import Command
from triage.findings.steering import steer
from triage.findings.update import watched_issues
from triage.plan.planner import explain_again

_MOST_TRIES = 5


def give_command(workspace: Workspace, verb: str, words: Sequence[str]) -> Command:
    repository = workspace.require_repository()
    said = Command(
        id=f"terminal:{secrets.token_hex(6)}", verb=verb, words=tuple(words), by=repository.user(), at=clock.now()
    )
    for _ in range(_MOST_TRIES):
        connection = connect(workspace)
        memory = connection.memory
        ledger = steer(memory.ledger, watched_issues(memory.issues, workspace.config), workspace.config.kinds, said)
        answered = ledger.commands[-1]
        if answered.refused:
            raise UsageError(answered.reply, "`dawnpatrol triage` lists the findings.")
        memory = replace(memory, ledger=explain_again(ledger, memory.issues, workspace.config, said.at))
        assert connection.store is not None
        if connection.store.try_save(memory, f"Record a {verb} from the terminal"):
            write_loop_state(repository, memory)
            return answered
    raise DawnpatrolError("Other runs kept changing the state", "Try again.")
