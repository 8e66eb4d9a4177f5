"""What a triage starts from: its stored state and the repository's branches."""

import importlib
import threading
from dataclasses import dataclass, field, replace

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from routines.core.open_state import open_state
from routines.core.workspace import Workspace
from state.config.project import Config
from state.models.triage_state import TriageState
from state.store import triage_store
from state.store.commit import RemoteRef, StateCommit, StateRef
from state.store.triage_store import StoredTriage


@dataclass(frozen=True)
class StartingState:
    """The stored state and the branches, as they were when a command began."""

    stored: StoredTriage
    default_branch: str
    ref: StateRef | None = None
    """None outside a repository."""
    lane_heads: dict[str, str] = field(default_factory=dict)
    remote_head: str | None = None
    default_head: str | None = None
    local_refs: tuple[str, ...] = ()


def load_starting_state(workspace: Workspace) -> StartingState:
    repository, config, github = workspace.repository, workspace.config, workspace.github
    if repository is None:
        if github:
            return _without_clone(github, config)
        return StartingState(StoredTriage(StateCommit(), TriageState()), "main")

    if github:
        threading.Thread(target=_import_what_reads_github).start()
    opened = open_state(repository, config, github.address if github else None)
    stored, ref, refs = triage_store.load(opened.ref, opened.commit), opened.ref, opened.remote_refs
    branches = repository.git.branches()
    if github and isinstance(ref, RemoteRef):
        ledger = stored.state.ledger
        remembered = ledger.default_branch if ledger.remote_head == refs.head_branch else None
        branch = remembered or _ask_default_branch(github, refs.head_branch)
        ref = replace(ref, guard=workspace.guard(branch))
    else:
        branch = config.default_branch or repository.guess_default_branch(branches) or "main"
    heads = {name: commit for name, commit in branches.items() if name.startswith(config.lane_prefix)}
    heads |= {name.removeprefix("refs/heads/"): commit for name, commit in refs.commits.items()}
    default_head = refs.commits.get("HEAD") if branch == refs.head_branch else None
    local_refs = tuple(f"refs/heads/{name}" for name in branches)
    return StartingState(stored, branch, ref, heads, refs.head_branch, default_head, local_refs)


def _import_what_reads_github() -> None:
    """Use the time in which git fetches the state."""
    for name in ("requests", "triage.sources.actions", "triage.sources.checks"):
        importlib.import_module(name)


def _without_clone(github: GitHub, config: Config) -> StartingState:
    from routines.core.without_clone import read_refs, read_state

    branch = github.describe()["default_branch"]
    lanes = read_refs(github, f"refs/heads/{config.lane_prefix}")
    heads = {name.removeprefix("refs/heads/"): commit for name, commit in lanes.items()}
    return StartingState(StoredTriage(StateCommit(), read_state(github, config.state_ref)), branch, lane_heads=heads)


def _ask_default_branch(github: GitHub, remote_head: str | None) -> str:
    try:
        return str(github.describe()["default_branch"])
    except GitHubError as error:
        # In an outage git still knows, and the run can end on the record as degraded.
        if remote_head and (error.is_transient or error.wait is not None):
            return remote_head
        raise
