"""The state commit: its ref, its files, and the one compare-and-swap loop that moves it."""

import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Git, GitError
from gateways.guard import Guard
from gateways.remote import Remote
from state.store.packing import note_save

LOCAL_REF = "refs/dawnpatrol/local"
PAGE_FILE, LEDGER_FILE, ISSUES_FILE, RUNS_FILE = "LOOP_STATE.md", "ledger.json", "issues.jsonl", "runs.jsonl"
TRIAGE_FILES = (PAGE_FILE, LEDGER_FILE, ISSUES_FILE, RUNS_FILE)
ROUTINES_FILE, HISTORY_FILE = "logbook.json", "history.json"
_MOST_SWAPS = 16
_PAUSE_SECONDS = 0.1


@dataclass(frozen=True)
class LocalRef:
    """The state's ref in a clone that does not use GitHub."""

    git: Git
    name: str = LOCAL_REF

    def until(self, deadline: Deadline) -> "LocalRef":
        return replace(self, git=Git(self.git.directory, deadline))

    def read(self) -> str | None:
        return self.git.commit_of(self.name)

    def swap(self, old: str | None, new: str) -> bool:
        try:
            self.git.run("update-ref", self.name, new, old or "")
        except GitError:
            if self.read() == old:
                raise
            return False
        return True


@dataclass(frozen=True)
class RemoteRef:
    """The state's ref on `origin`."""

    remote: Remote
    guard: Guard

    @property
    def git(self) -> Git:
        return self.remote.repository.git

    @property
    def name(self) -> str:
        return self.guard.state_ref

    def until(self, deadline: Deadline) -> "RemoteRef":
        return replace(self, remote=self.remote.until(deadline))

    def read(self) -> str | None:
        """Fetch the ref's commit, and return its id."""
        if commit := self.remote.commit_at(self.name):
            self.remote.fetch(commit)
        return commit

    def swap(self, old: str | None, new: str) -> bool:
        if swapped := self.remote.swap(self.guard, self.name, old=old, new=new):
            # Without a ref, the next fetch would bring the whole history again.
            self.git.attempt("update-ref", "refs/dawnpatrol/pushed", new)
        return swapped


StateRef = LocalRef | RemoteRef


@dataclass(frozen=True)
class StateCommit:
    id: str | None = None
    entries: Mapping[str, str] = field(default_factory=dict)
    """Each file's mode, type and id. Files that a person added are carried along."""

    @classmethod
    def open(cls, ref: StateRef, commit: str | None) -> "StateCommit":
        """List a commit's files. Raises for a commit that is not our state, so that it is never overwritten."""
        if commit is None:
            return cls()
        listing = (entry.partition("\t") for entry in ref.git.run("ls-tree", "-z", commit).text.split("\0") if entry)
        entries = {name: about for about, _, name in listing}
        is_ours = ROUTINES_FILE in entries or entries.keys() >= {RUNS_FILE, PAGE_FILE}
        if entries.keys() - set(TRIAGE_FILES) and not is_ours:
            cause = f"{ref.name} holds files that are not dawnpatrol's state"
            raise UsageError(cause, "Set state_ref to an unused name.")
        return cls(commit, entries)

    def read(self, git: Git, *names: str) -> dict[str, bytes]:
        """Read those of the named files that it has."""
        ids = {name: self.entries[name].split()[2] for name in names if name in self.entries}
        return dict(zip(ids, git.contents(list(ids.values())), strict=True))

    def has_same(self, other: "StateCommit", *names: str) -> bool:
        return all(self.entries.get(name) == other.entries.get(name) for name in names)

    def with_files(self, git: Git, files: Mapping[str, bytes], subject: str) -> "StateCommit":
        """Make the next commit, on no ref yet."""
        entries = dict(self.entries)
        for name, content in files.items():
            entries[name] = "100644 blob " + git.run("hash-object", "-w", "--stdin", stdin=content).text
        listing = "".join(f"{about}\t{name}\0" for name, about in entries.items())
        tree = git.run("mktree", "-z", stdin=listing.encode(errors="surrogateescape")).text
        return StateCommit(git.make_commit(tree, self.id, f"{subject} [skip ci]\n"), entries)


def commit_files(
    ref: StateRef, base: StateCommit, files_for: Callable[[StateCommit], Mapping[str, bytes]], subject: str
) -> StateCommit:
    """Commit the files that `files_for` gives on top of `base`, and move the ref there.

    If another run moved the ref first, `files_for` is asked again with that run's commit. No files, no commit.
    """
    for tries in range(_MOST_SWAPS):
        if not (files := files_for(base)):
            return base
        commit = base.with_files(ref.git, files, subject)
        assert commit.id is not None
        if ref.swap(base.id, commit.id):
            note_save(ref.git, base.id, commit.id)
            return commit
        time.sleep(random.uniform(0, _PAUSE_SECONDS * tries))
        base = StateCommit.open(ref, ref.read())
    raise DawnpatrolError(f"Other runs kept changing {ref.name}", "Give them one concurrency group.")
