"""The copy of `LOOP_STATE.md` at the repository's root, which git never sees."""

import logging

from gateways import clock
from gateways.files import write_atomically
from gateways.git import Repository
from state.models.run_record import new_run_id
from state.models.triage_state import TriageState
from state.store import loop_state
from state.store.commit import PAGE_FILE

log = logging.getLogger(__name__)


def write_loop_state(repository: Repository, state: TriageState) -> None:
    name = PAGE_FILE
    path = repository.main_root / name
    if repository.git.at(repository.main_root).ask("ls-files", "--", name):
        log.warning("%s is tracked by git, so it was left as it is. Untrack it: git rm --cached %s", name, name)
        return
    if path.is_file() and not path.read_bytes().startswith(loop_state.HEADER.encode()):
        kept = path.rename(path.with_name(f"LOOP_STATE.{new_run_id(clock.now())}.md"))
        log.warning("%s was not written by dawnpatrol, so it was kept as %s", name, kept.name)
    repository.hide_from_status(name)
    write_atomically(path, loop_state.render(state.ledger, state.runs))
