"""What triage works from: the stored state, the branches, and the site where lanes are made."""

from dataclasses import dataclass, field

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from gateways.guard import Guard
from gateways.hosting import Hosting
from gateways.remote import Remote
from lanes.core.context import RepoContext
from routines.core.workspace import Workspace
from state.models.triage_state import TriageState
from state.store import triage_store
from state.store.commit import LocalRef, RemoteRef
from state.store.triage_store import TriageStore


@dataclass
class Connection:
    """The stored state and the branches, as they were when a command began."""

    memory: TriageState
    default_branch: str
    guard: Guard
    site: RepoContext | None = None
    store: TriageStore | None = None
    lane_heads: dict[str, str] = field(default_factory=dict)
    remote_head: str | None = None
    default_head: str | None = None


def connect(workspace: Workspace) -> Connection:
    repository, config, github = workspace.repository, workspace.config, workspace.github
    if repository is None:
        branch = github.get("")["default_branch"] if github else "main"
        return Connection(TriageState(), branch, Guard(config.lane_prefix, config.state_ref, branch))
    git = repository.git
    branches = git.branches()
    heads = {name: commit for name, commit in branches.items() if name.startswith(config.lane_prefix)}
    if github is None:
        branch = config.default_branch or repository.guess_default_branch(branches) or "main"
        ref = LocalRef(git)
        local = TriageStore(git, ref, triage_store.load(git, ref.name, ref.read()))
        guard = Guard(config.lane_prefix, config.state_ref, branch)
        return Connection(
            local.stored.memory, branch, guard, RepoContext(repository, config, branch, None), local, heads
        )

    github.get_ready()
    remote = Remote(repository, github.address)
    refs = remote.refs(config.state_ref, f"refs/heads/{config.lane_prefix}*")
    if commit := refs.commits.get(config.state_ref):
        remote.fetch(commit)
    stored = triage_store.load(git, config.state_ref, commit)
    ledger = stored.memory.ledger
    remembered = ledger.default_branch if ledger.remote_head == refs.head_branch else None
    branch = remembered or _ask_default_branch(github, refs.head_branch)
    guard = Guard(config.lane_prefix, config.state_ref, branch)
    heads |= {name.removeprefix("refs/heads/"): commit for name, commit in refs.commits.items()}
    site = RepoContext(repository, config, branch, Hosting(github, remote, guard))
    on_origin = TriageStore(git, RemoteRef(remote, guard), stored)
    default_head = refs.commits.get("HEAD") if branch == refs.head_branch else None
    return Connection(stored.memory, branch, guard, site, on_origin, heads, refs.head_branch, default_head)


def site_for(workspace: Workspace, default_branch: str) -> RepoContext:
    repository, config, github = workspace.repository, workspace.config, workspace.github
    assert repository is not None
    guard = Guard(config.lane_prefix, config.state_ref, default_branch)
    hosting = Hosting(github, Remote(repository, github.address), guard) if github else None
    return RepoContext(repository, config, default_branch, hosting)


def _ask_default_branch(github: GitHub, remote_head: str | None) -> str:
    try:
        return str(github.get("")["default_branch"])
    except GitHubError as error:
        # In an outage git still knows, and the run can end on the record as degraded.
        if remote_head and (error.is_transient or error.wait is not None):
            return remote_head
        raise
