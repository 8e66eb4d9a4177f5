"""Find the state's ref and open its commit. Every command that reads state starts here."""

from dataclasses import dataclass

from gateways.git import Repository
from gateways.github_address import GitHubAddress
from gateways.guard import Guard, routine_prefix
from gateways.remote import Remote, RemoteRefs
from state.config.project import Config
from state.store.commit import LocalRef, RemoteRef, StateCommit, StateRef


@dataclass(frozen=True)
class OpenState:
    ref: StateRef
    commit: StateCommit
    remote_refs: RemoteRefs
    """The head and the drafts' branches of `origin`, which come in the same call. Empty without GitHub."""


def open_state(repository: Repository, config: Config, address: GitHubAddress | None) -> OpenState:
    """Open the state on `origin`, or in this clone where there is no GitHub address."""
    if address is None:
        local = LocalRef(repository.git)
        return OpenState(local, StateCommit.open(local, local.read()), RemoteRefs(None, {}))
    remote = Remote(repository, address)
    prefixes = (config.lane_prefix, routine_prefix(config.lane_prefix))
    refs = remote.refs(config.state_ref, *(f"refs/heads/{prefix}*" for prefix in prefixes))
    if commit := refs.commits.get(config.state_ref):
        remote.fetch(commit)
    ref = RemoteRef(remote, Guard(config.lane_prefix, config.state_ref, refs.head_branch or "main"))
    return OpenState(ref, StateCommit.open(ref, commit), refs)
